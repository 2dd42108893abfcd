"""Positions to solve: puzzles and endgame drills."""
