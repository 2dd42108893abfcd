"""Giving each running game cores of its own, so that games do not disturb each other's clocks."""

import contextlib
import os
import sys
from pathlib import Path

from plywise.engine.errors import PlywiseError

CAN_PIN = sys.platform == "linux"

Cores = frozenset[int]


def own_cores() -> Cores:
    """Those on which this thread may run, and so may the programs that it starts."""
    return frozenset(os.sched_getaffinity(0) if sys.platform == "linux" else ())


def pin_this_thread(cores: Cores) -> None:
    if sys.platform == "linux":
        os.sched_setaffinity(0, cores)


def shared_out(games: int, least: int) -> list[Cores]:
    """An equal share of this thread's cores for each game, of at least `least`."""
    cores = sorted(own_cores(), key=_physical_core)
    if (share := len(cores) // games) < least:
        raise PlywiseError(
            f"pinning these games takes {games * least} cores, and there are {len(cores)}"
        )
    return [frozenset(cores[game * share : (game + 1) * share]) for game in range(games)]


def _physical_core(core: int) -> tuple[str, int]:
    """Sorts hardware threads that share a core next to each other."""
    with contextlib.suppress(OSError):
        siblings = Path(f"/sys/devices/system/cpu/cpu{core}/topology/thread_siblings_list")
        return siblings.read_text(), core
    return "", core
