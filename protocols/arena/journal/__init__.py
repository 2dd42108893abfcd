"""A match on disk: its journal, the user's PGN file, and the checks made on resuming."""
