"""The player's store of games: one SQLite file, which `store.open_library` opens."""
