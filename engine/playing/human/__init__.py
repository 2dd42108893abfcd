"""How people choose a move: the features of each, and the policy network that weighs them."""
