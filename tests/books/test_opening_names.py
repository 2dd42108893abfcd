import csv

import chess

from plywise.books.opening_names import opening_name

from support import reference_files


def after(moves):
    board = chess.Board()
    for move in moves.split():
        if "." not in move:
            board.push_san(move)
    return board


def test_a_name_survives_later_moves_and_transpositions():
    assert str(opening_name(after("Nf3 Nc6 e4 e5 Bb5 h5 h4"))) == "C60 Ruy Lopez"
    assert opening_name(chess.Board()) is None
    assert opening_name(chess.Board.from_chess960_pos(0)) is None


def test_names_are_those_of_the_public_list():
    for path in reference_files("openings", "*.tsv"):
        rows = list(csv.DictReader(path.read_text(encoding="utf-8").splitlines(), delimiter="\t"))
        for row in [*rows[::25], max(rows, key=lambda row: len(row["pgn"]))]:
            assert opening_name(after(row["pgn"])) == (row["eco"], row["name"])
