"""The day's practice: one session, which opens a child for each exercise."""
