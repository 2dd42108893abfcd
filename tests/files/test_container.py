"""Atomic writes and the checksummed envelope."""

import numpy as np
import pytest

from plywise.engine import FileError
from plywise.engine.files.atomic import replacing, write_atomically
from plywise.engine.files.container import Format


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    path = tmp_path / "new folder" / "file"
    write_atomically(path, "old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    assert list(path.parent.iterdir()) == [path]
    with pytest.raises(FileError, match="cannot write"):
        write_atomically(path.parent, "not a file")


@pytest.mark.parametrize("compressed", [False, True])
def test_any_one_damaged_byte_or_truncation_is_noticed(tmp_path, compressed):
    path, kind = tmp_path / "file", Format("sample", 1, compressed)
    kind.write(path, {"answer": 42}, {"grid": np.arange(6, dtype=np.int16).reshape(2, 3)})
    whole, contents = path.read_bytes(), kind.read(path)
    assert contents.details == {"answer": 42}
    assert contents.arrays["grid"].tolist() == [[0, 1, 2], [3, 4, 5]]
    for index in range(len(whole)):
        for damaged in (
            whole[:index],
            whole[:index] + bytes([whole[index] ^ 1]) + whole[index + 1 :],
        ):
            path.write_bytes(damaged)
            with pytest.raises(FileError):
                kind.read(path)
