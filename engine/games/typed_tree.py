"""A textbook's game tree, typed in as its leaves. A state is the path from the root."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from plywise.engine.games.random_tree import Path
from plywise.engine.strategies.game import CHANCE, Game, GameError, Utilities, require

MOST_LEAVES, MOST_LEVELS, MOST_PLAYERS = 100_000, 100, 9
LARGEST_LEAF = 1e15
TURNS = {"max": 0, "min": 1, "chance": CHANCE}

Leaf = tuple[float, ...]  # MAX's value, or one for each of several players
Branch = list[Any]  # of branches and leaves


class TypedTree(Game[Path, int]):
    """Settings:

    leaves            from left to right, as 3/12/8, or with brackets for any shape: (3/12)/8
    branching, depth  without brackets, either gives the shape; by default the narrowest that fits
    turns             who moves on each level, repeated: max/min, max/chance/min, or 1/2/3
    odds              of chance's outcomes, in proportion; by default all alike
    """

    is_diagram = True
    # Each of these would change the order in which the textbook visits the nodes.
    search_settings: ClassVar[Mapping[str, Any]] = dict.fromkeys(
        ("table", "killers", "history"), False
    )

    def __init__(
        self,
        *,
        leaves: str,
        branching: int | None = None,
        depth: int | None = None,
        turns: str = "",
        odds: str = "",
    ) -> None:
        self.leaves, self.branching, self.depth = leaves, branching, depth
        self.turns, self.odds = turns, odds
        self._root, values = _read_tree(leaves, branching, depth)
        sizes = {len(leaf) for leaf in values}
        require(
            len(sizes) == 1 and sizes != {2} and max(sizes) <= MOST_PLAYERS,
            f"every leaf needs MAX's value alone, or one for each of 3 to {MOST_PLAYERS} players, "
            "as in 1:2:6",
        )
        self.players = max(*sizes, 2)
        self.player_names = ("MAX", "MIN") if self.players == 2 else ()
        # A power of two divides exactly, and this one leaves no value a certain win or loss.
        self.scale = 2.0 ** math.frexp(max(abs(each) for leaf in values for each in leaf))[1]
        self._turns = _read_turns(turns, self.players)
        self._odds = [_number(each, "odds") for each in odds.split("/")] if odds else []
        require(all(each > 0 for each in self._odds), "odds must be more than 0")
        self.state_count, rolls = 1, set()
        level, ply = [self._root], 0
        while level:
            if self._turns[ply % len(self._turns)] == CHANCE:
                rolls |= {len(branch) for branch in level}
            self.state_count += sum(map(len, level))
            level = [each for branch in level for each in branch if isinstance(each, list)]
            ply += 1
        self.has_chance = bool(rolls)
        require(
            not odds or rolls == {len(self._odds)},
            "odds needs chance among the turns, and a number for each of its outcomes",
        )

    def initial_state(self) -> Path:
        return ()

    def to_move(self, state: Path) -> int:
        return self._turns[len(state) % len(self._turns)]

    def actions(self, state: Path) -> range:
        return range(len(self._at(state)))

    def probabilities(self, state: Path) -> Sequence[float]:
        return [each / sum(self._odds) for each in self._odds] or super().probabilities(state)

    def result(self, state: Path, action: int) -> Path:
        return (*state, action)

    def is_terminal(self, state: Path) -> bool:
        return isinstance(self._at(state), tuple)

    def utilities(self, state: Path) -> Utilities:
        values = [each / self.scale for each in self._at(state)]
        return values if self.players > 2 else (values[0], -values[0])

    def render(self, state: Path) -> str:
        return " > ".join(["root", *map(str, state)])

    def _at(self, state: Path) -> Any:
        node = self._root
        for action in state:
            node = node[action]
        return node


def _read_tree(text: str, branching: int | None, depth: int | None) -> tuple[Branch, list[Leaf]]:
    """The root, and the leaves in order."""
    leaves: list[Leaf] = []
    unclosed: list[Branch] = [[]]
    require(not re.search(r"/\s*/", text), "leaves has two / with no number between them")
    for word in re.findall(r"[][()]|[^][()/\s]+", text):
        if word in "([":
            unclosed[-1].append(branch := list[Any]())
            unclosed.append(branch)
            require(len(unclosed) <= MOST_LEVELS, f"a tree may have at most {MOST_LEVELS} levels")
        elif word in ")]":
            require(len(unclosed) > 1, "leaves closes a bracket that it did not open")
            require(bool(unclosed.pop()), "leaves has brackets with nothing in them")
        else:
            leaves.append(tuple(_number(each, "leaves") for each in word.split(":")))
            unclosed[-1].append(leaves[-1])
    require(len(unclosed) == 1, "leaves opens a bracket that it does not close")
    require(0 < len(leaves) <= MOST_LEAVES, f"leaves needs from 1 to {MOST_LEAVES:,} numbers")
    root = unclosed[0]
    if not any(isinstance(each, list) for each in root):
        return _uniform(root, branching, depth), leaves
    require(
        branching is None and depth is None,
        "the brackets give this tree's shape; leave out branching and depth",
    )
    return root[0] if len(root) == 1 else root, leaves


def _uniform(level: Branch, branching: int | None, depth: int | None) -> Branch:
    count = len(level)
    depths = range(MOST_LEVELS, 0, -1) if count > 1 and depth is None else [depth or 1]
    for levels in depths:
        width = round(count ** (1 / levels)) if 0 < levels <= MOST_LEVELS else 0
        if width**levels == count and branching in (None, width) and depth in (None, levels):
            for _ in range(levels - 1):
                level = [level[start : start + width] for start in range(0, len(level), width)]
            return level
    given = {"branching": branching, "depth": depth}
    shape = " and ".join(f"{key} {value}" for key, value in given.items() if value is not None)
    raise GameError(
        f"{count} leaves do not fill a tree of {shape}; brackets give any shape, as in (3/12)/8"
    )


def _read_turns(text: str, players: int) -> list[int]:
    if not text:
        return list(range(players))
    names = TURNS if players == 2 else {str(n + 1): n for n in range(players)} | {"chance": CHANCE}
    words = [word.strip().lower() for word in text.split("/")]
    require(set(words) <= names.keys(), f"turns must be some of {'/'.join(names)}")
    require(words[0] != "chance", "turns must begin with a player, who has a choice to make")
    return [names[word] for word in words]


def _number(word: str, setting: str) -> float:
    try:
        value = float(word.replace("\N{MINUS SIGN}", "-").replace("\N{EN DASH}", "-"))
    except ValueError:
        raise GameError(f"{setting} must be numbers, as in 3/12/8, not {word[:40]!r}") from None
    require(abs(value) <= LARGEST_LEAF, f"{setting} must lie within ±{LARGEST_LEAF:g}")
    return value
