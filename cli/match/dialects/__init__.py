"""fastchess's and cutechess-cli's command lines, translated into those of `plywise match`."""
