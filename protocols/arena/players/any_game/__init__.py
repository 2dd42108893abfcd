"""The players of any game: strategies, agents, and programs that speak UGI or GTP."""
