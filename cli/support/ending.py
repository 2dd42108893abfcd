"""Every way that a command can end, and what the user is told.

Each of them is an exception, so `finally` and `with` blocks save the work and restore the cursor.
"""

import contextlib
import errno
import io
import os
import signal
import sys
from collections.abc import Iterator
from typing import TextIO

import click

from plywise.cli.support.printing import warn
from plywise.engine.errors import PlywiseError
from plywise.engine.files.text import one_line

SIGNALLED = 128  # what shells add to a signal's number
INTERRUPTED = SIGNALLED + signal.SIGINT
SECONDS_TO_END = 60
REQUESTS_TO_END = [
    getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
]
CLOSED_PIPE = errno.EINVAL if sys.platform == "win32" else errno.EPIPE


class Terminated(SystemExit):
    """The system asks the command to end. Unlike Ctrl-C, this is never taken to mean "hurry"."""

    def __init__(self, signal_number: int) -> None:
        self.status = SIGNALLED + signal_number
        super().__init__(self.status)


@contextlib.contextmanager
def ending_cleanly() -> Iterator[None]:
    """Run a command. However it ends, it unwinds, and says why in at most one line."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # its encoding may lack the letters of a name
    try:
        with _raising_on_requests_to_end():
            yield
            sys.stdout.flush()
    except PlywiseError as error:
        raise click.ClickException(one_line(str(error))) from error
    except KeyboardInterrupt:
        warn("Interrupted.")
        sys.exit(INTERRUPTED)
    except OSError as error:
        if error.errno == CLOSED_PIPE and not error.filename:
            sys.exit(1)
        cause = ": ".join(map(str, filter(None, [error.filename, error.strerror or error])))
        raise click.ClickException(one_line(cause)) from error
    finally:
        try:
            sys.stdout.flush()
        except OSError:  # Python would try again as it exits, and print the failure
            _silence(sys.stdout)


@contextlib.contextmanager
def resumable(advice: str = "Run the same command again to resume.") -> Iterator[None]:
    """Give the advice if the block is stopped from outside."""
    try:
        yield
    except (KeyboardInterrupt, SystemExit, OSError):
        with contextlib.suppress(OSError):
            warn(advice)
        raise


@contextlib.contextmanager
def _raising_on_requests_to_end() -> Iterator[None]:
    terminals = [stream for stream in (sys.stdout, sys.stderr) if stream and stream.isatty()]
    # One that is ignored, as under nohup, stays so.
    heard = [each for each in REQUESTS_TO_END if signal.getsignal(each) == signal.SIG_DFL]

    def terminate(number: int, _: object) -> None:
        for each in heard:  # a request often comes twice, and must not break into the saving
            signal.signal(each, signal.SIG_IGN)
        if sys.platform != "win32":
            signal.alarm(SECONDS_TO_END)
        for stream in terminals:
            if not stream.isatty():  # it has hung up, and writing to it would fail
                _silence(stream)
        raise Terminated(number)

    for each in heard:
        signal.signal(each, terminate)
    try:
        yield
    finally:
        for each in heard:
            signal.signal(each, signal.SIG_DFL)


def _silence(stream: TextIO) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
