"""Walking the opening tree of a file of games."""

import functools
from collections.abc import Mapping
from typing import ClassVar

import chess
from rich.text import Text

from plywise.books.explorer import ExploredTree, PlayedMove
from plywise.books.opening_names import name_of_position, opening_name
from plywise.engine.errors import PlywiseError
from plywise.engine.files.text import one_line
from plywise.engine.rules import side_name
from plywise.protocols.terminal.chess_session import COMMON_COMMANDS, ChessSession
from plywise.protocols.terminal.drawing.board import FAINT, SMALL, Look, board_size
from plywise.protocols.terminal.drawing.parts import clickable
from plywise.protocols.terminal.session import STRONG, Command
from plywise.protocols.terminal.typed_moves import read_moves
from plywise.protocols.terminal.wording import counted

TABLE_WIDTH, LEAST_BAR = 33, 10
BARS = ("color(252)", "color(244)", "color(238)")  # White's wins, draws, Black's wins


class ExplorerSession(ChessSession):
    """`trees` has one tree under None, or else `player`'s for each colour."""

    keys: ClassVar = {
        "right": "next",
        "left": "back",
        "down": "down",
        "up": "up",
        "home": "start",
        "wheel down": "down",
        "wheel up": "up",
    }
    key_help = "Up and Down choose a move, Right or a click plays it, and Left takes it back."
    panel_width, shows_a_list = TABLE_WIDTH, True

    def __init__(
        self,
        trees: Mapping[chess.Color | None, ExploredTree],
        board: chess.Board,
        player: str,
        color: chess.Color | None,
    ) -> None:
        super().__init__()
        self._trees, self._board, self._player = trees, board, one_line(player)
        self._color, self._at = color, 0
        self.side = color != chess.BLACK
        self._look_up()

    @property
    def prompt(self) -> str:
        return "Explore > "

    @property
    def footer(self) -> str:
        sides = "white  black  " if self._player else ""
        return f"Up, Down: choose   Right: play   Left: back   {sides}help  quit"

    def panel(self, look: Look, width: int, height: int) -> list[Text]:
        who = "All" if self._color is None else f"{self._player} as {side_name(self._color)}:"
        games = sum(each.games for each in self._moves) or self._too_deep
        title = f"{who} {counted(games, 'game')}" if self._player else counted(games, "game")
        rows = [*[Text()] * (height > board_size(SMALL)[1]), Text(title, STRONG)]
        if not self._moves:
            return [*rows, *(Text(line, FAINT) for line in self._why_no_moves())]
        rating = "Opp." if self._player else "Elo"
        rows.append(Text(f"{'Move':7}{'Games':>7}   W%  D%  B% {rating:>5}", FAINT))
        room = height - len(rows) - 1
        first = self._at - self._at % room
        for at, played in enumerate(self._moves[first : first + room], first):
            rows.append(self._row(played, at == self._at and self.is_live, look, width))
        if (rest := len(self._moves) - first - room) > 0:
            rows.append(Text(f"{rest} more: type list", FAINT))
        return rows

    def notes(self) -> list[Text]:
        board, rows = self._board, []
        if name := opening_name(board):
            rows.append(Text(str(name), "italic"))
        if board.move_stack:
            rows.append(Text(board.root().variation_san(board.move_stack)))
        if self.is_live and self._moves:
            after = board.copy(stack=False)
            san = after.san_and_push(self._moves[self._at].move)
            rows += [Text(f"{san}: {name}", FAINT)] if (name := name_of_position(after)) else []
        return rows

    def view(self) -> object:
        return super().view(), self._color

    def make(self, move: chess.Move) -> None:
        self._board.push(move)
        self._look_up()

    def handle_other(self, text: str) -> None:
        if not (moves := read_moves(self._board, text)):
            super().handle_other(text)
        for move in moves:
            self.make(move)

    def handle_enter(self) -> None:
        if self._moves:
            self.make(self._moves[self._at].move)

    def back(self) -> None:
        if self._board.move_stack:
            self._look_up(self._board.pop())

    def start(self) -> None:
        self._board = self._board.root()
        self._look_up()

    def choose(self, rows: int) -> None:
        self._at = min(max(self._at + rows, 0), max(len(self._moves) - 1, 0))

    def list_all(self) -> None:
        for played in self._moves:
            self.say(self._row(played, False, Look(False, True), TABLE_WIDTH).plain)

    def play_as(self, color: chess.Color) -> None:
        if color not in self._trees:
            raise PlywiseError("To explore one player's games, start again with --player NAME.")
        self._color = self.side = color
        self._look_up()

    def _why_no_moves(self) -> list[str]:
        tree = self._trees[self._color]
        if self._too_deep or (tree.is_cut and self._board.ply() > tree.plies):
            return [f"Counting ends at ply {tree.plies}.", "Raise --depth to see further."]
        if tree.is_cut:  # one may come here later, by a longer way
            return [
                "No game goes on from here",
                f"in its first {counted(tree.plies, 'half-move')}.",
            ]
        return ["No game goes on from here."]

    def _look_up(self, chosen: chess.Move | None = None) -> None:
        self._moves = self._trees[self._color].moves(self._board)
        self._too_deep = self._trees[self._color].games_past_the_depth(self._board)
        self._at = next((n for n, each in enumerate(self._moves) if each.move == chosen), 0)

    def _row(self, played: PlayedMove, is_chosen: bool, look: Look, width: int) -> Text:
        counts = (played.white_wins, played.draws, played.black_wins)
        shares = [count / max(sum(counts), 1) for count in counts]
        san, percents = self._board.san(played.move), "".join(f"{100 * s:4.0f}" for s in shares)
        figures = f"{san:7}{played.games:7,} {percents} {played.rating or '-':>5}"
        row = Text(figures, "reverse" if is_chosen else "")
        if not look.letters and (cells := width - TABLE_WIDTH - 1) >= LEAST_BAR:
            edges = [round(cells * sum(shares[:n])) for n in range(len(shares) + 1)]
            parts = zip(edges, edges[1:], BARS, strict=False)
            bar = (("▆" * (end - start), style) for start, end, style in parts)
            row = Text.assemble(row, " ", *bar)
        return clickable(row, san)

    commands: ClassVar = {
        "next": Command(handle_enter, "play the chosen move"),
        "back": Command(back, "take a move back"),
        "start": Command(start, "take them all back"),
        "down": Command(functools.partial(choose, rows=1), "choose a rarer move"),
        "up": Command(functools.partial(choose, rows=-1), "choose a commoner move"),
        "list": Command(list_all, "every move played here"),
        "white": Command(
            functools.partial(play_as, color=chess.WHITE), "the player's games as White"
        ),
        "black": Command(
            functools.partial(play_as, color=chess.BLACK), "the player's games as Black"
        ),
        **COMMON_COMMANDS,
    }
