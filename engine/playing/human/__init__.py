"""How people choose a move: what they may notice about each, and the policy that weighs it."""
