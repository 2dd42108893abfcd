"""Compiling in a process of its own, which fills the cache even if its parent is killed."""

import pkgutil
import subprocess
import sys
from collections.abc import Sequence

from plywise.engine.jit import cache
from plywise.engine.jit.kernels import Kernel


def compile_in_child(entries: Sequence[Kernel]) -> list[bytes | None]:
    """The code of as many of `entries` as the child managed, in order."""
    program = f"from {__name__} import serve_parent; serve_parent()"
    try:
        child = subprocess.Popen(
            [sys.executable, "-P", "-c", program, *(entry.name for entry in entries)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        replies = [bytes.fromhex(line.decode()) for line in child.communicate()[0].split()]
    except (OSError, ValueError):
        return []
    return [cache.unsealed(*pair) for pair in zip(entries, replies, strict=False)]


def serve_parent() -> None:
    """The code also goes back on stdout, in case the cache cannot be written."""
    entries = [pkgutil.resolve_name(name) for name in sys.argv[1:]]
    print(*[cache.sealed(entry, cache.compile_once(entry)).hex() for entry in entries])
