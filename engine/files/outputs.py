"""What a command does before it writes: make sure that nothing is lost by it."""

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import filelock

from plywise.engine.errors import FileError
from plywise.engine.files import kinds
from plywise.engine.files.atomic import writing
from plywise.engine.files.text import BLOCK

Inputs = Iterable[Path | str | None]


@contextlib.contextmanager
def claiming(
    path: Path, kind: str, inputs: Inputs = (), *, force: bool = False, append: bool = False
) -> Iterator[None]:
    """`check_output`, and hold `locked` for the length of the block."""
    with locked(path):
        check_output(path, kind, inputs, force=force, append=append)
        yield


def check_output(
    path: Path, kind: str, inputs: Inputs = (), *, force: bool = False, append: bool = False
) -> None:
    """Raise `FileError` if writing a file of `kind` would replace an input or another kind.

    `force` allows both. Nothing allows an `append` that would spoil the file.
    """
    with writing(path):
        if (force and not append) or not path.is_file() or not path.stat().st_size:
            return
        is_input = any(each and Path(each).exists() and path.samefile(each) for each in inputs)
    found = kinds.kind_of(path)
    if is_input:
        fault = "it is one of the files being read"
    elif found != kind:
        fault = {kinds.PACKED: "it is compressed", kinds.OTHER: f"it is no {kind} file"}.get(
            found, f"its kind is {found}, not {kind}"
        )
    elif append and not _is_utf_8(path):
        fault = "it is not UTF-8"
    else:
        return
    if append:
        raise FileError(f"cannot add to {path}: {fault}")
    raise FileError(f"{path} is not replaced without --force: {fault}")


def locked(path: Path) -> contextlib.AbstractContextManager[None]:
    """Refuse every other process that asks for the file `path` until the block ends."""
    with writing(path):
        if path.exists() and not path.is_file():  # a device or a pipe is shared
            return contextlib.nullcontext()
        real = path.resolve()
    return _holding(real.with_name(f".{real.name}.lock"), path)


def locked_folder(path: Path) -> contextlib.AbstractContextManager[None]:
    """The same for a folder, which is created."""
    return _holding(path / ".lock", path)


@contextlib.contextmanager
def _holding(lock_file: Path, path: Path) -> Iterator[None]:
    """The system drops the lock when its process dies, so one left by a kill stops nobody."""
    lock = filelock.FileLock(lock_file, blocking=False)
    with writing(path):
        lock_file.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except filelock.Timeout as error:
            raise FileError(f"another Plywise command is writing {path}") from error
    try:
        yield
    finally:
        with contextlib.suppress(OSError):  # Windows can't yet, and does it on release
            lock_file.unlink()
        lock.release()


def _is_utf_8(path: Path) -> bool:
    try:
        with writing(path), path.open(encoding="utf-8") as file:
            return not any("\0" in block for block in iter(lambda: file.read(BLOCK), ""))
    except UnicodeDecodeError:
        return False
