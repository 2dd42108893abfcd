"""The human's side: play at any game, review, training and the explorer, each a `Session`."""
