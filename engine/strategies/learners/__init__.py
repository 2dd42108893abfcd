"""What `plywise games learn` can learn, and the files that keep it."""
