"""The rows of moves of a game that the general reader has read."""

import itertools

import chess
import chess.pgn

from plywise.engine.files.pgn.scanner import GameText
from plywise.engine.files.polyglot_keys import key_of, packed

MISTAKES = {chess.pgn.NAG_MISTAKE, chess.pgn.NAG_BLUNDER}

Row = tuple[int, int, int]  # key, move and ply


def has_variations(text: GameText) -> bool:
    depth = 0
    for token in text.tokens:
        depth += (token.kind == "open") - (token.kind == "close")
        if depth > 0 and token.kind == "move":
            return True
    return False


def main_line_rows(game: chess.pgn.Game, plies: int) -> list[Row]:
    board, first_plies = game.board(), dict[tuple[int, int], int]()
    for move in itertools.takewhile(bool, game.mainline_moves()):
        if board.ply() < plies:
            first_plies.setdefault((key_of(board), packed(board, move)), board.ply())
        board.push(move)
    return [(*place, ply) for place, ply in first_plies.items()]


def every_row(game: chess.pgn.Game) -> list[Row]:
    """One for each move of the main line. A null move packs as 0."""
    board, rows = game.board(), []
    for move in game.mainline_moves():
        rows.append((key_of(board), packed(board, move) if move else 0, board.ply()))
        board.push(move)
    return rows


def repertoire_rows(game: chess.pgn.Game, plies: int) -> tuple[list[Row], list[str]]:
    """The moves of every line, and what is left out.

    A move that is marked as a mistake is there to be answered, not played: only its answers count.
    """
    first_plies, mistakes, passes = dict[tuple[int, int], int](), [], 0
    waiting: list[tuple[chess.pgn.GameNode, chess.Board]] = [(game, game.board())]
    while waiting:
        node, board = waiting.pop()
        for child in node.variations if board.ply() < plies else ():
            if not child.move:
                passes += 1
                continue
            if child.nags & MISTAKES:
                mistakes.append(board.variation_san([child.move]))
            else:
                first_plies.setdefault((key_of(board), packed(board, child.move)), board.ply())
            waiting.append((child, after := board.copy(stack=False)))
            after.push(child.move)
    remarks = ["what follows a null move is left out"] if passes else []
    if mistakes:
        remarks.append(f"moves marked ? or ?? are answered, but not played: {', '.join(mistakes)}")
    return [(*place, ply) for place, ply in first_plies.items()], remarks
