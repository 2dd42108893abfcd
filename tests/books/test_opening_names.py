import csv
import re
import unicodedata

import chess

from plywise.books.opening_names import DEEPEST_PLY, named_lines, opening_name

from support import reference_data


def after(moves):
    board = chess.Board()
    for move in moves:
        board.push_san(move)
    return board


def test_every_line_is_legal_and_has_its_own_name():
    for name, moves in named_lines():
        assert len(moves) <= DEEPEST_PLY
        assert opening_name(after(moves)) == name


def test_a_name_survives_later_moves_and_transpositions():
    assert opening_name(after(["Nf3", "Nc6", "e4", "e5", "Bb5", "h5", "h4"])) == "Ruy Lopez"
    assert opening_name(chess.Board()) is None
    assert opening_name(chess.Board.from_chess960_pos(0)) is None


def telling_words(name):
    plain = unicodedata.normalize("NFKD", name).lower().replace("ue", "u").replace("ae", "a")
    words = set(re.findall("[a-z]{3,}", plain.encode("ascii", "ignore").decode()))
    return words - {"defence", "defense", "opening", "game", "attack", "gambit", "variation"}


def test_names_agree_with_a_public_list():
    public = {}
    for path in reference_data("openings").glob("*.tsv"):
        for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines(), delimiter="\t"):
            public[tuple(word for word in row["pgn"].split() if "." not in word)] = row["name"]
    shared = [(name, public[tuple(line)]) for name, line in named_lines() if tuple(line) in public]
    assert len(shared) > 100
    differing = {ours for ours, other in shared if not telling_words(ours) & telling_words(other)}
    assert differing <= {"Open Game", "Centre Game"}  # other names for the same lines
