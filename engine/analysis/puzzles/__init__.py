"""Positions to solve: where they come from, and the record of the player's tries."""
