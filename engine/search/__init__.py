"""Iterative deepening alpha-beta search."""
