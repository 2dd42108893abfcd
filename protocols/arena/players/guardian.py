"""Ends engines whose host has died, even by `kill -9`, and even if they have stopped reading.

The host runs this file as a small process of its own, and tells it of each engine that starts and
ends. When the host dies that pipe closes, and the engines still on the list are killed. It imports
only the standard library, so that it starts at once.
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from typing import Any

# A process group of its own: Ctrl-C reaches only the host, and a kill takes the children too.
if sys.platform == "win32":
    OWN_GROUP: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    OWN_GROUP: dict[str, Any] = {"start_new_session": True}

_lock = threading.Lock()
_watched: set[int] = set()
_guardian: "subprocess.Popen[bytes] | None" = None


def kill_group(pid: int) -> None:
    """Kill a process that was started with `OWN_GROUP`, and its children."""
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True)
        else:
            os.killpg(pid, signal.SIGKILL)


def watch(pid: int) -> None:
    global _guardian
    with _lock:
        _guardian = _guardian or subprocess.Popen(
            [sys.executable, "-I", "-S", __file__],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            **OWN_GROUP,
        )
        _watched.add(pid)
        _send_list(_guardian)


def release(pid: int) -> None:
    global _guardian
    with _lock:
        _watched.discard(pid)
        if _guardian:
            _send_list(_guardian)
            if not _watched:
                _guardian.communicate()
                _guardian = None


def _send_list(guardian: "subprocess.Popen[bytes]") -> None:
    assert guardian.stdin
    with contextlib.suppress(OSError):
        guardian.stdin.write(f"{' '.join(map(str, _watched))}\n".encode())


def _guard() -> None:
    latest: list[str] = []
    for line in sys.stdin:
        latest = line.split()
    for pid in latest:
        kill_group(int(pid))


if __name__ == "__main__":
    _guard()
