import io

import chess.pgn
import chess.polyglot
import pytest

from support.terminal import piped

LINES = """1. e4 e5 (1... c5 2. c3 d5 (2... Nf6 3. e5 Nd5 4. d4) 3. exd5 Qxd5 4. d4)
(1... e6 2. d4 d5 3. e5 c5 4. c3) 2. Nf3 Nc6 3. Bc4 Bc5 (3... Nf6 4. d3) 4. c3 Nf6 5. d3"""
LONG = " ".join(f"{file}3 {file}6 {file}4 {file}5" for file in "abcdefgh") + " Nf3 Nf6"


@pytest.fixture
def build(tmp_path):
    def build(moves, result, *flags):
        """The moves of the game that the book lacks, by python-chess, and what was said."""
        text = f'[Event "a"]\n[Result "{result}"]\n\n{moves} {result}\n'
        (tmp_path / "a.pgn").write_text(text)
        said = piped("book", "build", tmp_path / "a.pgn", "-o", tmp_path / "a.bin", *flags)
        nodes = list(chess.pgn.read_game(io.StringIO(text)).variations)
        for node in nodes:
            nodes += node.variations
        with chess.polyglot.open_reader(tmp_path / "a.bin") as book:
            offered = [[each.move for each in book.find_all(n.parent.board())] for n in nodes]
        return [
            n.san() for n, moves in zip(nodes, offered, strict=True) if n.move not in moves
        ], said

    return build


@pytest.mark.parametrize("moves", [LINES, LONG])
def test_every_line_of_a_repertoire_is_kept_to_its_end(build, moves):
    assert build(moves, "*")[0] == []


def test_a_given_depth_cuts_a_repertoire_too(build):
    assert build("1. e4 e5 (1... c5 2. c3) 2. Nf3", "*", "--depth", 2)[0] == ["Nf3", "c3"]


@pytest.mark.parametrize("moves", ["1. e4 e5 2. Nf3 f6? 3. Nxe5", "1. e4 e5 (1... f6 $4 2. d4)"])
def test_a_mistake_is_answered_but_not_played(build, moves):
    missing, said = build(moves, "*")
    assert missing == ["f6"] and "answered, but not played" in said


@pytest.mark.parametrize("comment", ["", "; which the kernel does not read\n"])
@pytest.mark.parametrize(("result", "flags"), [("1/2-1/2", []), ("*", ["--no-repertoire"])])
def test_variations_that_are_left_out_are_counted(build, comment, result, flags):
    missing, said = build(f"1. e4 {comment} e5 (1... c5) 2. Nf3", result, *flags)
    assert missing == ["c5"] and "variations were left out: 1." in said


def test_a_repertoire_may_have_a_result(build):
    assert build(LINES, "1-0", "--repertoire")[0] == []
