"""Calls from a kernel to code that is chosen as it runs, and so is not compiled with it."""

import ctypes
import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

from plywise.engine.jit.entries import Entry
from plywise.engine.jit.kernels import operation
from plywise.engine.jit.memory import new, struct
from plywise.engine.jit.operations import T

Context = TypeVar("Context")

# As an entry that takes two structs: its status, result, error, context and argument.
_CALLBACK = ctypes.CFUNCTYPE(
    ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p
)


@struct
class Hook:
    address: int
    context: int


@operation
def call_hook(argument: T, hook: Hook) -> int:
    """`argument` is a struct."""
    return int(cast(Any, hook).run(argument))


def hook_to_entry(function: Callable[[Context, Any], int], context: Context) -> Hook:
    """It calls `function(context, argument)` at a kernel's speed. This loads `function`."""
    hook: Any = new(Hook)
    hook.run = functools.partial(function, context)
    if isinstance(function, Entry):
        function.load()
        hook.address = ctypes.cast(cast(Any, function.native), ctypes.c_void_p).value
        hook.context = ctypes.addressof(cast(Any, context))
    return cast(Hook, hook)


def hook_to_python(function: Callable[[], object]) -> Hook:
    """It takes the GIL, calls `function`, which must not raise, and gives 0."""

    def run(*_: object) -> int:
        function()
        return 0

    hook: Any = new(Hook)
    hook.run, hook.callback = run, _CALLBACK(run)
    hook.address = ctypes.cast(hook.callback, ctypes.c_void_p).value
    return cast(Hook, hook)
