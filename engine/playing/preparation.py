"""Getting the playing kernels ready without blocking whoever asks."""

import os
import threading
from concurrent.futures import Future, wait

from plywise.engine import jit
from plywise.engine.board.conversion import set_up
from plywise.engine.endgame.syzygy.probing import probe
from plywise.engine.limits import SearchControl
from plywise.engine.search.aspiration import search_to_depth
from plywise.engine.search.transposition_table import per_mille_full

PLAYING_KERNELS = (set_up, per_mille_full, search_to_depth)
SYZYGY, LEVELS = "syzygy", "levels"
# Loading kernels from the cache is worth waiting for, however soon a search is stopped.
LOADING_SECONDS = 0.25

_starting = threading.Lock()
_loaded: dict[str, Future[None]] = {}


def begin_preparing(purpose: str = "alphabeta") -> Future[None]:
    """Load the kernels of a search, SYZYGY or LEVELS, once, compiling any that the cache lacks."""
    with _starting:
        if purpose not in _loaded:
            _loaded[purpose] = Future()
            threading.Thread(target=_load, args=(purpose,), name="prepare", daemon=True).start()
    return _loaded[purpose]


def loads(purpose: str, timeout: float | None) -> bool:
    loading = begin_preparing(purpose)
    if wait([loading], timeout).done:
        loading.result()
    return loading.done()


def loads_within(purpose: str, allowed: float, control: SearchControl) -> bool:
    """Wait for kernels while the mover's clock is within `allowed` seconds."""
    while not loads(purpose, min(max(control.time_left(allowed), 0), LOADING_SECONDS)):
        if control.stopped or control.time_left(allowed) <= 0:
            return False
    return True


def _forget_unfinished() -> None:
    """A forked process has none of the threads that were loading."""
    for name in [name for name, loading in _loaded.items() if not loading.done()]:
        del _loaded[name]


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_unfinished)


def _load(purpose: str) -> None:
    try:
        if purpose == "mcts":
            from plywise.engine.search.driver.monte_carlo import look_ahead

            jit.load(set_up, per_mille_full, look_ahead)
        elif purpose == SYZYGY:
            jit.load(set_up, probe)
        elif purpose == LEVELS:
            from plywise.engine.playing.human.prediction import KERNELS

            jit.load(set_up, *KERNELS)
        else:
            jit.load(*PLAYING_KERNELS)
    except Exception as error:
        _loaded[purpose].set_exception(error)
    else:
        _loaded[purpose].set_result(None)
