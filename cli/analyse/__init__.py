"""`plywise analyse`: a position, a file of games or a test suite."""
