"""Switches in the environment. Those for debugging have the names that Numba gives them."""

import os

CHECK_BOUNDS = os.environ.get("NUMBA_BOUNDSCHECK") == "1"
INTERPRETED = os.environ.get("NUMBA_DISABLE_JIT") == "1"
CPU_NAME = os.environ.get("NUMBA_CPU_NAME")
TUNING = os.environ.get("PLYWISE_TUNE") == "1"
CPU_FEATURES = os.environ.get("NUMBA_CPU_FEATURES", "")  # with a name, such as "+avx2"
