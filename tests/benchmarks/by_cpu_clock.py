"""Plays a `plywise games match` in which a move's time is CPU time, so a busy machine is fair.

Usage: by_cpu_clock.py GAME STRATEGY... [OPTION...]. Only built-in strategies share this clock.
"""

import sys
import time

from plywise.cli import main

if __name__ == "__main__":
    time.perf_counter = time.process_time
    main(["games", "match", *sys.argv[1:], "--concurrency", "1"])
