"""The review board. The game is judged in the background, and the engine follows the board."""

import dataclasses
import threading
from pathlib import Path

import chess
import chess.pgn
from rich.text import Text

from plywise.books import Book
from plywise.engine import Engine, Limits, Result
from plywise.engine.analysis.analyst import for_white
from plywise.engine.analysis.judging import rescaled, winning_chances
from plywise.engine.analysis.review import Review
from plywise.engine.analysis.reviewing import moves_backwards, review_of, scale_of
from plywise.engine.analysis.stored.saved_analysis import SavedAnalysis, saved_analysis
from plywise.engine.errors import FileError, PositionError
from plywise.engine.files.records import is_a_fen
from plywise.engine.rules import check_playable
from plywise.engine.settings import Settings
from plywise.engine.storage.atomic import write_atomically
from plywise.engine.storage.folders import data_folder
from plywise.protocols.terminal.chess_session import ChessSession
from plywise.protocols.terminal.drawing.board import Look
from plywise.protocols.terminal.loading import Exports, is_a_game, load_game
from plywise.protocols.terminal.play.saved_games import new_path_in
from plywise.protocols.terminal.review.game_tree import GameTree
from plywise.protocols.terminal.review.panel import LINES, review_panel, verdict_rows
from plywise.protocols.terminal.review.summary import summary_rows
from plywise.protocols.terminal.review.tables import TableResults
from plywise.protocols.terminal.thinking import OnUpdate, Thinking, analysing
from plywise.protocols.terminal.typed_moves import read_moves
from plywise.protocols.terminal.wording import book_in_words

EACH_MOVE = Limits(nodes=100_000)
LIVE = Limits(seconds=30)  # then the lines stand, and the processor rests
USUAL_WIDTH = 80
WELCOME = "Step through the game, go to a mistake with Down, or make a move to try it."


def reviews_folder() -> Path:
    return data_folder() / "reviews"


class ReviewState(ChessSession):
    """`player` is whose mistakes matter, if that is known.

    With no `limits`, the analysis that is saved with a game is used instead of a search.
    """

    panel_width = 33

    def __init__(
        self,
        game: chess.pgn.Game,
        settings: Settings,
        limits: Limits | None = None,
        player: chess.Color | None = None,
    ) -> None:
        super().__init__()
        self.limits, self.player, self.shows_lines = limits or EACH_MOVE, player, True
        self._takes_saved = limits is None
        self.engine = Engine(**dataclasses.asdict(dataclasses.replace(settings, lines=1)))
        self._live_engine = Engine(**dataclasses.asdict(dataclasses.replace(settings, lines=LINES)))
        self._book, self._tables = Book(settings.book_file), TableResults(settings, self.complain)
        self._live: Thinking | None = None
        self._followed: tuple[chess.pgn.GameNode, bool] | None = None
        self._lookup = ""
        self.begin(game)
        self.side = player != chess.BLACK

    def begin(self, game: chess.pgn.Game) -> None:
        self.tree, self.exports = GameTree(game), Exports()
        self._path: Path | None = None
        self.side = self.tree.start.turn if self.tree.is_open_ended else chess.WHITE
        self.judge(saved_analysis(game) if self._takes_saved else None)

    def judge(self, saved: SavedAnalysis | None = None) -> None:
        if self.thinking:
            self.thinking.end()
        tree, stop = self.tree, threading.Event()
        nodes, end = tree.main_line[1:], tree.main_line[-1].board()
        analyst = saved.analyst(self.engine, scale_of(self.engine)) if saved else self.engine
        if saved:
            self.say("The scores are the file's own. Type review to search instead.")

        def work(on_update: OnUpdate) -> Review | None:
            moves = moves_backwards(end, analyst, self.limits, saved.scale if saved else None)
            for count, (node, move) in enumerate(zip(reversed(nodes), moves, strict=True), 1):
                if stop.is_set():
                    return None
                tree.judged[node] = move
                on_update(f"Reviewing the game: {count / len(nodes):.0%}. You can step through it.")
            review = review_of([tree.judged[node] for node in nodes], tree.game)
            tree.judged.update(zip(nodes, review.moves, strict=True))
            return review

        def cut_short() -> None:
            stop.set()
            self.engine.stop()

        self.thinking = Thinking(work, cut_short, self._on_judged) if nodes else None

    @property
    def board(self) -> chess.Board:
        return self.tree.board

    @property
    def prompt(self) -> str:
        return "Variation > " if self.tree.variation else "Review > "

    @property
    def footer(self) -> str:
        if self.tree.variation:
            return "Left, Right: step   Esc: back to the game   delete  save  help  quit"
        return "Left, Right: step   Up, Down: mistakes   retry  better  why  save  help  quit"

    def panel(self, look: Look, width: int, height: int) -> list[Text]:
        return review_panel(
            self.tree, self.side, self._live_result, self._lookup, look, width, height
        )

    def notes(self) -> list[Text]:
        is_at_start = self.is_live and self.tree.names and not self.tree.node.parent
        return verdict_rows(self.tree) or ([Text(WELCOME)] if is_at_start else [])

    def whites_share(self) -> float | None:
        if move := self.tree.judged.get(self.tree.node):
            return move.whites_chances(move.after) / 100
        if not self._live_result:
            return 0.5
        score = for_white(self._live_result.score, self.board.turn)
        return winning_chances(rescaled(score, scale_of(self.engine))) / 100

    def changing_state(self) -> object:
        return super().changing_state(), self._live_result, self.view()

    def view(self) -> object:
        return self.tree.node, self.side, self.shows_lines, bool(self.tree.review)

    def must_wait(self, line: str) -> bool:
        return bool(self.command_in(line)) and super().must_wait(line)

    def why_no_move(self) -> str | None:
        try:
            check_playable(self.board)
        except PositionError as error:
            return f"No move can be made here: {error}."
        return None

    def make(self, move: chess.Move) -> None:
        if self.tree.branch(self.tree.node, [move]):
            self.tree.has_new_moves = True

    def handle_enter(self) -> None:
        self.tree.step(1)

    def handle_other(self, text: str) -> None:
        """Several moves are played from here, and a FEN or a whole game is loaded."""
        is_start = self.tree.is_open_ended and not self.tree.names
        if is_a_fen(text) or (is_a_game(text) and (is_start or self.board.ply())):
            self.load(text)
        elif not self.why_no_move() and (moves := read_moves(self.board, text)):
            for move in moves:
                self.make(move)
        elif is_a_game(text):
            self.load(text)
        else:
            super().handle_other(text)

    def load(self, argument: str) -> None:
        game = load_game(argument, self.complain)
        self.on_exit()
        self.player = None
        self.begin(game)

    def save(self) -> None:
        self._path = self._path or new_path_in(reviews_folder())
        write_atomically(self._path, self.tree.pgn())
        self.tree.has_new_moves = False
        self.say(f"Saved in {self._path}")

    def on_exit(self) -> None:
        try:
            if self.tree.has_new_moves:
                self.save()
        except FileError as error:
            self.complain(f"Your variations are not saved: {error}")

    def advance(self) -> None:
        super().advance()
        if self.is_live:
            self._follow(LIVE)

    def settle(self) -> None:
        self._follow(self.limits)
        while self._live and not self._live.is_done():
            self._live.wait()

    def stop_analysis(self) -> None:
        """End the live search until the board is next shown."""
        if self._live:
            self._live.end()
        self._live = self._followed = None

    def close(self) -> None:
        self.stop_analysis()
        super().close()

    @property
    def _live_result(self) -> Result | None:
        is_current = self._followed == (self.tree.node, True)
        return self._live.latest if self._live and is_current else None

    def _follow(self, limits: Limits) -> None:
        if self._followed == (wanted := (self.tree.node, self.shows_lines)):
            return
        self.stop_analysis()
        self._followed, self._lookup, board = wanted, "", self.board
        if self.shows_lines and not self.why_no_move():
            book = book_in_words(board, self._book.moves(board))
            self._lookup = f"Book: {book}" if book else self._tables.result_of(board)
            self._live = analysing(self._live_engine, board, limits)

    def _on_judged(self, review: Review | None) -> None:
        tree = self.tree
        if not review or any(node not in tree.judged for node in tree.main_line[1:]):
            self.say("Not every move is judged. Type review to do them all.")
            return
        tree.review = review if len(review.moves) == len(tree.names) else None
        if tree.review and not self.is_live:
            for row in summary_rows(tree.review, USUAL_WIDTH, True):
                self.say(row.plain)
