"""A review at the terminal: the commands and keys that act on its state."""

import re

import chess

from plywise.engine.analysis.judging import Judgement
from plywise.engine.analysis.review import ReviewedMove
from plywise.engine.errors import PlywiseError
from plywise.engine.rules import side_name
from plywise.protocols.terminal.review.retry import RetrySitting
from plywise.protocols.terminal.review.state import ReviewState
from plywise.protocols.terminal.review.summary import accuracy_rows
from plywise.protocols.terminal.session import COMMON_COMMANDS, Action, finish

SIDES = {"white": [chess.WHITE], "black": [chess.BLACK], "both": list(chess.COLORS)}

_MOVE_NUMBER = re.compile(r"([0-9]{1,9})\s*(\.\.\.|b|black)?(?:\.|w|white)?")


def _goto(sitting: ReviewState, argument: str) -> None:
    study = sitting.study
    if not (match := _MOVE_NUMBER.fullmatch(argument.lower())):
        raise PlywiseError("Type goto 12 for White's move, or goto 12... for Black's.")
    ply = 2 * int(match[1]) - (0 if match[2] else 1) - study.start.ply()
    study.go(study.main_line[min(max(ply, 0), len(study.names))])


def _mistake(sitting: ReviewState, argument: str) -> None:
    """Round and round, so that one key visits them all."""
    study = sitting.study
    if argument.lower() not in ("", "back"):
        raise PlywiseError("Type mistake for the next, or mistake back for the one before.")
    if not (plies := [ply for ply, _ in study.mistakes()]):
        raise PlywiseError("The review has marked no move.")
    if argument:
        ply = max((each for each in plies if each < study.ply), default=plies[-1])
    else:
        ply = min((each for each in plies if each > study.ply), default=plies[0])
    study.go(study.main_line[ply])


def _main(sitting: ReviewState) -> None:
    """To the move that the variation stands in for."""
    study = sitting.study
    if study.variation:
        study.go(study.main_line[min(study.ply + 1, len(study.names))])


def _better(sitting: ReviewState) -> None:
    study, move = sitting.study, _judged(sitting)
    if not (move.better and study.node.parent):
        raise PlywiseError(f"The engine knows nothing better than {move.san}.")
    study.branch(study.node.parent, move.better)


def _why(sitting: ReviewState) -> None:
    move = _judged(sitting)
    if not move.refutation:
        raise PlywiseError(f"{move.san} has no refutation to show.")
    sitting.study.branch(sitting.study.node, move.refutation)


def _judged(sitting: ReviewState) -> ReviewedMove:
    if not (move := sitting.study.judged.get(sitting.study.node)):
        raise PlywiseError("First go to a move of the game: mistake finds the next bad one.")
    return move


def _delete(sitting: ReviewState) -> None:
    study = sitting.study
    if not study.variation and not (study.is_open_ended and study.ply):
        raise PlywiseError("Only a variation's moves can be deleted.")
    study.delete_variation()


def _retry(sitting: ReviewState, argument: str) -> None:
    """Inaccuracies are asked only of a side that made nothing worse."""
    study, player = sitting.study, sitting.player
    if argument.lower() not in ("", *SIDES):
        raise PlywiseError("Type retry, retry white, retry black or retry both.")
    colors = SIDES.get(argument.lower()) or [sitting.side if player is None else player]
    marked = [(ply, move) for ply, move in study.mistakes() if move.color in colors]
    serious = [(ply, move) for ply, move in marked if move.judgement is not Judgement.INACCURACY]
    if not marked:
        whose = " or ".join(f"{side_name(color)}'s" for color in colors)
        other = (
            "" if colors[1:] else f" For the other side: retry {chess.COLOR_NAMES[not colors[0]]}"
        )
        raise PlywiseError(f"The review has marked no move of {whose}.{other}")
    mistakes = [(study.main_line[ply - 1].board(), move) for ply, move in serious or marked]
    sitting.rest()
    sitting.guest = RetrySitting(sitting.engine, sitting.limits, mistakes)


def _summary(sitting: ReviewState) -> None:
    if not (review := sitting.study.review):
        raise PlywiseError("There is no whole review to sum up. Make some moves, and type review.")
    for row in accuracy_rows(review):
        sitting.say(row.plain)


def _engine(sitting: ReviewState) -> None:
    sitting.shows_lines = not sitting.shows_lines
    sitting.say(f"The engine's lines are {'on' if sitting.shows_lines else 'off'}.")


def _save(sitting: ReviewState, argument: str) -> None:
    if argument:
        sitting.say(f"Saved in {sitting.exports.write(argument, sitting.study.pgn())}")
        sitting.study.has_new_moves = False
    else:
        sitting.save()


COMMANDS = {
    "next": Action(lambda sitting: sitting.study.step(1), "one move on; so is Enter"),
    "back": Action(lambda sitting: sitting.study.step(-1), "one move back"),
    "start": Action(lambda sitting: sitting.study.go(sitting.study.game), "go to the start"),
    "end": Action(lambda sitting: sitting.study.go(sitting.study.node.end()), "go to the end"),
    "goto": Action(_goto, "that move; 12... for Black", "12"),
    "mistake": Action(_mistake, "next one, or mistake back", " ", waits=True),
    "better": Action(_better, "enter the better line", waits=True),
    "why": Action(_why, "enter the refutation", waits=True),
    "retry": Action(_retry, "find better moves yourself", "[side]", waits=True),
    "summary": Action(_summary, "accuracy, by phase", waits=True),
    "main": Action(_main, "leave the variation"),
    "delete": Action(_delete, "the variation, from here"),
    "engine": Action(_engine, "its lines on or off"),
    "review": Action(lambda sitting: sitting.judge(), "judge the main line anew"),
    "save": Action(_save, "with notes and variations", "[FILE]", waits=True),
    "load": Action(lambda sitting, text: sitting.load(text), "a PGN file, a FEN or moves", "FILE"),
    "done": Action(finish, "back to where you were"),
    **COMMON_COMMANDS,
    "moves": Action(COMMON_COMMANDS["moves"].run, COMMON_COMMANDS["moves"].help, "[e2]"),
}
KEYS = {
    "right": "next",
    "left": "back",
    "down": "mistake",
    "up": "mistake back",
    "home": "start",
    "end": "end",
    "escape": "main",
    "wheel down": "next",
    "wheel up": "back",
}


class ReviewSitting(ReviewState):
    commands, keys = COMMANDS, KEYS
    key_help = "Left and Right step, Up and Down go to mistakes, Esc leaves a variation."
