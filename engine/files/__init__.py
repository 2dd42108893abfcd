"""Users' files: reading their text, PGN and EPD, and the rules for outputs and for resuming."""
