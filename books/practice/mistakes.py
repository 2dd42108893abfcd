"""The player's own mistakes, from analysis that is stored already. Nothing is searched here."""

import contextlib
import functools
import itertools
import sqlite3
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import chess

from plywise.books.library.analyses import analysed_games, stored_review
from plywise.books.library.filters import GameFilter
from plywise.books.library.games import StoredGame
from plywise.books.library.store import GameLibrary
from plywise.books.practice.cards import MistakeCard
from plywise.books.profile import Profile
from plywise.engine.analysis.judging import Judgement, rescaled, winning_chances
from plywise.engine.analysis.puzzles.answers import moves_to_ask
from plywise.engine.analysis.puzzles.log import fields_of_puzzle, puzzle_from
from plywise.engine.analysis.puzzles.puzzle import Puzzle
from plywise.engine.analysis.review import ReviewedMove
from plywise.engine.analysis.stored.saved_analysis import saved_analysis
from plywise.engine.errors import FileError
from plywise.engine.files.pgn import PgnGame, read_games
from plywise.engine.rules import side_name

LEAST_CHANCES = 20  # a game that was lost already teaches little
NOBODY = {"?", "", "White", "Black"}
PREFIX = "practice:"

Tell = Callable[[str], object]
Source = tuple[str, str, Callable[[], Iterable[MistakeCard]]]  # its name, its mark and its cards


def fields_of_mistake(card: MistakeCard) -> dict[str, Any]:
    return {"puzzle": fields_of_puzzle(card.puzzle), "played": card.played.uci()}


def mistake_from(fields: dict[str, Any]) -> MistakeCard:
    puzzle = puzzle_from(fields["puzzle"], None)
    return MistakeCard(puzzle, puzzle.board.parse_uci(fields["played"]))


def new_mistakes(
    library: GameLibrary,
    profile: Profile,
    reviews: Sequence[Path],
    tried: Container[str],
    tell: Tell,
) -> Iterator[MistakeCard]:
    """The latest first, from reviews and the library in turn.

    A game with nothing left to give is marked, so that years of them don't slow the start.
    """
    marks, met = dict(library.database.execute("SELECT name, mark FROM sources")), set()
    pairs = itertools.zip_longest(_reviews(reviews, profile, tell), _games(library, profile))
    for name, mark, read in filter(None, itertools.chain.from_iterable(pairs)):
        if marks.get(PREFIX + name) == mark:
            continue
        if not (cards := [card for card in read() if card.key not in tried]):
            with contextlib.suppress(sqlite3.OperationalError):
                library.set_mark(PREFIX + name, mark)
        for card in cards:
            if card.key not in met:
                met.add(card.key)
                yield card


def _games(library: GameLibrary, profile: Profile) -> Iterator[Source]:
    if not (nodes := analysed_games(library)):
        return
    names = library.names_of(profile)
    for game in list(library.games(GameFilter(names=names, ids=tuple(nodes)))):
        colors = [color for color in chess.COLORS if game.player(color) in names]
        read = functools.partial(_in_game, library, game, colors)
        yield str(game.id), f"{nodes[game.id]} {colors}", read


def _in_game(
    library: GameLibrary, game: StoredGame, colors: list[chess.Color]
) -> Iterator[MistakeCard]:
    review = stored_review(library, game)
    for before, move in itertools.pairwise([None, *(review.moves if review else ())]):
        if move and move.color in colors and _is_worth_asking(move):
            board = (before or move).board.copy()
            if before:
                board.push(before.move)
            yield _card(f"{game.white} - {game.black}", board, move)


def _reviews(paths: Sequence[Path], profile: Profile, tell: Tell) -> Iterator[Source]:
    for path in paths:
        status = path.stat()
        mark = ascii([status.st_size, status.st_mtime_ns, profile.names])
        yield ascii(path.name), mark, functools.partial(_in_review, path, profile, tell)


def _in_review(path: Path, profile: Profile, tell: Tell) -> Iterator[MistakeCard]:
    """Both sides' mistakes, unless it is known who played."""
    try:
        record = next(read_games(path))
        if not isinstance(record, PgnGame):
            raise FileError(str(record))
    except FileError as error:
        tell(f"Passed over a saved review: {error}")
        return
    game, side = record.game, profile.side_in(record.game.headers)
    players = [game.headers[side_name(color)] for color in chess.COLORS]
    is_unnamed = NOBODY.issuperset(players)
    if (side is None and profile.names and not is_unnamed) or not (saved := saved_analysis(game)):
        return
    board = game.board()
    for played in game.mainline_moves():
        before, best = board.copy(stack=1), saved.line_at(board)
        board.push(played)
        if best and (reply := saved.line_at(board)) and side in (None, before.turn):
            move = ReviewedMove(
                board=before, move=played, best=best, reply=reply, scale=saved.scale
            )
            if _is_worth_asking(move):
                yield _card("Your review" if is_unnamed else " - ".join(players), before, move)


def _is_worth_asking(move: ReviewedMove) -> bool:
    is_serious = move.judgement in (Judgement.MISTAKE, Judgement.BLUNDER)
    return is_serious and winning_chances(rescaled(move.best.score, move.scale)) >= LEAST_CHANCES


def _card(name: str, board: chess.Board, move: ReviewedMove) -> MistakeCard:
    board = board if all(board.move_stack) else board.copy(stack=False)  # no null move is stored
    return MistakeCard(Puzzle(name=name, board=board, solution=moves_to_ask(move.best)), move.move)
