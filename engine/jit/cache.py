"""The disk cache of machine code. Whatever goes wrong with it costs a recompile and no more."""

import contextlib
import ctypes
import functools
import hashlib
import importlib.util
import re
import sys
import time
import types
from pathlib import Path
from typing import Any

import numpy as np

from plywise.engine.errors import FileError
from plywise.engine.jit import machine
from plywise.engine.jit.kernels import Kernel
from plywise.engine.jit.memory import ctype_of, fields_of, item_of
from plywise.engine.jit.switches import CHECK_BOUNDS
from plywise.engine.jit.tuning import home_of
from plywise.engine.storage.atomic import write_atomically
from plywise.engine.storage.folders import cache_folder
from plywise.engine.storage.locks import holding

SEAL_SIZE = hashlib.sha256().digest_size
ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
NAME_DIGITS = 24
SECONDS_PER_DAY = 86_400
DAYS_KEPT_UNUSED = 90
LOCK_PATIENCE = 300  # seconds, after which a process compiles for itself


def read(entry: Kernel) -> bytes | None:
    path, code = _path_of(entry), None
    with contextlib.suppress(OSError):
        code = unsealed(entry, path.read_bytes())
        if _days_since_use(path) >= 1:
            path.touch()
    return code


def compile_once(entry: Kernel) -> bytes:
    """Compile and store an entry, unless another process does so first."""
    path = _path_of(entry)
    with contextlib.ExitStack() as held:
        with contextlib.suppress(OSError, NotImplementedError):
            path.parent.mkdir(parents=True, exist_ok=True)
            held.enter_context(holding(path.with_suffix(".lock"), LOCK_PATIENCE))
        code = read(entry)
        if code is None:
            from plywise.engine.jit.codegen.compiler import compile_entry

            code = compile_entry(entry)
            with contextlib.suppress(FileError):
                write_atomically(path, sealed(entry, code))
            _prune(path.parent)
        return code


def _days_since_use(path: Path) -> float:
    return (time.time() - path.stat().st_mtime) / SECONDS_PER_DAY


def _prune(folder: Path) -> None:
    """Code goes by age alone, since several installations may share the folder."""
    for path in folder.glob(f"*-{'[0-9a-f]' * NAME_DIGITS}.*"):
        with contextlib.suppress(OSError):
            if path.suffix == ".lock":
                with holding(path):  # which removes it, unless its compile is still running
                    pass
            elif path.suffix == ".code" and _days_since_use(path) > DAYS_KEPT_UNUSED:
                path.unlink()


def sealed(entry: Kernel, code: bytes) -> bytes:
    """Code behind a checksum that also ties it to the entry it was compiled from."""
    return hashlib.sha256(_fingerprint(entry).encode() + code).digest() + code


def unsealed(entry: Kernel, stored: bytes) -> bytes | None:
    code = stored[SEAL_SIZE:]
    return code if sealed(entry, code) == stored else None


def _path_of(entry: Kernel) -> Path:
    return cache_folder() / f"{entry.function.__name__}-{_fingerprint(entry)[:NAME_DIGITS]}.code"


@functools.cache
def _fingerprint(entry: Kernel) -> str:
    """A hash of all that the code depends on: kernels, constants, layouts, compiler and CPU."""
    facts: list[object] = [sys.version_info[:3], machine.description(), CHECK_BOUNDS]
    facts += _compiler_sources()
    reached, pending = {entry}, [entry]
    while pending:
        kernel = pending.pop()
        code = kernel.function.__code__
        facts += [kernel.name, kernel.always_inline, code.co_code, code.co_consts, code.co_names]
        facts += [_layout(hint) for hint in (*kernel.parameter_hints, kernel.result_hint)]
        for value in _values_used_by(kernel):
            facts.append(_identity(home_of(value) or value))
            if isinstance(value, Kernel) and value not in reached:
                reached.add(value)
                pending.append(value)
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def _values_used_by(kernel: Kernel) -> list[Any]:
    """Its globals and closure, with whatever it may read from the modules and classes there."""
    function = kernel.function
    names, scope = function.__code__.co_names, function.__globals__
    values = [scope[name] for name in names if name in scope]
    values += [cell.cell_contents for cell in function.__closure__ or ()]
    visited = []
    for value in values:  # the list grows
        if isinstance(value, types.ModuleType | type) and value not in visited:
            visited.append(value)
            values += [vars(value)[name] for name in names if name in vars(value)]
    return values


def _identity(value: Any) -> object:
    """What a value contributes to code, the same in every process. Recurses into tuples."""
    if isinstance(value, Kernel):
        return value.name
    if isinstance(value, tuple):
        return [_identity(item) for item in value]
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, value.tobytes()
    name = getattr(value, "symbol", None) or getattr(value, "__name__", None)
    return name or ADDRESS.sub("", repr(value))


@functools.cache
def _compiler_sources() -> list[bytes]:
    """Our own sources, and the file that holds Numba's version: importing it would be slow."""
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    if (numba := importlib.util.find_spec("numba")) and numba.origin:
        sources += Path(numba.origin).parent.glob("_version.py")
    return [source.read_bytes() for source in sources]


@functools.cache
def _layout(hint: Any) -> str:
    if item_of(hint):
        return f"[{_layout(item_of(hint))}]"
    ctype = ctype_of(hint)
    if isinstance(ctype, type) and issubclass(ctype, ctypes.Structure):
        fields = [(n, f.offset, f.storage, _layout(f.ctype)) for n, f in fields_of(ctype).items()]
        return hashlib.sha256(repr(fields).encode()).hexdigest()
    if isinstance(ctype, type) and issubclass(ctype, ctypes.Array):
        return f"{ctype._length_}*{_layout(ctype._type_)}"
    return repr(ctype)
