"""The human's side: play, review, training and the explorer, each a `Sitting` at one board."""
