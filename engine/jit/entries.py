"""Entries: kernels that Python calls. Their machine code comes from the cache or the compiler."""

import ctypes
import functools
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any, cast

from plywise.engine.jit import cache, machine
from plywise.engine.jit.kernels import F, Kernel
from plywise.engine.jit.memory import ctype_of, item_of, span_of
from plywise.engine.jit.switches import INTERPRETED

NUMBERS = (ctypes.c_int64, ctypes.c_double, ctypes.c_float, ctypes.c_bool)


class Entry(Kernel):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self.native: Callable[..., int] | None = None
        self._loading = threading.Lock()
        self._items = [item_of(h) and ctype_of(item_of(h)) for h in self.parameter_hints]

    def __call__(self, *arguments: Any) -> Any:
        if self.native is None:
            self.load(detached=False)
        assert self.native is not None
        flattened = []
        for argument, item in zip(arguments, self._items, strict=True):
            if item:
                span = span_of(argument, item)
                flattened += [span.address, span.length]
            else:
                flattened.append(argument)
        result, complaint = self._result_type(), ctypes.c_char_p()
        if self.native(result, complaint, *flattened):
            raise IndexError((complaint.value or b"").decode())
        return result.value

    @functools.cached_property
    def _result_type(self) -> Any:
        return ctype_of(self.result_hint) if self.result_hint else ctypes.c_void_p

    def load(self, *, detached: bool) -> None:
        with self._loading:
            if self.native is None:
                code = cache.read(self) or (detached and self._compile_in_child()) or None
                address = machine.link(code or cache.compile_once(self), self.name)
                self.native = self._prototype()(address)

    def _prototype(self) -> Any:
        """Numba's convention: a status, with pointers to the result and the error first."""
        parameters = [ctypes.POINTER(self._result_type), ctypes.POINTER(ctypes.c_char_p)]
        for hint in self.parameter_hints:
            if item_of(hint):
                parameters += [ctypes.c_void_p, ctypes.c_int64]
            else:
                ctype = ctype_of(hint)
                parameters.append(ctype if ctype in NUMBERS else ctypes.POINTER(ctype))
        return ctypes.CFUNCTYPE(ctypes.c_int32, *parameters)

    def _compile_in_child(self) -> bytes | None:
        """The child has a session of its own, so it fills the cache even if we are killed."""
        try:
            child = subprocess.Popen(
                [sys.executable, "-P", "-m", "plywise.engine.jit.background", self.name],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
                creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
            )
        except OSError:
            return None
        return cache.unsealed(self, child.communicate()[0])


def entry(function: F) -> F:
    """A kernel that Python may call, as well as other kernels."""
    return function if INTERPRETED else cast(F, Entry(function))


def load(function: Callable[..., Any], *, detached: bool = False) -> None:
    """Make an entry ready now rather than at its first call.

    With `detached`, any compiling is done by a background process, which leaves this one
    responsive and small.
    """
    if isinstance(function, Entry):
        function.load(detached=detached)


def is_loaded(function: Callable[..., Any]) -> bool:
    """Whether calling an entry would start at once."""
    return not isinstance(function, Entry) or function.native is not None
