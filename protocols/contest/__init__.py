"""Matches at the other games: who plays whom, the entrants, the record and the standings."""
