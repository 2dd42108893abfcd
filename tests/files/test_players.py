import unicodedata

import pytest

from plywise.engine.errors import PlywiseError
from plywise.engine.files.pgn.players import names_meant, same_people

from support.terminal import piped

SAME = [
    ["Lefèvre, Zoé", "Lefevre, Zoe", unicodedata.normalize("NFD", "Zoé Lefèvre"), "LEFEVRE,ZOE"],
    ["Vachier-Lagrave, Maxime", "Maxime Vachier Lagrave", "Vachier–Lagrave Maxime"],
    ["Hübner, Robert", "Huebner, Robert", "Hubner, Robert"],
    ["Błażej, Łukasz", "Blazej, Lukasz"],
    ["O'Kelly, A.", "O’Kelly, A", "OKelly A"],
    ["van Wely, Loek", "Wely, Loek van"],
    ["Ding, Li-Ren", "Ding Liren"],
    ["Stockfish 17.1", "stockfish-17.1"],
]
DIFFERENT = ["Wang, Li", "Li, Wang", "dark-knight", "knight-dark", "darkknight", "dark_knight"]
DIFFERENT += ["Ruiz Soto, Ana", "Soto Ruiz, Ana"]
DIFFERENT += ["Stockfish 1.17", "Stockfish 17", "depth 2 hash 16", "depth 16 hash 2", "a+", "a"]
EVERYONE = [name for names in SAME for name in names] + DIFFERENT


def test_spellings_of_one_name_are_one_person_and_no_others_are():
    assert sorted(map(sorted, same_people(EVERYONE))) == sorted(map(sorted, SAME))
    for names in [*SAME, *([name] for name in DIFFERENT)]:
        assert names_meant(names[0], EVERYONE) == sorted(names)


@pytest.mark.parametrize(
    ("wanted", "names", "meant"),
    [
        ("lefevre", EVERYONE, SAME[0]),
        ("Lefèvre, Z.", EVERYONE, SAME[0]),
        ("Vachier-Lagrave", EVERYONE, SAME[1]),
        ("knight", EVERYONE, []),
        (",", EVERYONE, []),
        ("Ann", ["Ann", "Ann Lee", "Anna"], ["Ann"]),
        ("Tal", ["Tal", "Tal, M", "Tal, Mihail", "Shaked, Tal"], ["Tal", "Tal, M", "Tal, Mihail"]),
    ],
)
def test_a_part_of_a_name_will_do(wanted, names, meant):
    assert names_meant(wanted, names) == sorted(meant)


def test_a_name_that_fits_two_people_is_refused():
    with pytest.raises(PlywiseError, match="'Polgar, Judit', 'Polgar, Susan'"):
        names_meant("Polgar", ["Polgar, J", "Polgar, Judit", "Polgar, Susan"])


def test_commands_agree_on_who_is_meant(tmp_path):
    whites = [*SAME[0][:3], "Lefebvre, Zoé"]
    text = "".join(f'[White "{name}"]\n[Black "Opp"]\n\n1. e4 e5 1/2-1/2\n\n' for name in whites)
    (path := tmp_path / "a.pgn").write_text(text, "utf-8")
    assert "White: 3 games" in piped("explore", path, "--player", "Lefèvre")
    assert "White: 3 games" in piped("explore", "-", "--player", "Lefèvre", lines=text)
    assert "White: 4 games" in piped("explore", path, "--player", "Lefevre", "--player", "Lefebvre")
    assert "3 games. Type all" in piped("review", path, lines="Zoe Lefèvre")
    listed = " ".join(piped("ratings", path, "--anchor", "lefevre=1500").split())
    assert "Lefèvre, Zoé 1500.0 3 0 3 0" in listed and "Counted as one player" in listed
    assert "no game of 'Bob'" in piped("puzzles", path, "--player", "Bob")
