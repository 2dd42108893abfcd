"""Reviews of games, and test suites."""
