"""Reviews as a page to share."""
