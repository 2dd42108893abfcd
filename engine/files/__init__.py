"""Files on disk: the user's folders, safe writes, and readers of what users bring."""
