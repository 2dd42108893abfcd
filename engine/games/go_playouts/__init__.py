"""Go's compiled playouts. They know the simple ko rule only; `go.py` has the rules in full."""
