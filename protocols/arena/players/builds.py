"""Telling one build of an engine from another, so that two never play under one name."""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from plywise.protocols.arena.engine_spec import EngineSpec
from plywise.protocols.arena.players.launch import folder_of, program_of
from plywise.protocols.arena.players.player import Player

DIGITS = 12

_NAMES_WEIGHTS = re.compile(r"(?i)eval|nnue|network|weights")


def build_of(player: Player) -> str:
    """What the engine calls itself, and a hash of its program, its script and its weights."""
    digest = hashlib.sha256(player.signature.encode())
    for path in files_of(player.spec, player.is_plywise):
        if os.path.isfile(path) and os.access(path, os.R_OK):  # noqa: PTH113 (Path's can raise)
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return f"{player.own_name} [{digest.hexdigest()[:DIGITS]}]".lstrip()


def files_of(spec: EngineSpec, is_plywise: bool) -> Iterator[Path]:
    folder = Path(folder_of(spec) or ".")
    if not is_plywise:  # Plywise's launcher says only where it is installed
        yield Path(program_of(spec)[0])
        # An interpreter's script. Later files may be logs, which change with every game.
        operands = [word for word in spec.command[1:] if not word.startswith("-")]
        if operands and Path(operands[0]).suffix not in (".log", ".txt"):
            yield folder / operands[0]
    yield from (folder / path for name, path in spec.options.items() if _NAMES_WEIGHTS.search(name))
