"""The rules of chess as kernels: bitboards, positions, moves and their generation."""
