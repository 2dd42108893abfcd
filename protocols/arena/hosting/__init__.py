"""Where games are played: engines kept running on this machine, or on the workers of a cluster."""
