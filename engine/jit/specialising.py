"""One module of kernels, written against names that each use of it fills in differently.

The copy is made of the same source, so the cache, which follows a kernel's globals, tells the
copies apart. A module that names a replaced global in its annotations must postpone them
(`from __future__ import annotations`).
"""

import hashlib
import inspect
from types import FunctionType, ModuleType
from typing import Any

from plywise.engine.jit.entries import Entry
from plywise.engine.jit.kernels import Kernel

_copies: dict[tuple[str, bool], ModuleType] = {}


def specialised(module: ModuleType, **replacements: Any) -> ModuleType:
    """A copy of a module whose kernels see other values for some of its globals.

    A value is a number, a table or a module.
    """
    return _copy_of(module, replacements, True)


def interpreted(module: ModuleType) -> ModuleType:
    """A copy of a module whose kernels and entries are plain functions, and take any objects."""
    return _copy_of(module, {}, False)


def _copy_of(module: ModuleType, replacements: dict[str, Any], compiled: bool) -> ModuleType:
    """The one copy with these replacements, so that a program holds no kernel twice."""
    facts = repr([(name, _name_of(value)) for name, value in replacements.items()])
    label = f"{module.__name__}[{hashlib.sha256(facts.encode()).hexdigest()[:12]}]"
    if (label, compiled) in _copies:
        return _copies[label, compiled]
    twin = ModuleType(label)
    scope = vars(twin)
    scope.update(vars(module) | replacements | {"__name__": twin.__name__})
    for name, value in vars(module).items():
        function = value.function if isinstance(value, Kernel) else value
        if isinstance(function, FunctionType) and function.__globals__ is vars(module):
            scope[name] = rebound = _rebound(function, scope)
            if compiled and isinstance(value, Kernel):
                scope[name] = type(value)(rebound)
                scope[name].always_inline = value.always_inline
                scope[name].name = f"{twin.__name__}.{name}"  # the compiler tells them by name
    return _copies.setdefault((label, compiled), twin)


def _name_of(value: Any) -> object:
    return value.__name__ if isinstance(value, ModuleType) else getattr(value, "symbol", value)


def _rebound(function: FunctionType, scope: dict[str, Any]) -> FunctionType:
    twin = FunctionType(function.__code__, scope, function.__name__)
    twin.__module__ = function.__module__
    twin.__annotations__ = inspect.get_annotations(function, globals=scope, eval_str=True)
    return twin


def load_here(function: Any) -> None:
    """Make a specialised entry ready. `load` compiles in another process, which has no copy."""
    if isinstance(function, Entry):
        function.load()
