"""Finds a game by its name, or a user's own as `module:Class`."""

import inspect
import pkgutil

from plywise.engine.errors import PlywiseError
from plywise.engine.games.typed_tree import TypedTree
from plywise.engine.strategies.authors.loading import described, find_named, require_class_name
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
    "patchwork": "patchwork:Patchwork",
    "stratopolis": "stratopolis:Stratopolis",
    "phantom": "phantom:Phantom",
    "go": "go.game:Go",
    "chess": "chess:Chess",
    "tree": "random_tree:RandomTree",
}


def load_game(spec: str) -> AnyGame:
    """The game that `NAME[,SETTING=VALUE...]` describes."""
    name, texts = split_spec(spec)
    kind = TypedTree if name == "tree" and "leaves" in texts else game_class(name)
    settings = read_settings(name, kind, texts)
    try:
        return kind(**settings)
    except PlywiseError:
        raise
    except Exception as error:  # the user's code may raise anything
        raise GameError(f"cannot set up {name}: {described(error)}") from error


def game_class(name: str) -> type[AnyGame]:
    require_class_name(name)
    reference = f"{__package__}.{GAMES[name]}" if name in GAMES else name
    module_name, _, class_name = reference.rpartition(":")
    require(
        bool(module_name),
        f"there is no game {name[:40]!r}; choose {', '.join(GAMES)}, or your own as file.py:Class",
    )
    kind = pkgutil.resolve_name(reference) if name in GAMES else find_named(reference)
    if not (isinstance(kind, type) and issubclass(kind, Game)):
        raise GameError(f"{module_name} has no subclass of Game called {class_name!r}")
    missing = ", ".join(sorted(kind.__abstractmethods__))
    require(not inspect.isabstract(kind), f"{class_name} still needs these methods: {missing}")
    return kind
