"""What the arena needs for any game of the general interface: settings, a host and a journal."""
