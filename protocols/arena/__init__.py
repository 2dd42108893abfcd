"""The host's side: games between programs, tournaments and their statistics."""
