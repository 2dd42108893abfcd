"""What runs the search's kernels from Python: depth after depth, the clock and the threads."""
