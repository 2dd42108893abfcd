"""The arguments of the `go` command."""

from collections.abc import Callable
from dataclasses import dataclass, field

import chess

from plywise.engine.limits import Clock, Limits
from plywise.protocols.serving.positions import read_move

FLAGS = ("infinite", "ponder", "searchmoves")
NUMBERS = (
    *("wtime", "btime", "winc", "binc", "movestogo"),
    *("movetime", "depth", "nodes", "mate", "perft"),
)
LARGEST = 2**62
MILLISECOND = 0.001


@dataclass
class GoCommand:
    flags: set[str] = field(default_factory=set)
    numbers: dict[str, int] = field(default_factory=dict)
    moves: list[str] = field(default_factory=list)

    def limits(self, board: chess.Board) -> Limits:
        movetime = self._count("movetime")
        return Limits(
            seconds=None if movetime is None else movetime * MILLISECOND,
            depth=self._count("depth"),
            nodes=self._count("nodes"),
            mate=self._count("mate"),
            clock=None if "infinite" in self.flags else self._clock(board.turn),
            moves=[move for text in self.moves if (move := read_move(board, text))],
        )

    def _count(self, name: str) -> int | None:
        return max(self.numbers[name], 0) if name in self.numbers else None

    def _clock(self, mover: chess.Color) -> Clock | None:
        """A host that gives only the other side's time still expects a move."""
        for side in "wb" if mover == chess.WHITE else "bw":
            if f"{side}time" in self.numbers:
                return Clock(
                    remaining=self.numbers[f"{side}time"] * MILLISECOND,
                    increment=self.numbers.get(f"{side}inc", 0) * MILLISECOND,
                    moves_to_go=self.numbers.get("movestogo"),
                )
        return None


def read_go(words: list[str], complain: Callable[[str], None]) -> GoCommand:
    """Unknown words are skipped. A limit that is no number counts as 1, so the search ends."""
    go, keyword = GoCommand(), ""
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word in FLAGS:
            keyword = word
            go.flags.add(word)
        elif word in NUMBERS:
            keyword = word
            try:
                go.numbers[word] = int(min(max(float(following), -LARGEST), LARGEST))
            except ValueError:
                complain(f"{word} needs a number, not {following!r}")
                go.numbers[word] = 1
        elif keyword == "searchmoves":
            go.moves.append(word)
    return go
