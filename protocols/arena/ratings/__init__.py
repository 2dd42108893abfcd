"""Rating lists: which games count, the fit, and the list."""
