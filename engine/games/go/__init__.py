"""Go: the game, its playouts, and a session as a GUI conducts it."""
