"""Filters, against python-chess where they concern positions."""

import random

import chess
import chess.pgn
import pytest

from plywise.books.explorer import OpeningTree, count_games
from plywise.books.library.filters import GameFilter
from plywise.books.library.store import open_library
from plywise.books.library.tree import LibraryTree
from plywise.books.opening_names import opening_name
from plywise.engine.files.text import TextFile

from support.library import game

QUOTE = "O'Neil\"); DROP TABLE games; -- %"
GAMES = [
    game("1. e4 c5", "1-0", Date="2023.12.31", WhiteElo=1500, BlackElo=1900),
    game("1. d4 d5 2. c4", "0-1", Date="2024.??.??", WhiteElo=1500, BlackElo=1550),
    game("1. c4 d5 2. d4 e6", "0-1", Date="2024.03.05", White="Ben", Black="ANNA"),
    game("1. e4 e6", "1/2-1/2", White=QUOTE.replace('"', '\\"'), Black="丁立人" * 9),
]


@pytest.mark.parametrize(
    ("flags", "ids"),
    [
        ([], [3, 2, 1, 4]),
        (["--player", "anna"], [3, 2, 1]),
        (["--player", "anna", "--color", "black"], [3]),
        (["--player", "anna", "--result", "win"], [3, 1]),
        (["--player", "anna", "--result", "loss"], [2]),
        (["--player", "anna", "--rating", "1800-"], [1]),
        (["--player", QUOTE], [4]),
        (["--result", "draw"], [4]),
        (["--rating", "1500"], [2]),
        (["--date", "2024"], [3, 2]),
        (["--date", "2024-03-05"], [3]),
        (["--since", "2024-02"], [3]),
        (["--until", "2023"], [1]),
        (["--opening", "queens gambit"], [3, 2]),
        (["--opening", "sicilian defence"], [1]),
        (["--opening", "b20-c00"], [1, 4]),
        (["--fen", "rnbqkbnr/ppp1pppp/8/3p4/2PP4/8/PP2PPPP/RNBQKBNR b KQkq c3 0 9"], [3, 2]),
        (["--fen", "rnbqkbnr/ppp1pppp/8/3p4/2PP4/8/PP2PPPP/RNBQKBNR b - - 0 2"], []),
        (["--fen", "rnbqkbnr/ppp1pppp/8/3p4/2PP4/8/PP2PPPP/RNBQKBNR", "--since", "2024-02"], [3]),
        (["--limit", "1"], [3]),
    ],
)
def test_filters(add, find, flags, ids):
    add(*GAMES)
    assert [each["id"] for each in find(*flags)] == ids


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--player", "A%"], "no game of"),
        (["--color", "white"], "plywise profile"),
        (["--opening", "zzz"], "no opening"),
        (["--material", "QvR"], "KRPvKR"),
        (["--fen", "8/8"], "bad position"),
        (["--date", "2023-02-29"], "a day"),
    ],
)
def test_a_filter_that_can_mean_nothing_says_so(add, run, flags, cause):
    add(*GAMES)
    status = 2 if "--date" in flags else 1
    assert cause in run("library", "find", *flags, status=status).output


def test_the_list_fits_the_screen(add, run):
    from rich.cells import cell_len

    add(*GAMES)
    header, *rows, _, _ = run("library", "find").stdout.splitlines()
    assert {cell_len(row) for row in rows} == {len(header)}
    assert len(header) <= 80


def random_game(rng, number):
    """It castles, takes en passant and promotes whenever it can."""
    board = chess.Board.from_chess960_pos(rng.randrange(960)) if number % 3 else chess.Board()
    while len(board.move_stack) < 20 * number and (moves := list(board.legal_moves)):
        rare = [m for m in moves if board.is_castling(m) or board.is_en_passant(m) or m.promotion]
        passes = number == 4 and not board.is_check() and rng.random() < 0.1
        board.push(chess.Move.null() if passes else rng.choice(rare or moves))
    return board


def positions(end):
    board = end.root()
    yield board.copy(stack=False)
    for move in end.move_stack:
        board.push(move)
        yield board.copy(stack=False)


def material(board):
    men = "".join(sorted(board.board_fen(), key="KQRBNPkqrbnp12345678/".index)).rstrip("12345678/")
    return men.replace("k", "vk").upper()


def test_every_position_and_material_is_found_where_python_chess_has_it(add):
    rng = random.Random(1)
    ends = [random_game(rng, number) for number in range(10)]
    pinned = chess.Board("8/2p5/8/KP5r/8/8/8/4k3 b - - 0 1")  # ...c5 allows no en passant
    for board, moves in ((pinned, "c5 Ka4"), (chess.Board(), "e4 a6 e5 d5 Nf3 Nf6 Ng1 Ng8 a3")):
        list(map(board.push_san, moves.split()))
        ends.append(board)
    add(*(f"{chess.pgn.Game.from_board(end)}\n\n" for end in ends))
    seen = [board for end in ends for board in positions(end)]
    epds, materials = {}, {}
    for number, end in enumerate(ends, 1):
        for ply, board in enumerate(positions(end)):
            epds.setdefault(board.epd(), {}).setdefault(number, ply)
            for each in (board, board.mirror()):
                materials.setdefault(material(each), {}).setdefault(number, ply)
    with open_library() as library:
        for each in library.games():
            assert each.board().move_stack == ends[each.id - 1].move_stack
            assert (each.eco, each.opening) == (opening_name(ends[each.id - 1]) or ("", ""))
        for board in [*rng.sample(seen, 50), *ends, *seen[-13:]]:
            found = library.games(GameFilter(fen=board.fen(en_passant="fen")))
            assert {each.id: each.ply for each in found} == epds[board.epd()]
        for men in rng.sample(sorted(materials), 20):
            found = library.games(GameFilter(material=men))
            assert {each.id: each.ply for each in found} == materials[men]


def test_the_librarys_tree_counts_as_a_files_does(add, tmp_path):
    add(*GAMES, game("1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 Nf6 4. Ng1 Ng8 5. e4 c5", WhiteElo=1700))
    tree = OpeningTree(tmp_path / "tree", 40)
    list(count_games(TextFile(tmp_path / "added.pgn"), {None: tree}, (), pytest.fail))
    tree.finish()
    with open_library() as library:
        for stored in library.games():
            for board in positions(stored.board()):
                assert LibraryTree(library, GameFilter()).moves(board) == tree.moves(board)


def test_explore_takes_the_same_filters(add, run):
    add(*GAMES)
    run("profile", "--name", "Anna")
    assert "4 games" in run("explore").output
    assert "You as Black: 1 game" in run("library", "explore", "--color", "black").output
    assert "Ben as White: 1 game" in run("explore", "--player", "Ben", "--date", "2024").output


def test_a_found_game_opens_at_the_position(add, run):
    add(game("1. f3 e5 2. g4 Qh4#", "0-1"))
    fen = "rnbqkbnr/pppp1ppp/8/4p3/6P1/5P2/PPPPP2P/RNBQKBNR b"
    output = run("library", "find", "--fen", fen, "--open", "--ascii", stdin="quit\n").output
    assert "[P]" in next(line for line in output.splitlines() if line.startswith("4"))


def test_an_opening_is_found_by_its_other_name(add, find):
    add(game("1. e4 e5 2. Nf3 Nc6 3. Bb5"), game("1. e4 e5 2. Nf3 Nf6"))
    found = [[each["id"] for each in find("--opening", name)] for name in ("spanish", "Petroff")]
    assert found == [[1], [2]]
