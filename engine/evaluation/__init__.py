"""Static evaluation: a linear model and a neural network, and the weights that ship."""
