"""Learning the evaluation: labelled positions, the trainers, and the self-play loop."""
