"""Fitting the human policy to people's games."""
