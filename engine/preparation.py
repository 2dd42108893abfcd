"""Getting the playing kernels ready without blocking whoever asks."""

import threading
from concurrent.futures import Future

from plywise.engine import jit
from plywise.engine.board.conversion import set_up
from plywise.engine.search.aspiration import search_to_depth

PLAYING_KERNELS = (set_up, search_to_depth)

_starting = threading.Lock()
_loaded: Future[None] = Future()


def begin_preparing() -> Future[None]:
    """Load the kernels, once for the whole process, compiling them if the cache lacks them."""
    if _starting.acquire(blocking=False):
        threading.Thread(target=_load, name="prepare", daemon=True).start()
    return _loaded


def _load() -> None:
    try:
        jit.load(*PLAYING_KERNELS)
    except Exception as error:
        _loaded.set_exception(error)
    else:
        _loaded.set_result(None)
