"""A player's report: what each analysed game shows, and what many of them show together."""
