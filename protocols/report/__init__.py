"""Pages to share. `rendering` holds what they have in common."""
