"""A review at the terminal: the commands and keys that act on its state."""

import re

import chess

from plywise.engine.analysis.review import ReviewedMove
from plywise.engine.errors import PlywiseError
from plywise.engine.rules import side_name
from plywise.protocols.terminal.chess_session import COMMON_COMMANDS
from plywise.protocols.terminal.review.repertoire import add_to_repertoire
from plywise.protocols.terminal.review.retry import RetrySession
from plywise.protocols.terminal.review.state import ReviewState
from plywise.protocols.terminal.review.summary import accuracy_rows
from plywise.protocols.terminal.session import Command, finish

SIDES = {"white": [chess.WHITE], "black": [chess.BLACK], "both": list(chess.COLORS)}

_MOVE_NUMBER = re.compile(r"([0-9]{1,9})\s*(\.\.\.|b|black)?(?:\.|w|white)?")


def _goto(session: ReviewState, argument: str) -> None:
    tree = session.tree
    if not (match := _MOVE_NUMBER.fullmatch(argument.lower())):
        raise PlywiseError("Type goto 12 for White's move, or goto 12... for Black's.")
    ply = 2 * int(match[1]) - (0 if match[2] else 1) - tree.start.ply()
    tree.go(tree.main_line[min(max(ply, 0), len(tree.names))])


def _mistake(session: ReviewState, argument: str) -> None:
    """Round and round, so that one key visits them all."""
    tree = session.tree
    if argument.lower() not in ("", "back"):
        raise PlywiseError("Type mistake for the next, or mistake back for the one before.")
    if not (plies := [ply for ply, _ in tree.mistakes()]):
        raise PlywiseError("The review has marked no move.")
    if argument:
        ply = max((each for each in plies if each < tree.ply), default=plies[-1])
    else:
        ply = min((each for each in plies if each > tree.ply), default=plies[0])
    tree.go(tree.main_line[ply])


def _main(session: ReviewState) -> None:
    """To the move that the variation stands in for."""
    tree = session.tree
    if tree.variation:
        tree.go(tree.main_line[min(tree.ply + 1, len(tree.names))])


def _better(session: ReviewState) -> None:
    tree, move = session.tree, _judged(session)
    if not (move.better and tree.node.parent):
        raise PlywiseError(f"The engine knows nothing better than {move.san}.")
    tree.branch(tree.node.parent, move.better)


def _why(session: ReviewState) -> None:
    move = _judged(session)
    if not move.refutation:
        raise PlywiseError(f"{move.san} has no refutation to show.")
    session.tree.branch(session.tree.node, move.refutation)


def _judged(session: ReviewState) -> ReviewedMove:
    if not (move := session.tree.judged.get(session.tree.node)):
        raise PlywiseError("First go to a move of the game: mistake finds the next bad one.")
    return move


def _delete(session: ReviewState) -> None:
    tree = session.tree
    if not tree.variation and not (tree.is_open_ended and tree.ply):
        raise PlywiseError("Only a variation's moves can be deleted.")
    tree.delete_variation()


def _retry(session: ReviewState, argument: str) -> None:
    """Inaccuracies that miss no mate are asked only of a side that made nothing worse."""
    tree, player = session.tree, session.player
    if argument.lower() not in ("", *SIDES):
        raise PlywiseError("Type retry, retry white, retry black or retry both.")
    colors = SIDES.get(argument.lower()) or [session.side if player is None else player]
    marked = [(ply, move) for ply, move in tree.mistakes() if move.color in colors]
    serious = [(ply, move) for ply, move in marked if move.is_serious]
    if not marked:
        whose = " or ".join(f"{side_name(color)}'s" for color in colors)
        other = (
            "" if colors[1:] else f" For the other side: retry {chess.COLOR_NAMES[not colors[0]]}"
        )
        raise PlywiseError(f"The review has marked no move of {whose}.{other}")
    mistakes = [(tree.main_line[ply - 1].board(), move) for ply, move in serious or marked]
    session.stop_analysis()
    session.child = RetrySession(session.engine, session.limits, mistakes)


def _summary(session: ReviewState) -> None:
    if not (review := session.tree.review):
        raise PlywiseError("There is no whole review to sum up. Make some moves, and type review.")
    for row in accuracy_rows(review):
        session.say(row.plain)


def _repertoire(session: ReviewState, argument: str) -> None:
    """For the side at the bottom of the board, unless another is named."""
    if argument.lower() not in ("", "white", "black"):
        raise PlywiseError("Type repertoire, repertoire white or repertoire black.")
    color = argument.lower() == "white" if argument else session.side
    for words in add_to_repertoire(session.board, color):
        session.say(words)


def _engine(session: ReviewState) -> None:
    session.shows_lines = not session.shows_lines
    session.say(f"The engine's lines are {'on' if session.shows_lines else 'off'}.")


def _save(session: ReviewState, argument: str) -> None:
    if argument:
        session.say(f"Saved in {session.exports.write(argument, session.tree.pgn())}")
        session.tree.has_new_moves = False
    else:
        session.save()


COMMANDS = {
    "next": Command(lambda session: session.tree.step(1), "one move on; so is Enter"),
    "back": Command(lambda session: session.tree.step(-1), "one move back"),
    "start": Command(lambda session: session.tree.go(session.tree.game), "go to the start"),
    "end": Command(lambda session: session.tree.go(session.tree.node.end()), "go to the end"),
    "goto": Command(_goto, "that move; 12... for Black", "12"),
    "mistake": Command(_mistake, "next one, or mistake back", " ", waits=True),
    "better": Command(_better, "enter the better line", waits=True),
    "why": Command(_why, "enter the refutation", waits=True),
    "retry": Command(_retry, "find better moves yourself", "[side]", waits=True),
    "summary": Command(_summary, "accuracy, by phase", waits=True),
    "repertoire": Command(_repertoire, "add this line to yours", " "),
    "main": Command(_main, "leave the variation"),
    "delete": Command(_delete, "the variation, from here"),
    "engine": Command(_engine, "its lines on or off"),
    "review": Command(lambda session: session.judge(), "judge the main line anew"),
    "save": Command(_save, "with notes and variations", "[FILE]", waits=True),
    "load": Command(lambda session, text: session.load(text), "a PGN file, a FEN or moves", "FILE"),
    "done": Command(finish, "back to where you were"),
    **COMMON_COMMANDS,
    "moves": Command(COMMON_COMMANDS["moves"].run, COMMON_COMMANDS["moves"].help, "[e2]"),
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


class ReviewSession(ReviewState):
    commands, keys = COMMANDS, KEYS
    key_help = "Left and Right step, Up and Down go to mistakes, Esc leaves a variation."
