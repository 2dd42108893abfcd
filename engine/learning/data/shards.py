"""Training data on disk: a folder of shards, each made from its own seed."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engine.board.pieces import COLORS, KING, PIECES, piece_of
from plywise.engine.errors import FileError, PositionError
from plywise.engine.jit import Array, entry, popcount, wrap
from plywise.engine.learning.data.samples import LOSS, MAX_PIECES, SAMPLE, WIN, Sample, nth_piece
from plywise.engine.learning.data.walks import (
    FIRST_VERSION_STEP,
    Walk,
    from_first_version,
    samples_along,
)
from plywise.engine.storage.container import WRONG_CONTENTS, Contents, Format, read_any

SHARD = Format("training data", 1)
WALK = Format("training walk", 2)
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


def write_shard(path: Path, origin: Mapping[str, Any], contents: NDArray[Any] | Walk) -> None:
    """`contents` is samples, or a walk."""
    if isinstance(contents, Walk):
        starts = np.array(contents.starts, np.bytes_)
        WALK.write(path, origin, {"words": contents.words, "starts": starts})
    else:
        SHARD.write(path, origin, {"samples": contents.view(np.uint8)})


def origin_of(path: Path) -> dict[str, Any]:
    """How a shard was made."""
    return read_any(path, SHARD, WALK).details


def read_shard(path: Path) -> tuple[dict[str, Any], NDArray[Any]]:
    """How a shard was made, and its samples."""
    contents = read_any(path, SHARD, WALK)
    try:
        return contents.details, _samples_in(contents)
    except (*WRONG_CONTENTS, PositionError) as error:
        raise FileError(f"{path} is damaged: it holds impossible positions") from error


def _samples_in(contents: Contents) -> NDArray[Any]:
    arrays = contents.arrays
    if contents.kind == SHARD.kind:
        stored = np.frombuffer(arrays["samples"], SAMPLE)
        samples = stored if _are_sound(wrap(stored, Sample)) else None
    elif contents.version == 1:
        steps = np.frombuffer(arrays["steps"], FIRST_VERSION_STEP)
        samples = samples_along(from_first_version(steps))
    else:
        starts = [fen.decode() for fen in arrays["starts"]]
        samples = samples_along(Walk(np.frombuffer(arrays["words"], np.uint16), starts))
    if samples is None:
        raise ValueError
    return samples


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
