"""The disk cache of machine code. Whatever goes wrong with it costs a recompile and no more."""

import contextlib
import ctypes
import functools
import hashlib
import numbers
import sys
import types
from pathlib import Path
from typing import Any

from plywise.engine.errors import FileError
from plywise.engine.files.atomic import write_atomically
from plywise.engine.files.folders import cache_folder
from plywise.engine.jit import machine
from plywise.engine.jit.kernels import Kernel
from plywise.engine.jit.memory import ctype_of, fields_of, item_of
from plywise.engine.jit.switches import CHECK_BOUNDS
from plywise.engine.jit.tuning import home_of

SEAL_SIZE = hashlib.sha256().digest_size
LOCK_PATIENCE = 300  # seconds, after which a process compiles for itself


def read(entry: Kernel) -> bytes | None:
    try:
        return unsealed(entry, _path_of(entry).read_bytes())
    except OSError:
        return None


def compile_once(entry: Kernel) -> bytes:
    """Compile and store an entry, unless another process does so first."""
    import filelock

    path = _path_of(entry)
    with contextlib.ExitStack() as held:
        with contextlib.suppress(OSError, NotImplementedError):
            path.parent.mkdir(parents=True, exist_ok=True)
            held.enter_context(filelock.FileLock(path.with_suffix(".lock"), timeout=LOCK_PATIENCE))
        code = read(entry)
        if code is None:
            from plywise.engine.jit.compiler import compile_entry

            code = compile_entry(entry)
            with contextlib.suppress(FileError):
                write_atomically(path, sealed(entry, code))
        return code


def sealed(entry: Kernel, code: bytes) -> bytes:
    """Code behind a checksum that also ties it to the entry it was compiled from."""
    return hashlib.sha256(_fingerprint(entry).encode() + code).digest() + code


def unsealed(entry: Kernel, stored: bytes) -> bytes | None:
    code = stored[SEAL_SIZE:]
    return code if sealed(entry, code) == stored else None


def _path_of(entry: Kernel) -> Path:
    return cache_folder() / f"{entry.function.__name__}-{_fingerprint(entry)[:24]}.code"


@functools.cache
def _fingerprint(entry: Kernel) -> str:
    """A hash of all that the code depends on: kernels, constants, layouts, compiler and CPU."""
    facts: list[object] = [sys.version_info[:3], machine.description(), CHECK_BOUNDS]
    facts += [source.read_bytes() for source in sorted(Path(__file__).parent.glob("*.py"))]
    reached, pending = {entry}, [entry]
    while pending:
        kernel = pending.pop()
        code = kernel.function.__code__
        facts += [kernel.name, kernel.always_inline, code.co_code, code.co_consts, code.co_names]
        facts += [_layout(hint) for hint in (*kernel.parameter_hints, kernel.result_hint)]
        for value in _globals_of(kernel):
            facts.append(_identity(home_of(value) or value))
            if isinstance(value, Kernel) and value not in reached:
                reached.add(value)
                pending.append(value)
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def _globals_of(kernel: Kernel) -> list[Any]:
    names, scope = kernel.function.__code__.co_names, kernel.function.__globals__
    values = [scope[name] for name in names if name in scope]
    modules = [vars(value) for value in values if isinstance(value, types.ModuleType)]
    return values + [module[name] for module in modules for name in names if name in module]


def _identity(value: Any) -> object:
    """A global that a kernel uses: another kernel, a number, or a table."""
    if isinstance(value, Kernel):
        return value.name
    return value if isinstance(value, numbers.Real) else getattr(value, "symbol", None)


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
