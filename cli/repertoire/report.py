"""What `repertoire check` found, in words and as JSON."""

from collections.abc import Sequence
from typing import Any

import chess
from rich.cells import set_cell_size

from plywise.books.checking import MoveLoss
from plywise.books.repertoire.departures import CheckedGame, Departure, Gap, gaps_in
from plywise.books.repertoire.graph import RepertoireMove, line_text
from plywise.cli.repertoire.shared import say_wrapped
from plywise.cli.support.printing import say
from plywise.engine.analysis.judging import DECISIVE_CENTIPAWNS
from plywise.engine.files.text import one_line
from plywise.protocols.terminal.wording import counted

MOST_GAMES, MOST_GAPS = 8, 5
NAME_WIDTH = 18


def say_games(games: Sequence[CheckedGame], lists_all: bool) -> None:
    if not games:
        say("There is no game to check.")
        return
    shown = games if lists_all else games[:MOST_GAMES]
    width = max(len(str(game.number)) for game in shown)
    for game in shown:
        color = game.repertoire.color
        opponent = set_cell_size(one_line(game.black if color else game.white), NAME_WIDTH)
        say(f"{game.number:>{width}}  {'W' if color else 'B'} v {opponent}  {_how(game.departure)}")
    if len(shown) < len(games):
        say(f"These are the latest of {len(games):,}; --all lists them all.")
    left = [game.departure for game in games if game.departure and game.departure.expected]
    own = sum(each.is_own for each in left)
    say_wrapped(
        f"Of {counted(len(games), 'game')}, you left the repertoire in {own:,} and your opponent "
        f"in {len(left) - own:,}; {len(games) - len(left):,} followed it to the end.",
        0,
    )


def say_gaps(games: Sequence[CheckedGame], lists_all: bool) -> None:
    for title, forgotten in (("Gaps that you meet most", False), ("Moves that you forgot", True)):
        gaps = gaps_in(games, forgotten=forgotten)
        if gaps:
            say("", f"{title} (games, your score):")
        for gap in gaps if lists_all else gaps[:MOST_GAPS]:
            score = "-" if gap.score is None else f"{gap.score:.0%}"
            expected = _names(gap.repertoire.moves_at(gap.position))
            instead = f", not {' or '.join(expected)}" if forgotten else ""
            say_wrapped(f"{gap.games:>5} {score:>4}  {_line_of(gap)}{instead}", 12)


def say_doubts(doubts: Sequence[MoveLoss], max_loss: int) -> None:
    if not doubts:
        say("", f"The engine finds no move of yours that loses more than {max_loss / 100:.2f}.")
        return
    say("", "Moves that the engine doubts (pawns lost):")
    for doubt in doubts:
        loss = f"{doubt.loss / 100:.2f}" if doubt.loss < DECISIVE_CENTIPAWNS else "10+"
        better = f"; it prefers {doubt.board.san(doubt.best)}" if doubt.best else ""
        say_wrapped(f"{loss:>10}  {line_text(doubt.board, doubt.move)}{better}", 12)


def as_json(games: Sequence[CheckedGame], doubts: Sequence[MoveLoss] | None) -> dict[str, Any]:
    return {
        "games": [_game_fields(game) for game in games],
        "gaps": [_gap_fields(gap) for gap in gaps_in(games)],
        "forgotten": [_gap_fields(gap) for gap in gaps_in(games, forgotten=True)],
        "doubts": None if doubts is None else [_doubt_fields(doubt) for doubt in doubts],
    }


def _how(left: Departure | None) -> str:
    if not left:
        return "stayed in it to the last move"
    if not left.expected:
        return f"the line ended before {left.name}"
    if left.is_own:
        return f"you left it with {left.name}, not {' or '.join(_names(left.expected))}"
    return f"your opponent left it with {left.name}"


def _names(moves: Sequence[RepertoireMove]) -> list[str]:
    return [chess.Board(each.fen).san(each.move) for each in moves]


def _line_of(gap: Gap) -> str:
    return line_text(gap.repertoire.board_at(gap.position), *filter(None, [gap.move]))


def _game_fields(game: CheckedGame) -> dict[str, Any]:
    left = game.departure
    return {
        "left_by": left and ("me" if left.is_own else "opponent"),
        "ply": left and left.ply,
        "move": left and chess.Board(left.position).san(left.move),
        "expected": _names(left.expected) if left else [],
        "game": game.number,
        "color": chess.COLOR_NAMES[game.repertoire.color],
        "white": game.white,
        "black": game.black,
        "date": game.date,
    }


def _gap_fields(gap: Gap) -> dict[str, Any]:
    color = chess.COLOR_NAMES[gap.repertoire.color]
    return {"color": color, "line": _line_of(gap), "games": gap.games, "score": gap.score}


def _doubt_fields(doubt: MoveLoss) -> dict[str, Any]:
    board = doubt.board
    return {
        "color": chess.COLOR_NAMES[board.turn],
        "line": line_text(board, doubt.move),
        "loss": min(doubt.loss, DECISIVE_CENTIPAWNS),
        "better": doubt.best and board.san(doubt.best),
    }
