"""Printing lines that may hold a user's or another program's text, which stays text."""

import sys

from plywise.engine.files.text import safe


def say(*lines: object) -> None:
    """Print results. While a progress bar shows, they appear above it."""
    print("\n".join(safe(str(line)) for line in lines), flush=True)


def warn(*lines: object) -> None:
    print("\n".join(safe(str(line)) for line in lines), file=sys.stderr, flush=True)
