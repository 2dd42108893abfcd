"""Winning or holding a practical ending: against the tables or, without them, the engine."""

import random
from collections.abc import Callable
from typing import ClassVar

import chess
from rich.text import Text

from plywise.books.practice.cards import EndingCard
from plywise.books.practice.endings import position_of, result_by_material
from plywise.engine import Engine, Limits, Result
from plywise.engine.analysis.judging import rescaled
from plywise.engine.analysis.reviewing import scale_of
from plywise.engine.endgame.dtm.library import Library
from plywise.engine.endgame.dtm.values import DRAW, UNKNOWN
from plywise.engine.rules import ending_by_rules, side_name
from plywise.protocols.terminal.chess_session import COMMON_COMMANDS
from plywise.protocols.terminal.drawing.board import Look
from plywise.protocols.terminal.drawing.parts import played_rows
from plywise.protocols.terminal.practice.exercise import FINISHED, NEXT, POINTING, ExerciseFrame
from plywise.protocols.terminal.session import GOOD, STRONG, Command, finish
from plywise.protocols.terminal.thinking import Thinking, analysing
from plywise.protocols.terminal.training.drill import MOVES_TO_HOLD, EndingSession

HOPELESS_CENTIPAWNS = 150  # below which the engine has no win to play for


class EndingExercise(EndingSession):
    """Without tables no move is refused: the position is played out until it is decided."""

    limits = Limits(nodes=500_000)

    def __init__(
        self,
        card: EndingCard,
        frame: ExerciseFrame,
        engine: Engine,
        tables: Library,
        chance: random.Random,
    ) -> None:
        super().__init__(tables, chance, card.holds)
        self._card, self._frame, self._engine = card, frame, engine
        self._engines_lead = HOPELESS_CENTIPAWNS
        self.begin(position_of(card, chance))
        tables.open_for(self._board)
        goal = "hold the draw" if card.holds else "win"
        self.say(f"{side_name(self.side)} to move and {goal}.", STRONG)
        self.say(card.idea)

    @property
    def footer(self) -> str:
        return FINISHED if self.is_over else f"help  hint  undo  next  quit{POINTING}"

    def panel(self, look: Look, width: int, height: int) -> list[Text]:
        rows = self._frame.heading(self._card.name, height)
        rows += [Text("Hold the draw" if self._holds else "Win"), Text()]
        return rows + played_rows(self._board, height - len(rows) - 1)

    def handle_enter(self) -> None:
        if self.is_over:
            finish(self)

    def on_slip(self) -> None:
        self._frame.grade(self._card, False)

    def undo(self) -> None:
        super().undo()
        self.on_slip()

    def choosing(self, then: Callable[[chess.Move], object], pause: float = 0) -> Thinking:
        if self.value() != UNKNOWN:
            return super().choosing(then, pause)

        def take(result: Result) -> None:
            assert result.move
            if self._board.turn != self._player:
                self._engines_lead = rescaled(result.score, scale_of(self._engine)).centipawns
            then(result.move)

        return analysing(self._engine, self._board, self.limits, take)

    def conclude(self) -> None:
        if (result := self._result()) is None:
            return
        self.is_over, is_solved = True, result >= (0 if self._holds else 1)
        ending = ending_by_rules(self._board)
        how = ending.reason if ending else f"That is {('a draw', 'won', 'lost')[result]}"
        if is_solved:
            self.say(f"{how}. Well done! Press Enter for the next.", GOOD)
        else:
            self.complain(f"{how}. Type undo to look for the mistake, or press Enter.")
        self._frame.grade(self._card, is_solved)

    def _result(self) -> int | None:
        """1, 0 or -1 for the player, once there is nothing left to show."""
        board, value = self._board, self.value()
        if ending := ending_by_rules(board):
            return 0 if ending.winner is None else 1 if ending.winner == self._player else -1
        has_lasted = self._holds and len(board.move_stack) >= 2 * MOVES_TO_HOLD
        if value == UNKNOWN:
            is_held = has_lasted and self._engines_lead < HOPELESS_CENTIPAWNS
            return 0 if is_held else result_by_material(board, self._player)
        result = (value > DRAW) - (value < DRAW)
        result = result if board.turn == self._player else -result
        has_failed = result < (0 if self._holds else 1)
        return result if has_failed or has_lasted or not board.pawns else None

    commands: ClassVar = {
        "hint": Command(EndingSession.hint, "show the best move", waits=True),
        "undo": Command(undo, "take back your move", waits=True),
        "next": NEXT,
        **COMMON_COMMANDS,
    }
