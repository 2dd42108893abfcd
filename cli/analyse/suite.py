"""`plywise analyse SUITE.epd`: a row for each position, and the score."""

import collections
import dataclasses
import functools
from typing import Any

from plywise.cli.analyse.files import (
    FileRange,
    JsonDocument,
    describe_limits,
    json_opening,
    json_score,
)
from plywise.cli.support.printing import say
from plywise.engine.analysis.stored.answers import Answers
from plywise.engine.analysis.suite import Attempt, MateVerdict, SuiteTotals, attempt_position
from plywise.engine.files.epd import EpdPosition, read_positions
from plywise.engine.files.resuming import digest_of
from plywise.engine.files.text import one_line
from plywise.engine.limits import Limits

NAME_WIDTH = 24
VERDICTS = {True: "ok", False: "FAIL", None: "-"}


def run_suite(
    selection: FileRange, answers: Answers, name: str, limits: Limits, as_json: bool, chess960: bool
) -> None:
    totals, is_complete = (
        SuiteTotals(**(selection.bookmark.totals if selection.bookmark else {})),
        False,
    )
    totals.mates = collections.Counter({MateVerdict(name): n for name, n in totals.mates.items()})
    document = JsonDocument(json_opening(name, limits), "positions") if as_json else None
    read = functools.partial(read_positions, chess960=chess960)
    try:
        with selection.showing_progress("Test suite", answers) as progress:
            for position, digest in selection.items(read, _digest, answers, progress, document):
                attempt = answers.to(
                    digest, functools.partial(attempt_position, position, limits=limits)
                )
                totals.add(attempt)
                if document:
                    document.add(_json(attempt))
                else:
                    say(_row(attempt))
                progress.advance(0, f"{totals.solved:,} of {totals.scored:,} solved")
        is_complete = True
    finally:
        if document:
            document.close(_json_summary(totals, selection.unreadable, is_complete))
        elif totals.positions:
            say("", f"{name}, {describe_limits(limits)} a position")
            say(*_summary(totals, selection.unreadable))


def _digest(position: EpdPosition) -> str:
    return digest_of([position.board.fen(), position.board.chess960, position.mate_in])


def _row(attempt: Attempt) -> str:
    position, result = attempt.position, attempt.result
    board, notes = position.board, []
    for label, moves in (("bm", position.best_moves), ("am", position.avoid_moves)):
        if moves:
            notes.append(f"{label} {' '.join(map(board.san, moves))}")
    if position.points:
        notes.append(f"{attempt.points}/{attempt.most_points}")
    if attempt.mate_verdict:
        is_false = attempt.mate_verdict is MateVerdict.FALSE
        notes.append(f"dm {position.mate_in} {'FALSE MATE' if is_false else attempt.mate_verdict}")
    if attempt.has_broken_line:
        notes.append("BROKEN LINE")
    if (
        len(name := one_line(position.name)) > NAME_WIDTH
    ):  # a name's end tells it from its neighbours
        name = "..." + name[3 - NAME_WIDTH :]
    move = board.san(result.move) if result.move else "(none)"
    return (
        f"{VERDICTS[attempt.is_solved]:4} {name:{NAME_WIDTH}} {move:7} {result.score!s:>7} "
        f"depth {result.depth:<3} {', '.join(notes)}"
    ).rstrip()


def _summary(totals: SuiteTotals, unreadable: int) -> list[str]:
    lines = []
    if totals.scored:
        lines.append(f"Solved: {_fraction(totals.solved, totals.scored)}")
    if totals.most_points:
        lines.append(f"Points: {_fraction(totals.points, totals.most_points)}")
    if totals.mates:
        honest = [each for each in MateVerdict if each is not MateVerdict.FALSE]
        lines.append("Mates: " + ", ".join(f"{totals.mates[each]:,} {each}" for each in honest))
        lines.append(f"False mates: {totals.mates[MateVerdict.FALSE]:,}")
    if totals.mates or totals.broken_lines:
        lines.append(f"Broken mating lines: {totals.broken_lines:,}")
    if unscored := totals.positions - totals.scored:
        lines.append(f"Not scored, for want of bm, am, dm or points: {unscored:,}")
    if unreadable:
        lines.append(f"Unreadable lines: {unreadable:,}")
    nodes = f", {totals.nodes:,} nodes" if totals.nodes else ""
    return [*lines, f"Searched: {totals.seconds:.1f} s{nodes}"]


def _fraction(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({part / whole:.1%})"


def _json(attempt: Attempt) -> dict[str, Any]:
    position, result = attempt.position, attempt.result
    return {
        "line": position.line,
        "id": position.operations.get("id"),
        "fen": position.board.fen(),
        "move": result.move and result.move.uci(),
        "san": result.move and position.board.san(result.move),
        "score": json_score(result.score),
        "depth": result.depth,
        "nodes": result.nodes,
        "seconds": round(result.seconds, 3),
        "solved": attempt.is_solved,
        "points": attempt.points if position.points else None,
        "dm": position.mate_in,
        "mate": attempt.mate_verdict,
        "broken_line": attempt.has_broken_line,
    }


def _json_summary(totals: SuiteTotals, unreadable: int, is_complete: bool) -> dict[str, Any]:
    return {
        **{each.name: getattr(totals, each.name) for each in dataclasses.fields(totals)},
        "mates": {each: totals.mates[each] for each in MateVerdict},
        "seconds": round(totals.seconds, 3),
        "unreadable": unreadable,
        "complete": is_complete,
    }
