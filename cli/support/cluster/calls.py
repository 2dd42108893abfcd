"""A call on its way to a worker."""

import functools
import pickle
from collections.abc import Callable
from typing import Any

from plywise.engine.version import VERSION
from plywise.protocols.arena.hosting.cancelling import stopping_if_cancelled


def packed(fn: Callable[..., object], *args: Any, **kwargs: Any) -> bytes:
    """Bytes whose unpickling makes the call.

    Dask then sees only `pickle.loads`. Its scheduler needs nothing of ours, and a worker that lacks
    something answers with an error, where it would otherwise drop its connection in silence.
    """
    return pickle.dumps(_Parcel(functools.partial(fn, *args, **kwargs)))


def own_version() -> str:
    return f"Plywise {VERSION}"


class _Parcel:
    def __init__(self, call: Callable[[], object]) -> None:
        self._call = call

    def __reduce__(self) -> tuple[Any, ...]:
        return _perform, (self._call,)


def _perform(call: Callable[[], object]) -> object:
    with stopping_if_cancelled():
        return call()
