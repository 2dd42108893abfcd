"""Beside the board in a game: the players, their clocks and captures, and the moves."""

from collections.abc import Mapping

import chess
from rich.text import Text

from plywise.engine import Score
from plywise.engine.analysis.material import material_lead
from plywise.engine.analysis.time_use import clock_text
from plywise.protocols.terminal.drawing.board import FAINT, SMALL, Look, board_size
from plywise.protocols.terminal.drawing.parts import move_rows, opening_rows, padded, player_row
from plywise.protocols.terminal.play.game import PlayedGame

SHORT_OF_TIME = 20  # seconds
WIDEST = 40


def game_panel(
    game: PlayedGame,
    names: Mapping[chess.Color, str],
    side: chess.Color,
    score: Score | None,
    look: Look,
    width: int,
    height: int,
) -> list[Text]:
    width, is_large = min(width, WIDEST), height > board_size(SMALL)[1]
    space = [Text()] if is_large else []
    title = opening_rows(game.opening, width, 2 if is_large else 1)
    if game.board.chess960:
        title = [Text("Chess960", "italic")]
    top = [*space, *_player(game, not side, names[not side], look, width), *space, *title]
    bottom = [*space, *reversed(_player(game, side, names[side], look, width))]
    room = height - len(top) - len(bottom) - len(space) - 1
    moves = _move_list(game, room) or (_legend(look) if is_large else [])
    verdict = Text(str(score) if score and not game.ending else "", FAINT)
    return [*top, *padded(moves, room), *bottom, *space, verdict]


def _player(game: PlayedGame, color: chess.Color, name: str, look: Look, width: int) -> list[Text]:
    to_move, time = color == game.board.turn and not game.ending, Text()
    if clock := game.clock(color):
        time = Text(f" {clock_text(clock.remaining)} ", "reverse" if to_move else "")
        if clock.remaining < SHORT_OF_TIME:
            time.stylize("color(167)")
    taken = ("" if look.letters else " ").join(map(look.symbol, game.taken_by(color)))
    lead = f"+{pawns}" if (pawns := material_lead(game.board, color)) > 0 else ""
    if len(taken) + len("    " + " +99") > width:
        taken = taken.replace(" ", "")
    return [
        player_row(color, Text(name, "bold" if to_move else ""), time, look, width),
        Text.assemble("    ", (f"{taken} {lead}".strip(), FAINT)),
    ]


def _move_list(game: PlayedGame, room: int) -> list[Text]:
    names = list(map(Text, game.names))
    if names:
        names[-1].stylize("bold")
    rows = move_rows(names, game.board.ply() - len(names), len(names), room)
    if game.ending:
        rows.append(Text(f"     {game.ending.result}", "bold"))
    return rows[-room:]


def _legend(look: Look) -> list[Text]:
    """The pieces' letters, for a beginner, in the place of the moves until there is one."""
    rows = []
    for piece in (chess.Piece(kind, chess.WHITE) for kind in reversed(chess.PIECE_TYPES)):
        shape = "" if look.letters else f"{look.symbol(piece)}  "
        letter = " " if piece.piece_type == chess.PAWN and shape else piece.symbol()
        rows.append(Text(f"    {shape}{letter}  {chess.piece_name(piece.piece_type)}", FAINT))
    return rows + [Text("    Black's are in lower case", FAINT)] * look.letters
