"""Finding an engine's faults: the checks of what hosts require, perft, and replaying a forfeit."""
