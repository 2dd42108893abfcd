"""Winning an ending against the tables' defence."""

import random
from typing import ClassVar

import chess
from rich.text import Text

from plywise.engine.endgame.dtm.endings import Endgame
from plywise.engine.endgame.dtm.library import Library
from plywise.engine.endgame.dtm.values import DRAW, Value, moves_to_mate
from plywise.engine.errors import PlywiseError
from plywise.engine.rules import ending_by_rules
from plywise.protocols.terminal.chess_session import COMMON_COMMANDS, ChessSession
from plywise.protocols.terminal.drawing.board import FAINT, SMALL, Look, board_size
from plywise.protocols.terminal.drawing.parts import move_rows
from plywise.protocols.terminal.session import GOOD, STRONG, Command
from plywise.protocols.terminal.thinking import Thinking
from plywise.protocols.terminal.wording import counted, ending_in_words, move_in_words

REPLY_SECONDS = 0.5
LONGEST_MATE = 40  # moves, which leaves room for slips under the fifty-move rule
CANDIDATES, MOST_PLACINGS = 8, 50_000


def won_position(ending: Endgame, library: Library, chance: random.Random) -> chess.Board:
    """The longest win of a few, for White, who is to move with the men that are named first."""
    ours, theirs = ending.name.split("v")
    men, wins = [chess.Piece.from_symbol(each) for each in ours + theirs.lower()], []
    for _ in range(MOST_PLACINGS):
        board = chess.Board(None)
        board.set_piece_map(dict(zip(chance.sample(chess.SQUARES, len(men)), men, strict=True)))
        if board.is_valid() and 0 < moves_to_mate(library.value_of(board)) <= LONGEST_MATE:
            wins.append(board)
        if len(wins) == CANDIDATES:
            break
    if not wins:
        raise PlywiseError(f"{ending.name} has no win to practise")
    return min(wins, key=library.value_of)


class DrillSession(ChessSession):
    def __init__(self, ending: Endgame, library: Library, chance: random.Random) -> None:
        super().__init__()
        self._ending, self._library, self._chance = ending, library, chance
        self.new()

    @property
    def prompt(self) -> str:
        return "Next > " if ending_by_rules(self._board) else "Your move > "

    @property
    def footer(self) -> str:
        return "help  hint  undo  new  quit      Type a move, click it, or press Space"

    def panel(self, look: Look, width: int, height: int) -> list[Text]:
        space, replay = [Text()] * (height > board_size(SMALL)[1]), self._board.root()
        names = [Text(replay.san_and_push(move)) for move in self._board.move_stack]
        rows = [*space, Text(self._ending.name, STRONG), Text(f"Par: mate in {self._par}", FAINT)]
        if not ending_by_rules(self._board):
            rows.append(Text(f"From here: mate in {abs(moves_to_mate(self._value()))}"))
        rows += space
        return rows + move_rows(names, 0, len(names), height - len(rows) - 1)

    def why_no_move(self) -> str | None:
        if ending_by_rules(self._board):
            return "That one is over. Press Enter for another, or type undo."
        return None if self._board.turn == chess.WHITE else "Wait for the reply."

    def handle_enter(self) -> None:
        if ending_by_rules(self._board):
            self.new()

    def make(self, move: chess.Move) -> None:
        board = self._board
        san, best, value = board.san(move), self._value(), self._value(move)
        if value <= DRAW:
            raise PlywiseError(f"{san} throws the win away: {self._fate(move, value)}. Try again.")
        if slower := moves_to_mate(value) - moves_to_mate(best):
            self.say(f"{san} still wins, but {counted(slower, 'move')} later than the best.")
        board.push(move)
        if not self._has_ended():
            reply, pause = self._best_move(), REPLY_SECONDS if self.is_live else 0
            self.thinking = Thinking(lambda _: reply, lambda: None, self._reply, pause)

    def new(self) -> None:
        self._board = won_position(self._ending, self._library, self._chance)
        self._par = moves_to_mate(self._value())
        self.say(f"White to move and win. The best play mates in {self._par}.", STRONG)

    def hint(self) -> None:
        self.require_turn()
        move = self._best_move()
        self.marks = {move.from_square, move.to_square}
        self.say(f"Hint: {move_in_words(self._board, move)}.")

    def undo(self) -> None:
        if not self._board.move_stack:
            raise PlywiseError("There is no move of yours to take back.")
        for _ in range(2 if self._board.turn == chess.WHITE else 1):
            self._board.pop()

    def _reply(self, move: chess.Move) -> None:
        self.say(f"Black plays {move_in_words(self._board, move)}.")
        self._board.push(move)
        self._has_ended()

    def _has_ended(self) -> bool:
        """And says how."""
        if not (ending := ending_by_rules(self._board)):
            return False
        if ending.winner:
            moves = self._board.fullmove_number
            verdict = "Perfect!" if moves == self._par else f"The best play takes {self._par}."
            self.say(f"Checkmate in {moves}. {verdict} Press Enter for another.", GOOD)
        else:
            self.complain(f"{ending_in_words(ending, chess.WHITE)} The win has slipped away.")
        return True

    def _fate(self, move: chess.Move, value: Value) -> str:
        after = self._board.copy()
        after.push(move)
        if ending := ending_by_rules(after):
            return f"it is a {ending.reason.lower()}"
        reply = max(list(after.legal_moves), key=lambda each: self._worth(after, each))
        return f"after {after.san(reply)} {'it is a draw' if value == DRAW else 'Black wins'}"

    def _best_move(self) -> chess.Move:
        moves = list(self._board.legal_moves)
        self._chance.shuffle(moves)
        return max(moves, key=lambda move: self._worth(self._board, move))

    def _worth(self, board: chess.Board, move: chess.Move) -> tuple[Value, bool]:
        return self._library.value_of_move(board, move), board.is_capture(move)

    def _value(self, move: chess.Move | None = None) -> Value:
        library, board = self._library, self._board
        return library.value_of_move(board, move) if move else library.value_of(board)

    commands: ClassVar = {
        "hint": Command(hint, "show the quickest way", waits=True),
        "undo": Command(undo, "take back your move", waits=True),
        "new": Command(new, "another position", waits=True),
        **COMMON_COMMANDS,
    }
