"""`plywise train`: one module for each of its commands, and their shared options."""
