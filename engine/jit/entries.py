"""Entries: kernels that Python calls. Their machine code comes from the cache or the compiler."""

import ctypes
import functools
import threading
from collections.abc import Callable
from typing import Any, cast

from plywise.engine.jit import background, cache, machine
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
            self.load()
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

    def load(self, code: bytes | None = None) -> None:
        with self._loading:
            if self.native is None:
                code = code or cache.read(self) or cache.compile_once(self)
                self.native = self._prototype()(machine.link(code, self.name))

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


def entry(function: F) -> F:
    """A kernel that Python may call, as well as other kernels."""
    return function if INTERPRETED else cast(F, Entry(function))


def load(*functions: Callable[..., Any]) -> None:
    """Make entries ready now rather than at their first call.

    Any compiling is done by a background process, which leaves this one responsive and small.
    """
    entries = [each for each in functions if isinstance(each, Entry) and not is_loaded(each)]
    codes = {each: cache.read(each) for each in entries}
    if missing := [each for each in entries if codes[each] is None]:
        codes.update(zip(missing, background.compile_in_child(missing), strict=False))
    for each, code in codes.items():
        each.load(code)


def is_loaded(function: Callable[..., Any]) -> bool:
    """Whether calling an entry would start at once."""
    return not isinstance(function, Entry) or function.native is not None
