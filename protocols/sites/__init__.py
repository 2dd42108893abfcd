"""Fetching a player's games from lichess and chess.com."""
