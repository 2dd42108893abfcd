"""Training data on disk: a folder of shards, each made from its own seed."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engine.board.pieces import COLORS, KING, PIECES, piece_of
from plywise.engine.errors import FileError
from plywise.engine.files.container import Format, read_any
from plywise.engine.jit import Array, entry, popcount, wrap
from plywise.engine.learning.samples import LOSS, MAX_PIECES, SAMPLE, WIN, Sample, nth_piece
from plywise.engine.learning.walks import STEP, samples_along

SHARD = Format("training data", 1)
WALK = Format("training walk", 1)
SUFFIX = ".shard"


def shard_path(folder: Path, seed: int, index: int) -> Path:
    return folder / f"{seed}-{index:06}{SUFFIX}"


def find_shards(places: Iterable[Path]) -> list[Path]:
    """The shards among `places` and in the folders among them."""
    found: list[Path] = []
    for place in places:
        shards = sorted(place.rglob(f"*{SUFFIX}")) if place.is_dir() else [place]
        if not shards:
            raise FileError(
                f"{place} holds no training data: make some with `plywise train generate`"
            )
        found += shards
    return list(dict.fromkeys(found))


def write_shard(path: Path, origin: Mapping[str, Any], contents: NDArray[Any]) -> None:
    """`contents` is samples, or the steps of a walk."""
    if contents.dtype == STEP:
        WALK.write(path, origin, {"steps": contents.view(np.uint8)})
    else:
        SHARD.write(path, origin, {"samples": contents.view(np.uint8)})


def origin_of(path: Path) -> dict[str, Any]:
    """How a shard was made."""
    return read_any(path, SHARD, WALK).details


def read_shard(path: Path) -> tuple[dict[str, Any], NDArray[Any]]:
    """How a shard was made, and its samples."""
    contents = read_any(path, SHARD, WALK)
    name, record = ("steps", STEP) if contents.kind == WALK.kind else ("samples", SAMPLE)
    raw, samples = contents.arrays.get(name), None
    if raw is not None and raw.nbytes % record.itemsize == 0:
        records = np.frombuffer(raw, record)
        if record == STEP:
            samples = samples_along(records)
        elif _are_sound(wrap(records, Sample)):
            samples = records
    if samples is None:
        raise FileError(f"{path} is damaged: it holds impossible positions")
    return contents.details, samples


@entry
def _are_sound(samples: Array[Sample]) -> bool:
    """Whether the trainers' kernels, which check nothing, can safely read these."""
    for number in range(len(samples)):
        sample = samples[number]
        if popcount(sample.occupied) > MAX_PIECES or sample.turn >= COLORS:
            return False
        if not LOSS <= sample.result <= WIN:
            return False
        kinds = 0
        for index in range(popcount(sample.occupied)):
            kinds |= 1 << nth_piece(sample, index)
        # Both kings, and no code above theirs.
        if kinds >> piece_of(KING, 0) != (1 << PIECES - piece_of(KING, 0)) - 1:
            return False
    return True
