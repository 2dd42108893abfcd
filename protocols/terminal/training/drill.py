"""Winning an ending, or holding it, against the tables."""

import abc
import random
from collections.abc import Callable
from typing import ClassVar

import chess
from rich.text import Text

from plywise.engine.endgame.dtm.drills import drawn_position, hardest_move, won_position
from plywise.engine.endgame.dtm.endings import Endgame
from plywise.engine.endgame.dtm.library import Library
from plywise.engine.endgame.dtm.values import DRAW, UNKNOWN, Value, moves_to_mate
from plywise.engine.errors import PlywiseError
from plywise.engine.rules import ending_by_rules, side_name
from plywise.protocols.terminal.chess_session import COMMON_COMMANDS, ChessSession
from plywise.protocols.terminal.drawing.board import FAINT, SMALL, Look, board_size
from plywise.protocols.terminal.drawing.parts import played_rows
from plywise.protocols.terminal.session import GOOD, STRONG, Command
from plywise.protocols.terminal.thinking import Thinking
from plywise.protocols.terminal.wording import counted, ending_in_words, move_in_words

REPLY_SECONDS = 0.5
MOVES_TO_HOLD = 15


class EndingSession(ChessSession):
    """Where the tables know that a move throws the result away, it is named and taken back."""

    def __init__(self, library: Library, chance: random.Random, holds: bool) -> None:
        super().__init__()
        self._library, self._chance, self._holds = library, chance, holds
        self._player, self.is_over = chess.WHITE, False

    @abc.abstractmethod
    def conclude(self) -> None:
        """After each move: if that settles it, say how and set `is_over`."""

    def on_slip(self) -> None:
        """A hint, or a move that was refused."""

    def begin(self, board: chess.Board) -> None:
        self._board, self.is_over = board, False
        self.side = self._player = board.turn

    @property
    def prompt(self) -> str:
        return "Next > " if self.is_over else "Your move > "

    def why_no_move(self) -> str | None:
        if self.is_over:
            return "That one is over. Press Enter for another, or type undo."
        return None if self._board.turn == self._player else "Wait for the reply."

    def make(self, move: chess.Move) -> None:
        board = self._board
        san, best, value = board.san(move), self.value(), self.value(move)
        least = DRAW if self._holds else DRAW + 1
        if value != UNKNOWN and value < least <= best:
            self.on_slip()
            result = "draw" if self._holds else "win"
            raise PlywiseError(
                f"{san} throws the {result} away: {self._fate(move, value)}. Try again."
            )
        if min(best, value) > DRAW and (slower := moves_to_mate(value) - moves_to_mate(best)):
            self.say(f"{san} still wins, but {counted(slower, 'move')} later than the best.")
        board.push(move)
        self.conclude()
        if not self.is_over:
            self.thinking = self.choosing(self._reply, REPLY_SECONDS if self.is_live else 0)

    def choosing(self, then: Callable[[chess.Move], object], pause: float = 0) -> Thinking:
        """A move for the side whose turn it is."""
        move = hardest_move(self._library, self._board, self._chance)
        return Thinking(lambda _: move, lambda: None, then, pause)

    def value(self, move: chess.Move | None = None) -> Value:
        library, board = self._library, self._board
        return library.value_of_move(board, move) if move else library.value_of(board)

    def hint(self) -> None:
        def suggest(move: chess.Move) -> None:
            self.marks = {move.from_square, move.to_square}
            self.say(f"Hint: {move_in_words(self._board, move)}.")

        self.require_turn()
        self.on_slip()
        self.thinking = self.choosing(suggest)

    def undo(self) -> None:
        if not self._board.move_stack:
            raise PlywiseError("There is no move of yours to take back.")
        for _ in range(2 if self._board.turn == self._player else 1):
            self._board.pop()
        self.is_over = False

    def _reply(self, move: chess.Move) -> None:
        self.say(f"{side_name(self._board.turn)} plays {move_in_words(self._board, move)}.")
        self._board.push(move)
        self.conclude()

    def _fate(self, move: chess.Move, value: Value) -> str:
        after = self._board.copy()
        after.push(move)
        if ending := ending_by_rules(after):
            return f"it is a {ending.reason.lower()}"
        reply = max(
            list(after.legal_moves),
            key=lambda each: (self._library.value_of_move(after, each), after.is_capture(each)),
        )
        fate = "it is a draw" if value == DRAW else f"{side_name(after.turn)} wins"
        return f"after {after.san(reply)} {fate}"


class DrillSession(EndingSession):
    """Random positions of one ending, in which the player has the second side if it `holds`."""

    def __init__(
        self, ending: Endgame, library: Library, chance: random.Random, holds: bool = False
    ) -> None:
        super().__init__(library, chance, holds)
        self._ending = ending
        self.new()

    @property
    def footer(self) -> str:
        return "help  hint  undo  new  quit      Type a move, click it, or press Space"

    def panel(self, look: Look, width: int, height: int) -> list[Text]:
        space = [Text()] * (height > board_size(SMALL)[1])
        goal = f"Hold for {MOVES_TO_HOLD} moves" if self._holds else f"Par: mate in {self._par}"
        rows = [*space, Text(self._ending.name, STRONG), Text(goal, FAINT)]
        if not self.is_over and not self._holds:
            rows.append(Text(f"From here: mate in {abs(moves_to_mate(self.value()))}"))
        rows += space
        return rows + played_rows(self._board, height - len(rows) - 1)

    def handle_enter(self) -> None:
        if self.is_over:
            self.new()

    def new(self) -> None:
        choose = drawn_position if self._holds else won_position
        self.begin(choose(self._ending, self._library, self._chance))
        self._par = moves_to_mate(self.value())
        if self._holds:
            self.say("Black to move and hold the draw.", STRONG)
        else:
            self.say(f"White to move and win. The best play mates in {self._par}.", STRONG)

    def conclude(self) -> None:
        ending, moves = ending_by_rules(self._board), (len(self._board.move_stack) + 1) // 2
        self.is_over = bool(ending) or (self._holds and moves >= MOVES_TO_HOLD)
        if self.is_over and self._holds:
            how = f"{ending.reason}. You held it." if ending else f"You held for {moves} moves."
            self.say(f"{how} Press Enter for another.", GOOD)
        elif ending and ending.winner:
            verdict = "Perfect!" if moves == self._par else f"The best play takes {self._par}."
            self.say(f"Checkmate in {moves}. {verdict} Press Enter for another.", GOOD)
        elif ending:
            self.complain(f"{ending_in_words(ending, chess.WHITE)} The win has slipped away.")

    commands: ClassVar = {
        "hint": Command(EndingSession.hint, "show the best move", waits=True),
        "undo": Command(EndingSession.undo, "take back your move", waits=True),
        "new": Command(new, "another position", waits=True),
        **COMMON_COMMANDS,
    }
