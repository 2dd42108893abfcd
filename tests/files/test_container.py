"""Atomic writes and the checksummed envelope."""

import contextlib
import json
import tracemalloc
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plywise.engine import FileError
from plywise.engine.storage.atomic import replacing, write_atomically
from plywise.engine.storage.container import MAGIC, PREFIX, Format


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


def sealed(path, header, body):
    text = json.dumps(header).encode()
    checksum = zlib.crc32(body, zlib.crc32(text))
    path.write_bytes(PREFIX.pack(MAGIC, len(text), len(body), checksum) + text + body)
    return path


SOUND = {"kind": "a", "version": 1, "compressed": False, "details": {}, "arrays": {}}
ANY = st.recursive(
    st.sampled_from([None, True, -1, 0, 2, 10**30, 0.5, "", "a", "<i4", "|O", "|V0", "<i99"]),
    lambda each: st.lists(each, max_size=2) | st.dictionaries(st.just("x"), each),
    max_leaves=4,
)
LAYOUTS = st.builds(lambda item, shape: {"x": [item, shape]}, st.just("<i4") | ANY, st.lists(ANY))


@given(st.tuples(st.sampled_from([*SOUND]), ANY) | st.tuples(st.just("arrays"), LAYOUTS))
def test_any_header_gives_contents_or_a_reason(tmp_path_factory, change):
    header = dict([*SOUND.items(), ("arrays", {"x": ["<i4", [2]]}), change])
    path = sealed(tmp_path_factory.getbasetemp() / "any", header, bytes(8))
    with contextlib.suppress(FileError):
        assert sum(each.nbytes for each in Format("a", 1, True).read(path).arrays.values()) == 8


@pytest.mark.parametrize(("claimed", "compressed"), [(8, True), (2**30, True), (2**24, False)])
def test_a_small_file_cannot_inflate_without_bound(tmp_path, claimed, compressed):
    header = SOUND | {"compressed": True, "arrays": {"x": ["|u1", [claimed]]}}
    path = sealed(tmp_path / "a", header, zlib.compress(bytes(2**24), 1))
    tracemalloc.start()
    with pytest.raises(FileError, match="damaged"):
        Format("a", 1, compressed).read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**21
