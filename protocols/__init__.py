"""Text in, text out: the engine's, the human's and the host's side of a game."""
