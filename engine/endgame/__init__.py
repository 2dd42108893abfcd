"""Endgame tables: our own, of distance to mate, and Syzygy's."""
