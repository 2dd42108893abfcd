"""`plywise endgame`: building, probing and practising with endgame tables."""
