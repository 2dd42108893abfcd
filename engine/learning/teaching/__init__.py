"""Labels from another engine: asked over a pipe, or computed here from its network."""
