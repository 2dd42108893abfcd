"""The openings that the player means to play with each colour, kept in the library."""
