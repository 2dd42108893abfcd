"""The search's judgements: what a position is worth, which move to try next, and how deeply."""
