"""The human's side: typed moves, commands, the drawn board and saved games."""
