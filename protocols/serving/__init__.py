"""What the engine's side of every protocol shares."""
