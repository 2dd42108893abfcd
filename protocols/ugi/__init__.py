"""The Universal Game Interface: UCI, made independent of the game."""
