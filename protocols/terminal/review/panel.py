"""Around the board in a review: the players, the moves, the graph, the lines and the verdict."""

import bisect
from collections.abc import Sequence

import chess
import chess.pgn
from rich.text import Text

from plywise.engine import Result
from plywise.engine.analysis.analyst import for_white
from plywise.engine.analysis.annotation import remarks
from plywise.engine.analysis.judging import MARKS, Judgement
from plywise.engine.analysis.review import ReviewedMove
from plywise.engine.analysis.time_use import clock_text
from plywise.engine.files.text import one_line
from plywise.engine.rules import ending_by_rules, side_name
from plywise.protocols.terminal.drawing.board import FAINT, MEDIUM, SMALL, Look, board_size
from plywise.protocols.terminal.drawing.parts import (
    BAR_COLORS,
    clickable,
    move_rows,
    opening_rows,
    padded,
    player_row,
)
from plywise.protocols.terminal.review.game_tree import GameTree
from plywise.protocols.terminal.review.graph import area, bars, moves_shown
from plywise.protocols.terminal.review.summary import STYLES
from plywise.protocols.terminal.wording import move_number

LINES = 3
ROWS_PER_GRAPH_ROW = 9  # of the panel, for each on one side of the graph's axis
LONGEST_VARIATION = 10  # plies that are shown
GRAPH = f"{BAR_COLORS[chess.WHITE]} on {BAR_COLORS[chess.BLACK]}"
GRAPH_CURSOR = "color(220) on color(136)"


def review_panel(
    tree: GameTree,
    side: chess.Color,
    thought: Result | None,
    lookup: str,
    look: Look,
    width: int,
    height: int,
) -> list[Text]:
    """`lookup` is what the book or the tables say."""
    players = [_player(tree, color, look, width) for color in (not side, side)]
    lines = padded(_lines(tree.board, thought), LINES)
    space = [Text()] * (height > board_size(MEDIUM)[1])
    title = opening_rows(tree.opening, width, 1 + len(space))
    if height <= board_size(SMALL)[1]:
        return [*players, *title, *_moves(tree, 2), *lines, Text(lookup, FAINT)]
    top = [Text(), players[0], *space, *padded(title, 1 + len(space))]
    graph = _graph(tree, look, width, height // ROWS_PER_GRAPH_ROW)
    bottom = [*space, *graph, *space, *lines, Text(lookup, FAINT), *space, players[1]]
    room = height - len(top) - len(bottom)
    return [*top, *padded(_moves(tree, room), room), *bottom]


def verdict_rows(tree: GameTree) -> list[Text]:
    node, rows = tree.node, []
    if variation := tree.variation[-LONGEST_VARIATION:]:
        line = _numbered(variation[0].parent.board(), [each.move for each in variation])
        rows.append(Text.assemble(("Variation: ", FAINT), line))
    if move := tree.judged.get(node):
        rows += _verdict(move)
        if move.time and not (move.judgement and move.time.hurry):
            rows[0].append(f"  Clock: {move.time}", FAINT)
    if comment := one_line(remarks(node)):
        rows.append(Text(comment, "italic"))
    if others := [tree.board.san(each.move) for each in node.variations[1:]]:
        rows.append(Text(f"Variations from here: {', '.join(others)}", FAINT))
    return rows


def _verdict(move: ReviewedMove) -> list[Text]:
    if not (move.judgement and move.explanation):
        score = "mate" if move.after.mate == 0 else move.after
        choice = f"The engine would play {move.better_san}." if move.better else ""
        choice = "The best move." if move.is_best else choice
        named = f"{move_number(move.board)} {move.san}"
        return [Text.assemble(named, (f"  {score}  {choice}", FAINT))]
    after = move.board.copy()
    after.push(move.move)
    heading = (f"{move.judgement.capitalize()}. ", STYLES[move.judgement])
    lines = {"better": (move.board, move.better), "why": (after, move.refutation)}
    return [
        Text.assemble(heading, move.reason, (f" {move.who_finds_better}", FAINT)),
        *(
            clickable(Text.assemble((f"{name:7}", FAINT), _numbered(board, line)), name)
            for name, (board, line) in lines.items()
            if line
        ),
    ]


def _numbered(board: chess.Board, moves: Sequence[chess.Move]) -> str:
    """Unlike python-chess's, this takes null moves, which a game's own variations may have."""
    board, words = board.copy(stack=False), list[str]()
    for move in moves:
        words += [move_number(board)] if board.turn or not words else []
        words.append(board.san_and_push(move))
    return " ".join(words)


def _player(tree: GameTree, color: chess.Color, look: Look, width: int) -> Text:
    name = one_line(tree.game.headers[side_name(color)]).strip("?") or side_name(color)
    played = tree.review and tree.review.performance(color)
    figures = Text()
    if (left := tree.clock(color)) is not None:
        figures.append(f" {clock_text(left)}", FAINT)
    if played and played.accuracy is not None:
        for judgement in Judgement:
            if count := played.counts[judgement]:
                figures.append(f" {count}{MARKS[judgement]}", STYLES[judgement])
        figures.append(f" {played.accuracy:3.0f}%", "bold")
    style = "bold" if color == tree.board.turn else ""
    return player_row(color, Text(name, style), figures, look, width)


def _moves(tree: GameTree, room: int) -> list[Text]:
    names, current = [], tree.ply
    for ply, name in enumerate(tree.names, 1):
        move = tree.judged.get(tree.main_line[ply])
        judgement = move and move.judgement
        text = Text(name + MARKS[judgement], STYLES[judgement]) if judgement else Text(name)
        if ply == current:
            text.stylize("underline" if tree.variation else "reverse")
        names.append(clickable(text, _goto(tree, ply)))
    return move_rows(names, tree.start.ply(), max(current - 1, 0), room)


def _goto(tree: GameTree, ply: int) -> str:
    number, is_black = divmod(tree.start.ply() + ply - 1, 2)
    return f"goto {number + 1}{'...' if is_black else ''}"


def _graph(tree: GameTree, look: Look, width: int, rows_a_side: int) -> list[Text]:
    """White's winning chances after each move."""
    if not tree.names:
        return []
    shown = moves_shown(len(tree.names), width)
    moves = [tree.judged.get(tree.main_line[index + 1]) for index in shown]
    chances = [move.whites_chances(move.after) if move else 50 for move in moves]
    cursor = bisect.bisect_left(shown, tree.ply - 1)
    if look.letters:
        upper, lower = bars(chances, rows_a_side, look.ascii)
        rows = [Text(f"{row[:cursor]}|{row[cursor + 1 :]}") for row in (*upper, *lower)]
    else:
        rows = [Text(row) for row in area(chances, 2 * rows_a_side)]
        for row in rows:
            row.stylize(GRAPH)
            row.stylize(GRAPH_CURSOR, cursor, cursor + 1)
    for row in rows:
        for column, index in enumerate(shown):
            row.apply_meta({"line": _goto(tree, index + 1)}, column, column + 1)
    return rows


def _lines(board: chess.Board, thought: Result | None) -> list[Text]:
    if ending := ending_by_rules(board):
        return [Text(f"{ending.reason}, {ending.result}", "bold")]
    rows = []
    for line in thought.lines if thought else ():
        after = board.copy(stack=False)
        names = [after.san_and_push(move) for move in line.moves]
        score = (f"{for_white(line.score, board.turn)!s:>6} ", "bold")
        rows.append(clickable(Text.assemble(score, " ".join(names)), "".join(names[:1])))
    return rows
