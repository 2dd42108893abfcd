"""A game in progress as PGN, with all that it brought along if it was loaded."""

from collections.abc import Mapping

import chess
import chess.pgn

from plywise.books.profile import HUMAN
from plywise.engine.analysis.annotation import remarks
from plywise.engine.analysis.comments import remove_command
from plywise.engine.files.pgn.writing import copy_of
from plywise.engine.rules import side_name
from plywise.protocols.terminal.play.game import PlayedGame

EVENT = "Casual game"
LEAST_CLOCK = 0.1


def record_of_game(
    game: PlayedGame, names: Mapping[chess.Color, str], opponent: str
) -> chess.pgn.Game:
    record = copy_of(game.original)
    tags, has_moved_on = record.headers, list(record.mainline_moves()) != game.board.move_stack
    for color, name in names.items():
        known = tags[side_name(color)]
        is_ours = known.startswith("Plywise") or (
            tags["Event"] == EVENT and known in names.values()
        )
        if is_ours or known in ("?", HUMAN, side_name(color), opponent):
            tags[side_name(color)] = name
    if tags["Event"] == "?" and not tags["Date"].strip("?."):
        tags.update(Event=EVENT, Date=game.date, Round="-")
    if game.control and (has_moved_on or "TimeControl" not in tags):
        tags["TimeControl"] = str(game.control)
    if game.opening and (has_moved_on or "Opening" not in tags):
        tags["ECO"], tags["Opening"] = game.opening
    if has_moved_on:
        tags["Result"] = "*"
        tags.pop("Termination", None)
    end = _follow(record, game)
    if game.ending:
        tags.update(Result=game.ending.result, Termination=game.ending.termination)
        if game.ending.reason not in " ".join(end.comments):
            end.comments.append(game.ending.reason)
    return record


def _follow(record: chess.pgn.Game, game: PlayedGame) -> chess.pgn.GameNode:
    """Make the game's moves the main line. Moves taken back stay beside it if they have notes."""
    node: chess.pgn.GameNode = record
    for move, seconds in zip(game.board.move_stack, game.times, strict=True):
        if (old := node.next()) and old.move != move and not _has_notes(old):
            node.remove_variation(old)
        if node.has_variation(move):
            node.promote_to_main(move)
        else:
            node.add_main_variation(move)
        node = node.variations[0]
        if seconds is not None:
            remove_command(node, "clk")
            node.set_clock(max(round(seconds, 1), LEAST_CLOCK))
    if isinstance(node, chess.pgn.ChildNode) and node.variations and _has_notes(node):
        # PGN has no place for a line after the last move, except by repeating that move.
        last = node.parent.add_main_variation(node.move, nags=node.nags)
        last.comments, node.comments, node.nags = node.comments, [], set()
        return last
    node.variations.clear()
    return node


def _has_notes(start: chess.pgn.GameNode) -> bool:
    nodes = (start, *start.mainline())
    return any(remarks(node) or node.nags or node.variations[1:] for node in nodes)
