import contextlib
import io

import chess
import chess.pgn
import pytest
from rich.console import Console

from plywise.engine import Limits, Settings
from plywise.protocols.terminal.drawing.board import LARGEST, BoardPicture, Look, board_size
from plywise.protocols.terminal.drawing.layout import picture_of, screen
from plywise.protocols.terminal.play.saved_games import Autosave, GameSetup
from plywise.protocols.terminal.play.session import PlaySession
from plywise.protocols.terminal.pointer import Pointer
from plywise.protocols.terminal.review.session import ReviewSession

LOOKS = [Look(True, False), Look(True, True), Look(False, True)]


def test_without_colour_the_last_move_and_check_are_still_marked():
    board = chess.Board()
    for move in ("f3", "e5", "g4", "Qh4"):
        board.push_san(move)
    rows = [row.plain for row in BoardPicture(board, chess.BLACK).rows(Look(False, True))]
    assert rows[0] == "1  R  N  B !K! Q  B  N  R "
    assert rows[3].startswith("4 [q] P ") and "[.]" in rows[7]


@pytest.mark.parametrize("look", LOOKS)
def test_a_click_on_a_piece_finds_its_square_at_every_size(look):
    board = chess.Board("8/8/8/8/8/8/6q1/8 w")
    for scale in range(1, LARGEST + 1):
        picture = BoardPicture(board, scale % 2 == 0, scale=scale)
        rows = picture.rows(look)
        assert (max(row.cell_len for row in rows), len(rows)) == board_size(scale)
        inked = {
            picture.square_at(column, number)
            for number, row in enumerate(rows)
            for column, character in enumerate(row.plain)
            if character in "q♛█"
        }
        assert inked == {chess.G2}


def playing():
    setup = GameSetup(human=None, tc="90")
    session = PlaySession(setup.game_from(chess.pgn.Game()), setup, Autosave(), Settings(hash_mb=1))
    session.shows_bar = True
    return session


def reviewing():
    game = chess.pgn.read_game(io.StringIO(f'[White "{"Réti " * 30}"]\n\n1. Nf3 d5 2. c4'))
    return ReviewSession(game, Settings(hash_mb=1), Limits(depth=1))


@pytest.mark.parametrize("begin", [playing, reviewing])
def test_the_screen_fits_the_terminal_and_the_board_fills_it(begin):
    scales = {(32, 10): 1, (80, 22): 2, (200, 58): 6}
    with contextlib.closing(begin()) as session:
        for line in ("Nf3", "d5", "c4", "help"):
            session.messages.clear()
            session.handle(line)
            for look in LOOKS:
                for (width, height), scale in scales.items():
                    picture = picture_of(session, look)
                    drawing = screen(session, picture, Console(width=width), look, height)
                    assert len(drawing.rows) <= height
                    assert max(row.cell_len for row in drawing.rows) <= width
                    assert not look.ascii or all(row.plain.isascii() for row in drawing.rows)
                    assert line == "help" or scale == 1 or drawing.picture.scale == scale


def test_pointing_shows_targets_changes_piece_and_castles():
    board, pointer = chess.Board("4k3/P7/8/8/8/8/8/4K2R w K - 0 1"), Pointer()

    def picked(*names):
        return [pointer.pick(board, chess.parse_square(name)) for name in names][-1]

    assert picked("e8", "h1", "a7") is None and pointer.marks(board) == {chess.A7, chess.A8}
    assert picked("a8").uci() == "a7a8q" and not pointer.marks(board)
    assert picked("e1", "g1") == picked("e1", "h1") == board.parse_san("O-O")
    assert picked("e1", "e4", "e2") is None
