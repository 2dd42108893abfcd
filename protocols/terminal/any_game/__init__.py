"""Playing or watching any game of the laboratory at the terminal."""
