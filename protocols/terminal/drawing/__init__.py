"""The board and what stands beside it, as rows of styled text."""
