"""A game against Plywise, another program or another person."""
