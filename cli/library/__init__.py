"""`plywise library`"""
