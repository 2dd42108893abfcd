"""Finds an engine's program, learns which protocol it speaks, and starts it."""

import os
import re
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from plywise.engine.files.text import one_line
from plywise.engine.storage.atomic import append_whole
from plywise.protocols.arena.engine_spec import EngineSpec
from plywise.protocols.arena.players.faults import EngineError, ForfeitError, HandshakeError
from plywise.protocols.arena.players.mistakes import handshake_mistake
from plywise.protocols.arena.players.player import DEFAULT_TIMEOUT, Player
from plywise.protocols.arena.players.process import EngineProcess
from plywise.protocols.arena.players.uci_player import UciPlayer
from plywise.protocols.arena.players.xboard_player import XBoardPlayer

PLYWISE = "plywise"
DEBIAN_GAMES = "/usr/games"
SECONDS_BEFORE_TRYING_XBOARD = 2

OnProcess = Callable[[EngineProcess], object]
"""Is told of each process as it starts, so that another thread can kill it."""

_REFUSES_UCI = re.compile(r"(?i)(illegal|error|unknown|invalid).*\buci\b")


def launch(
    spec: EngineSpec,
    *,
    chess960: bool = False,
    timeout: float = DEFAULT_TIMEOUT,
    on_process: OnProcess | None = None,
) -> Player:
    """A player that is ready for `new_game`, with its options set, or `EngineError`."""
    process = None
    try:
        protocol = spec.protocol or ("uci" if spec.command == (PLYWISE,) else None)
        if not protocol:
            process = started(spec, on_process)
            try:
                protocol = _detected_protocol(process, timeout)
            except ForfeitError:
                protocol = "xboard"  # the word `uci` can crash Fairy-Max
            process.kill()  # it may have been confused by the other protocol's greeting
        process = started(spec, on_process)
        return (UciPlayer if protocol == "uci" else XBoardPlayer)(process, spec, timeout, chess960)
    except BaseException as error:
        if process:
            process.kill()
        if isinstance(error, ForfeitError):
            raise HandshakeError(f"cannot start {spec.label}: it {error.deed}") from error
        raise


def started(spec: EngineSpec, on_process: OnProcess | None = None) -> EngineProcess:
    """The engine's process, to which nothing but its `init` lines has been sent."""
    command = [*program_of(spec), *spec.command[1:]]
    if error_file := Path(spec.error_file) if spec.error_file else None:
        append_whole(error_file, b"")  # so that a file that cannot be written is found now
    process = EngineProcess(spec.label, command, folder_of(spec), spec.environment, error_file)
    if on_process:
        on_process(process)
    if spec.init:
        process.send(*spec.init.replace(r"\n", "\n").splitlines())
    return process


def folder_of(spec: EngineSpec) -> str | None:
    # Path's way of expanding ~ can raise.
    return str(Path(os.path.expanduser(spec.folder)).absolute()) if spec.folder else None  # noqa: PTH111


def program_of(spec: EngineSpec) -> list[str]:
    """Looks in the engine's folder, then on PATH, then where Debian puts engines, then here."""
    name = spec.command[0]
    folder = os.path.expanduser(spec.folder or ".")  # noqa: PTH111 (Path's version can raise)
    if not os.path.isdir(folder):  # noqa: PTH112
        raise EngineError(one_line(f"{spec.label}'s folder {folder} does not exist"))
    if name == PLYWISE:
        return [sys.executable, "-m", "plywise.cli"]
    name = os.path.expanduser(name)  # noqa: PTH111
    in_folder = [str(Path(folder).absolute() / name)] if spec.folder else []
    candidates = [*in_folder, name, str(Path(DEBIAN_GAMES, name)), str(Path(name).absolute())]
    for candidate in candidates:
        if found := shutil.which(candidate):
            return [str(Path(found).absolute())]
    if any(map(os.path.isfile, candidates)):
        raise EngineError(f"the engine {name!r} is not executable")
    raise EngineError(f"cannot find the engine {name!r}")


def _detected_protocol(process: EngineProcess, timeout: float) -> str:
    process.send("uci")
    for line in process.lines_for(min(SECONDS_BEFORE_TRYING_XBOARD, timeout)):
        if line.text == "uciok":
            return "uci"
        if _REFUSES_UCI.search(line.text[:200]):
            break
    # A UCI engine that is slow to start still answers the first greeting first.
    process.send("xboard", "protover 2")
    for line in process.lines_for(timeout):
        if line.text == "uciok" or line.text.startswith("feature "):
            return "uci" if line.text == "uciok" else "xboard"
    if mistake := handshake_mistake(process):
        raise HandshakeError(f"cannot start {process.label}: it {mistake}")
    raise HandshakeError(
        f"{process.label} answers neither UCI nor XBoard in {timeout:g} s "
        "(for an engine of XBoard's version 1, add proto=xboard)"
    )
