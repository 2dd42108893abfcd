"""The network as a fit sees it: its parameters in floating point, and their gradient."""
