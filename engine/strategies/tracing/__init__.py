"""Watches a strategy choose, and keeps the tree that it searched. `watching.trace` does it.

No algorithm knows of this. Its own methods are wrapped for the length of one choice, so a search
that nobody watches pays nothing.
"""
