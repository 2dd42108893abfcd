"""Declaring kernels and operations. Declaring compiles nothing and does not import Numba."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

from plywise.engine.jit.switches import INTERPRETED

F = TypeVar("F", bound=Callable[..., Any])


class Kernel:
    """A function with one declared signature. Called from Python, it runs in the interpreter."""

    def __init__(self, function: Callable[..., Any], *, always_inline: bool = False) -> None:
        self.function = function
        self.always_inline = always_inline
        self.name = f"{function.__module__}.{function.__name__}"
        self.__doc__ = function.__doc__
        hints = inspect.get_annotations(function)
        self.result_hint = hints.pop("return")
        self.parameter_hints = list(hints.values())

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)


class Operation(Kernel):
    """A kernel whose machine code is written as LLVM IR. Its Python body says what that does."""


def kernel(function: F) -> F:
    """A function that other kernels call."""
    return function if INTERPRETED else cast(F, Kernel(function))


def inline(function: F) -> F:
    """A kernel small enough, or called seldom enough in the source, to copy into its callers."""
    return function if INTERPRETED else cast(F, Kernel(function, always_inline=True))


def operation(function: F) -> F:
    return function if INTERPRETED else cast(F, Operation(function))
