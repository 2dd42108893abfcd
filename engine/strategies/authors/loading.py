"""Finds a user's class, named as `file.py:Class` or `module:Class`."""

import importlib
import importlib.util
import sys
import sysconfig
import traceback
from pathlib import Path
from types import ModuleType

from plywise.engine.strategies.game import GameError, require

# The folders of Python and of Plywise's own code, where a user's mistake never lies.
_PRODUCT = Path(__file__).parents[3]
INSIDES = [
    Path(sysconfig.get_path("stdlib")),
    *(_PRODUCT / folder for folder in ("cli", "engine", "protocols")),
]


def find_named(reference: str) -> object:
    """What the module has under the name after the colon, or None."""
    module_name, _, name = reference.rpartition(":")
    try:
        return getattr(_load(module_name), name, None)
    except (Exception, SystemExit) as error:  # the user's code may do anything
        raise GameError(f"cannot load {module_name}: {described(error)}") from error


def require_class_name(name: str) -> None:
    require(not name.endswith(".py"), f"{name[:80]} needs its class too, as in {name[:80]}:Class")


def described(error: BaseException) -> str:
    """An exception in one line, with the last place in a user's code that it passed through."""
    places = [f" ({each.filename}, line {each.lineno})" for each in users_frames(error)]
    return f"{type(error).__name__}: {error}{''.join(places[-1:])}"


def users_frames(error: BaseException) -> list[traceback.FrameSummary]:
    return in_users_code(traceback.extract_tb(error.__traceback__))


def in_users_code(stack: traceback.StackSummary) -> list[traceback.FrameSummary]:
    return [frame for frame in stack if is_users_file(frame.filename)]


def is_users_file(name: str) -> bool:
    return not name.startswith("<") and not any(map(Path(name).is_relative_to, INSIDES))


def _load(name: str) -> ModuleType:
    """A file, a module in the current folder, or an installed module."""
    path = Path(name if name.endswith(".py") else f"{name.replace('.', '/')}.py")
    if not (name.endswith(".py") or path.is_file()):
        return importlib.import_module(name)
    # Under a name of its own, so that a file called chess.py or random.py shadows nothing.
    spec = importlib.util.spec_from_file_location(f"plywise_game_{path.stem}", path)
    assert spec and spec.loader
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)  # last, for the same reason; the file may import its neighbours
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
