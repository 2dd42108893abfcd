"""The engine's side of the Universal Chess Interface."""
