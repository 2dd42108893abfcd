"""`plywise analyse FEN`: the best lines, live, and the evaluation's breakdown."""

import json
from typing import Any

import chess
import click
from rich.console import Console
from rich.live import Live
from rich.text import Text

from plywise.cli.analyse.files import json_opening, json_score
from plywise.cli.support.printing import say
from plywise.engine.analysis.analyst import Analyst, for_white
from plywise.engine.engine import Engine
from plywise.engine.limits import Limits
from plywise.engine.results import Evaluation, Line, Result

REFRESHES_PER_SECOND = 8


def analyse_position(
    board: chess.Board, analyst: Analyst, name: str, limits: Limits, as_json: bool
) -> None:
    if not as_json:
        side = chess.COLOR_NAMES[board.turn].capitalize()
        say(board.fen(), f"{side} to move. {name} scores in pawns from White's side.", "")
    result = _searched(board, analyst, limits, Console(quiet=as_json))
    evaluation = None
    if isinstance(analyst, Engine) and result.move:
        evaluation = _whites(analyst.evaluate(board), board.turn)
    if as_json:
        click.echo(json.dumps({**json_opening(name, limits), **_json(board, result, evaluation)}))
        return
    click.echo(_described(board, result))
    if result.move:
        click.echo(f"\nBest move: {board.san(result.move)}")
    if evaluation:
        click.echo(f"\nWithout searching: {evaluation.score}\nThe linear evaluation, by subject:")
        for subject, value in [
            *evaluation.terms.items(),
            ("Total", sum(evaluation.terms.values())),
        ]:
            click.echo(f"  {subject:20} {value / 100:+6.2f}")


def _searched(board: chess.Board, analyst: Analyst, limits: Limits, console: Console) -> Result:
    """Ctrl-C ends the search, and what it has found is the answer."""
    latest: Result | None = None
    live = Live(console=console, transient=True, refresh_per_second=REFRESHES_PER_SECOND)

    def show(result: Result) -> None:
        nonlocal latest
        latest = result
        if live.is_started:
            live.update(Text(_described(board, result), no_wrap=True, overflow="crop"))

    try:
        if console.is_interactive and not console.quiet:
            live.start()
        return analyst.analyse(board, limits, on_progress=show)
    except KeyboardInterrupt:
        if latest is None:
            raise
        return latest
    finally:
        live.stop()


def _described(board: chess.Board, result: Result) -> str:
    if not any(board.legal_moves):
        return "Checkmate." if board.is_check() else "Stalemate."
    effort = ["From the endgame tables" if result.source == "tables" else f"Depth {result.depth}"]
    if result.nodes:
        effort += [f"{result.nodes:,} nodes", f"{result.nodes_per_second:,} a second"]
    if result.seconds:
        effort.append(f"{result.seconds:.1f} s")
    lines = [
        f"{for_white(line.score, board.turn)!s:>7}  {board.variation_san(line.moves)}"
        for line in result.lines
    ]
    return "\n".join([", ".join(effort), *lines])


def _whites(evaluation: Evaluation, turn: chess.Color) -> Evaluation:
    terms = {subject: value if turn else -value for subject, value in evaluation.terms.items()}
    return Evaluation(score=for_white(evaluation.score, turn), terms=terms)


def _json(board: chess.Board, result: Result, evaluation: Evaluation | None) -> dict[str, Any]:
    return {
        "fen": board.fen(),
        "move": result.move and result.move.uci(),
        "source": result.source,
        "nodes": result.nodes,
        "seconds": round(result.seconds, 3),
        "lines": [_json_line(board, line) for line in result.lines],
        "evaluation": evaluation
        and {"centipawns": evaluation.score.centipawns, "terms": evaluation.terms},
    }


def _json_line(start: chess.Board, line: Line) -> dict[str, Any]:
    board = start.copy(stack=False)
    return {
        "score": json_score(for_white(line.score, start.turn)),
        "depth": line.depth,
        "moves": [move.uci() for move in line.moves],
        "san": [board.san_and_push(move) for move in line.moves],
    }
