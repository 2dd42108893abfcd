"""Our own tables of the distance to mate, for three and four men: building and probing them."""
