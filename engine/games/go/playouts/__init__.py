"""Go's board and playouts. They know the simple ko rule only; `rules.go` adds superko."""
