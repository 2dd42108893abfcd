"""`plywise match`, and what `games match` and `tune` share with it: options, wiring and reports."""
