"""The rules of the built-in games, as the kernels that `strategies.kernels.rules` describes."""
