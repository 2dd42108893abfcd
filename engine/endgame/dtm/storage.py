"""Table files: where they are, and reading and writing them."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from plywise.engine.endgame.dtm.endings import Endgame
from plywise.engine.endgame.dtm.probing import Tables
from plywise.engine.errors import FileError
from plywise.engine.jit import wrap
from plywise.engine.storage.container import Format
from plywise.engine.storage.folders import data_folder

FORMAT = Format("endgame table", version=1)
SHIPPED_FOLDER = Path(__file__).parents[1] / "data"
SHIPPED_MEN = 3


def default_folder() -> Path:
    return data_folder() / "endgames"


def path_of(ending: Endgame, folder: Path) -> Path:
    return folder / f"{ending.name}.dtm"


def write_table(ending: Endgame, folder: Path, values: NDArray[np.int8]) -> None:
    FORMAT.write(path_of(ending, folder), {"ending": ending.name}, {"values": values})


def read_table(ending: Endgame, folder: Path) -> NDArray[np.int8]:
    """Check a table and map it into memory, or raise `FileError`."""
    path = path_of(ending, folder)
    contents = FORMAT.read(path, mapped=True)
    values = contents.arrays.get("values", np.empty(0))
    is_whole = values.dtype == np.int8 and values.shape == (ending.size,)
    if not is_whole or contents.details.get("ending") != ending.name:
        raise FileError(f"{path} is not the table of {ending.name}")
    return values


def fill_slot(tables: Tables, ending: Endgame, values: NDArray[np.int8]) -> None:
    slot = tables.slots[ending.slot]
    slot.values = wrap(values)
    slot.is_filled = True
