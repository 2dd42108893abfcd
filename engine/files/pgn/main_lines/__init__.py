"""The fast way to read PGN: only main lines, by a kernel wherever the games are plain."""
