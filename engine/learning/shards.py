"""Training data on disk: a folder of shards, each made from its own seed."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engine.board.pieces import COLORS, KING, PIECES, piece_of
from plywise.engine.errors import FileError
from plywise.engine.files.container import Format
from plywise.engine.jit import Array, entry, popcount, wrap
from plywise.engine.learning.samples import MAX_PIECES, SAMPLE, Sample, nth_piece

SHARD = Format("training data", 1)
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


def write_shard(path: Path, origin: Mapping[str, Any], samples: NDArray[Any]) -> None:
    SHARD.write(path, origin, {"samples": samples.view(np.uint8)})


def read_shard(path: Path) -> tuple[dict[str, Any], NDArray[Any]]:
    """How a shard was made, and its samples."""
    contents = SHARD.read(path)
    raw = contents.arrays.get("samples")
    if raw is None or raw.nbytes % SAMPLE.itemsize or not _are_sound(wrap(raw, Sample)):
        raise FileError(f"{path} is damaged: it holds impossible positions")
    return contents.details, raw.view(SAMPLE)


@entry
def _are_sound(samples: Array[Sample]) -> bool:
    """Whether the trainers' kernels, which check nothing, can safely read these."""
    for number in range(len(samples)):
        sample = samples[number]
        if popcount(sample.occupied) > MAX_PIECES or sample.turn >= COLORS:
            return False
        kinds = 0
        for index in range(popcount(sample.occupied)):
            kinds |= 1 << nth_piece(sample, index)
        # Both kings, and no code above theirs.
        if kinds >> piece_of(KING, 0) != (1 << PIECES - piece_of(KING, 0)) - 1:
            return False
    return True
