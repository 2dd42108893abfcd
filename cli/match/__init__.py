"""`plywise match`: its options, their wiring to the arena, and its report."""
