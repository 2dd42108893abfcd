"""What every learner shares: the training loop, the optimiser and its checkpoints."""
