"""`plywise ratings`: the command, and how a rating list is shown."""
