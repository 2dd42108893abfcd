"""Going through a game: its review, live lines, variations and second tries."""
