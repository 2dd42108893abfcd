"""What the commands share: progress, workers, the cluster and common options."""
