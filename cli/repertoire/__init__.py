"""`plywise repertoire`: keeping one, and checking games against it."""
