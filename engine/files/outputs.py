"""What a command does before it writes: make sure that nothing is lost by it."""

import codecs
import contextlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from plywise.engine.errors import FileError
from plywise.engine.files import kinds
from plywise.engine.files.resuming import Terms, WorkNote, differences, identity_of
from plywise.engine.storage.atomic import BLOCK, cut_zeros, writing
from plywise.engine.storage.locks import LockedError, holding, remove_abandoned

Inputs = Iterable[Path | str | None]


@contextlib.contextmanager
def claiming(
    path: Path, kind: str, inputs: Inputs = (), *, force: bool = False, terms: Terms | None = None
) -> Iterator[Callable[[], None]]:
    """`check_replacing`, and hold `locked` for the length of the block.

    With `terms`, call what this yields after each write, so that the same work may be repeated.
    """

    def note_written() -> None:
        if terms is not None and path.is_file():
            WorkNote(path).write(terms, content=identity_of(path))

    with locked(path):
        if not force:
            check_replacing(path, kind, inputs, terms)
        yield note_written


def check_replacing(path: Path, kind: str, inputs: Inputs = (), terms: Terms | None = None) -> None:
    """Raise `FileError` unless `path` is empty, or just as work on these `terms` left it."""
    if is_empty(path):
        return
    if not (fault := mismatch(path, kind, inputs)):
        note = WorkNote(path).read(content=str)
        if terms is None or not note or note["content"] != identity_of(path):
            fault = "it holds other work"
        elif found := differences(note["terms"], terms):
            fault = f"it holds other work: {found}"
    if fault:
        raise FileError(f"{path} is not replaced without --force: {fault}")


def prepare_appending(path: Path, kind: str, inputs: Inputs = ()) -> None:
    """Raise `FileError` if adding text of `kind` would spoil the file. Mends a crash's zeros."""
    inputs = list(inputs)
    if not is_among(path, inputs):
        cut_zeros(path)
    if is_empty(path):
        return
    if fault := mismatch(path, kind, inputs) or (None if _is_utf_8(path) else "it is not UTF-8"):
        raise FileError(f"cannot add to {path}: {fault}")


def mismatch(path: Path, kind: str, inputs: Inputs = ()) -> str | None:
    """Why a file that exists is no place for work of this `kind`, if it is not."""
    if is_among(path, inputs):
        return "it is one of the files being read"
    if (found := kinds.kind_of(path)) == kind:
        return None
    faults = {kinds.PACKED: "it is compressed", kinds.OTHER: f"it is no {kind} file"}
    return faults.get(found, f"its kind is {found}, not {kind}")


def is_empty(path: Path) -> bool:
    """Whether writing there loses nothing, as with a device or a pipe too."""
    with writing(path):
        return not path.is_file() or not path.stat().st_size


def is_among(path: Path, inputs: Inputs) -> bool:
    with writing(path):
        files = (each for each in inputs if each and Path(each).exists())
        return path.is_file() and any(map(path.samefile, files))


def locked(path: Path, patience: float = 0) -> contextlib.AbstractContextManager[None]:
    """Refuse every other process that asks for the file `path` until the block ends."""
    with writing(path):
        if path.exists() and not path.is_file():  # a device or a pipe is shared
            return contextlib.nullcontext()
        real = path.resolve()
    return _holding(real.with_name(f".{real.name}.lock"), path, patience)


def locked_folder(path: Path) -> contextlib.AbstractContextManager[None]:
    """The same for a folder, which is created."""
    return _holding(path / ".lock", path, 0)


@contextlib.contextmanager
def _holding(lock_file: Path, path: Path, patience: float) -> Iterator[None]:
    with contextlib.ExitStack() as held:
        with writing(path):
            lock_file.parent.mkdir(parents=True, exist_ok=True)
            try:
                held.enter_context(holding(lock_file, patience))
            except TimeoutError as error:
                raise LockedError(f"another Plywise command is writing {path}") from error
            remove_abandoned(lock_file.parent)
        yield


def _is_utf_8(path: Path) -> bool:
    """A kill may have cut its last character short."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        with writing(path), path.open("rb") as file:
            blocks = iter(lambda: file.read(BLOCK), b"")
            return not any("\0" in decoder.decode(block) for block in blocks)
    except UnicodeDecodeError:
        return False
