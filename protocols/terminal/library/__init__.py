"""The library's games and a player's report, as lines that fit eighty columns."""
