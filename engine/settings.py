"""All that can be set on an engine. Importing this loads no kernel."""

from dataclasses import dataclass

from plywise.engine.errors import PlywiseError

EVALUATIONS = ("network", "linear")
FULL_STRENGTH = 20
FRIENDLY_LEVEL = 3  # where `plywise play` starts
LEVEL_RATINGS = (*range(500, 2500, 125), *range(2500, 3101, 200))
SEARCHES = ("alphabeta", "mcts")
RANGES = {
    "hash_mb": (1, 262_144),
    "threads": (1, 256),
    "lines": (1, 256),
    "move_overhead_ms": (0, 10_000),
    "level": (0, FULL_STRENGTH),
    "elo": (LEVEL_RATINGS[0], LEVEL_RATINGS[-1]),
    "level_variety": (0, 100),
    "level_seed": (0, 2**31 - 1),
    "book_depth": (0, 1000),
    "book_variety": (0, 100),
    "book_seed": (0, 2**31 - 1),
    "syzygy_probe_limit": (0, 7),
    "syzygy_probe_depth": (1, 100),
    "contempt": (-200, 200),
}


@dataclass(frozen=True, kw_only=True)
class Settings:
    hash_mb: int = 32
    threads: int = 1
    lines: int = 1
    """How many best lines to find."""
    move_overhead_ms: int = 10
    """The time that each move loses on its way to the clock."""
    contempt: int = 0
    """By how many centipawns `Engine.play` holds a draw to be worse than a level game."""
    search: str = "alphabeta"
    """Or "mcts": Monte Carlo tree search, which is far weaker and uses one thread."""
    evaluation: str = "network"
    eval_file: str = ""
    """Weights to use instead of the built-in ones, when `evaluation` is of their kind.

    Changing it also sets `evaluation` to that kind.
    """
    level: int = FULL_STRENGTH
    """How well `Engine.play` plays, from 0 for a beginner."""
    limit_strength: bool = False
    """Let `elo` set the strength instead of `level`."""
    elo: int = 1500
    level_seed: int = 0
    """Any but 0 makes a level's mistakes repeatable."""
    level_variety: int = 100
    """0 plays the move that people of the rating play most, and 100 varies as they do."""
    policy_file: str = ""
    """A human policy for the levels to use instead of the built-in one."""
    own_book: bool = False
    """Play from a book. `plywise.books.engine_with_book` makes an engine that has one."""
    book_file: str = ""
    """A Polyglot book to use instead of the default one."""
    book_depth: int = 255
    """The last ply of a game that may come from the book."""
    book_variety: int = 100
    """0 always plays the book's best move, and 100 plays each as often as its weight says."""
    book_seed: int = 0
    """Any but 0 makes the choices repeatable."""
    endgame_tables: bool = True
    """Whether to use our own tables. Syzygy's are used whenever `syzygy_path` is set."""
    endgame_path: str = ""
    """Folders of built tables, listed as in PATH, to look in before the data folder."""
    syzygy_path: str = ""
    syzygy_probe_limit: int = 7
    """The most men for which Syzygy tables are probed."""
    syzygy_probe_depth: int = 1
    """The least depth at which the search probes the largest tables."""
    syzygy_fifty_move_rule: bool = True
    """Off, a win counts even if the fifty-move rule would draw it."""

    @property
    def rating(self) -> int | None:
        """That of the people whom `Engine.play` imitates. None at full strength."""
        if self.limit_strength:
            return self.elo
        return None if self.level == FULL_STRENGTH else LEVEL_RATINGS[self.level]

    def __post_init__(self) -> None:
        for name, (least, most) in RANGES.items():
            value = getattr(self, name)
            if not isinstance(value, int) or not least <= value <= most:
                raise PlywiseError(f"{name} must be from {least} to {most}, not {value!r}")
        if self.evaluation not in EVALUATIONS:
            choices = " or ".join(EVALUATIONS)
            raise PlywiseError(f"evaluation must be {choices}, not {self.evaluation!r}")
        if self.search not in SEARCHES:
            raise PlywiseError(f"search must be {' or '.join(SEARCHES)}, not {self.search!r}")
