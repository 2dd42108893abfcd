"""Finds a game by its name, or a user's own as `module:Class`."""

import importlib
import importlib.util
import inspect
import sys
from pathlib import Path
from types import ModuleType

from plywise.engine.strategies.game import AnyGame, Game, GameError, require
from plywise.engine.strategies.specs import read_settings, split_spec

GAMES = {
    "tictactoe": "tictactoe:TicTacToe",
    "connect4": "connect4:ConnectFour",
    "connect4-3p": "connect4:ConnectFourForThree",
    "checkers": "checkers:Checkers",
    "morris": "morris:Morris",
    "piranhas": "piranhas:Piranhas",
    "einstein": "einstein:Einstein",
    "go": "go:Go",
    "chess": "chess:Chess",
    "tree": "random_tree:RandomTree",
}


def load_game(spec: str) -> AnyGame:
    """The game that `NAME[,SETTING=VALUE...]` describes."""
    name, texts = split_spec(spec)
    kind = game_class(name)
    return kind(**read_settings(name, kind, texts))


def game_class(name: str) -> type[AnyGame]:
    reference = f"{__package__}.{GAMES[name]}" if name in GAMES else name
    module_name, _, class_name = reference.rpartition(":")
    require(
        bool(module_name),
        f"there is no game {name[:40]!r}; choose {', '.join(GAMES)}, or your own as module:Class",
    )
    try:
        module = importlib.import_module(module_name) if name in GAMES else _load(module_name)
    except Exception as error:  # the user's code may raise anything
        raise GameError(f"cannot load {module_name}: {type(error).__name__}: {error}") from error
    kind = getattr(module, class_name, None)
    if not (isinstance(kind, type) and issubclass(kind, Game)):
        raise GameError(f"{module_name} has no subclass of Game called {class_name!r}")
    missing = ", ".join(sorted(kind.__abstractmethods__))
    require(not inspect.isabstract(kind), f"{class_name} still needs these methods: {missing}")
    return kind


def _load(name: str) -> ModuleType:
    """A file, a module in the current folder, or an installed module."""
    path = Path(name if name.endswith(".py") else f"{name.replace('.', '/')}.py")
    if not (name.endswith(".py") or path.is_file()):
        return importlib.import_module(name)
    # Under a name of its own, so that a file called chess.py or random.py shadows nothing.
    spec = importlib.util.spec_from_file_location(f"plywise_game_{path.stem}", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
