"""Our Syzygy prober against python-chess's, on sound files, made-up headers and damaged files."""

import itertools
import random
import shutil

import chess
import chess.syzygy
import pytest

from plywise.engine import Engine, FileError, Limits
from plywise.engine.board.conversion import position_from
from plywise.engine.endgame.syzygy import WIN, Syzygy, collection, probing
from plywise.engine.endgame.syzygy.header import CONSTANT, DTZ_MAGIC, WDL_MAGIC

from support import reference_data, reference_files
from support.conversation import Conversation
from support.endgames import random_positions

# White wins by taking the rook, which leaves four men.
FIVE_MEN = "8/8/8/3k4/8/8/r7/1KBN4 w - - 0 1"
SHALLOW = Limits(depth=6)


def engine_with(folder=None, **settings):
    messages, path = [], str(folder or reference_data("syzygy"))
    settings = {"hash_mb": 1, "endgame_tables": False, "syzygy_path": path, **settings}
    return Engine(on_message=messages.append, **settings), messages


def test_every_table_agrees_with_python_chess(monkeypatch):
    monkeypatch.setattr(collection, "MOST_OPEN_FILES", 20)
    folder = reference_data("syzygy")
    ours = Syzygy([folder], pytest.fail)
    with chess.syzygy.open_tablebase(folder) as theirs:
        for name in (path.stem for path in reference_files("syzygy", "*.rtbw")):
            ours.close_if_crowded()
            for board in random_positions(name, 12):
                expected = (theirs.probe_wdl(board), theirs.probe_dtz(board))
                assert (ours.wdl(board), ours.dtz(board)) == expected, board.fen()
                assert ours.missing_files(board) == []


def test_published_probes():
    tables = Syzygy([reference_data("syzygy")], pytest.fail)
    lines = reference_data("syzygy/probes.epd").read_text().splitlines()
    assert len(lines) == 200
    for board, expected in map(chess.Board.from_epd, lines):
        assert (tables.wdl(board), tables.dtz(board)) == (expected["wdl"], expected["dtz"])


def made_up_table(name, is_wdl, chance):
    """A file with a random order of men and of factors, in which every part holds one value."""
    white, black = name.split("v")
    letters = white + black.lower()
    kinds = sorted(set(letters))
    pawns = sorted((each for each in kinds if each in "Pp"), key=letters.count)
    unique = [each for each in kinds if letters.count(each) == 1]

    def nibbles():
        leaders = pawns or chance.sample(unique, min(len(unique), 3))
        others = [each for each in kinds if each not in leaders]
        lineup = leaders + chance.sample(others, len(others))
        orders = chance.sample(range(len(others) + max(len(pawns), 1)), max(len(pawns), 1))
        codes = [
            " PNBRQK  pnbrqk".index(each) for each in lineup for _ in range(letters.count(each))
        ]
        return orders + codes

    files, sides = 4 if pawns else 1, 2 if is_wdl and white != black else 1
    content = bytearray(WDL_MAGIC if is_wdl else DTZ_MAGIC)
    content.append((white != black) + 2 * bool(pawns))
    for _ in range(files):
        content.extend(low + 16 * high for low, high in zip(nibbles(), nibbles(), strict=True))
    content += bytes(len(content) % 2) + bytes([CONSTANT, 0]) * files * sides
    return content + bytes(-len(content) % 64 + 16)


@pytest.mark.parametrize(
    "name",
    [
        *("KRPvKR", "KNNNvK", "KPPvKP", "KBBvKN", "KRRvKRR", "KPPvKPP", "KRBvKNN", "KQPvKQP"),
        *("KPPPPPvK", "KPPPvKPP", "KQRBvKQN", "KBBBvKNN", "KRNPvKRP"),
    ],
)
@pytest.mark.parametrize("is_wdl", [True, False])
def test_up_to_seven_men_are_indexed_as_in_python_chess(tmp_path, monkeypatch, name, is_wdl):
    """Such tables are too large to keep, so both probers are stopped before they decompress."""
    if not hasattr(getattr(chess.syzygy, "_Table", None), "decompress_pairs"):
        pytest.skip("this python-chess has other internals")
    path, expected, found = tmp_path / f"{name}.rtb{'w' if is_wdl else 'z'}", [], []
    path.write_bytes(made_up_table(name, is_wdl, random.Random(name)))
    monkeypatch.setattr(
        chess.syzygy._Table, "decompress_pairs", lambda *a: expected.append(a[2]) or 0
    )
    monkeypatch.setattr(probing, "value_at", lambda _, index: found.append(index) or 0)
    prober = Syzygy([tmp_path], lambda _: None)._prober
    with (chess.syzygy._WdlTable if is_wdl else chess.syzygy._DtzTable)(str(path)) as theirs:
        for board in random_positions(name, 25):
            theirs.probe_wdl_table(board) if is_wdl else theirs.probe_dtz_table(board, WIN)
            probing._stored(prober, position_from(board), 0 if is_wdl else 1, WIN)
    assert found == expected and len(set(found)) > 5


@pytest.mark.parametrize("name", ["KPvK.rtbw", "KPvK.rtbz", "KRvK.rtbz", "KNNvK.rtbw"])
def test_damage_anywhere_gives_a_value_or_names_the_file(tmp_path, name):
    for path in reference_files("syzygy", "K?vK.*"):
        shutil.copyfile(path, tmp_path / path.name)
    sound, chance = reference_data(f"syzygy/{name}").read_bytes(), random.Random(name)
    boards, named = list(random_positions(name[:-5], 10)), 0
    for trial in range(60):
        damaged = bytearray(sound)
        reach = min(len(sound), 8 * 2 ** (trial % 12))
        for _ in range(1 + reach // 50):
            damaged[chance.randrange(reach)] = chance.randrange(256)
        (folder := tmp_path / str(trial)).mkdir()
        (folder / name).write_bytes(damaged)
        tables = Syzygy([folder, tmp_path], pytest.fail)
        for board, ask in itertools.product(boards, (tables.wdl, tables.dtz)):
            try:
                assert abs(ask(board) or 0) <= (WIN if ask == tables.wdl else 2**18)
            except FileError as error:
                assert str(error) == f"{folder / name} is damaged"
                named += 1
    assert named > 10


@pytest.mark.parametrize("threads", [1, 2])
def test_the_search_sees_a_win_beyond_a_capture(threads):
    engine, messages = engine_with(threads=threads)
    result = engine.analyse(chess.Board(FIVE_MEN), SHALLOW)
    assert (result.move.uci(), result.score.mate, result.score.centipawns) == ("b1a2", None, 19_999)
    assert result.table_hits > 0 and result.ponder and messages == []
    engine.configure(syzygy_probe_depth=100)
    assert engine.analyse(chess.Board(FIVE_MEN), SHALLOW).score.centipawns < 10_000


def test_the_search_sees_a_draw_that_the_material_hides_and_a_mate_inside_the_tables():
    engine, _ = engine_with()
    wrong_bishop = chess.Board("7k/8/8/7P/8/8/n7/1K1B4 w - - 0 1")
    capture = Limits(depth=6, moves=[chess.Move.from_uci("b1a2")])
    assert engine.analyse(wrong_bishop, capture).score.centipawns == 0
    mating = engine.analyse(chess.Board("7k/8/5K2/8/8/8/8/1Q3b1n w - - 0 1"), Limits(depth=12))
    assert mating.score.mate == 2


def test_a_cursed_win_is_a_draw_unless_the_rule_is_off(tmp_path):
    """No win of four men is cursed, so one is made up: that of bishop and knight."""
    table = made_up_table("KBNvK", True, random.Random(1))
    lost, cursed = bytes([CONSTANT, 0] * 2), bytes([CONSTANT, 3, CONSTANT, 1])
    (tmp_path / "KBNvK.rtbw").write_bytes(table.replace(lost, cursed))
    engine, _ = engine_with(tmp_path)
    capture = Limits(depth=4, moves=[chess.Move.from_uci("b1a2")])
    assert engine.analyse(chess.Board(FIVE_MEN), capture).score.centipawns == 0
    engine.configure(syzygy_fifty_move_rule=False)
    assert engine.analyse(chess.Board(FIVE_MEN), capture).score.centipawns == 19_999


@pytest.mark.parametrize(
    ("clock", "has_rule", "wins"), [(96, True, 1), (97, True, 1), (98, True, 0), (98, False, 1)]
)
def test_a_rounded_distance_does_not_hide_the_fifty_move_rule(clock, has_rule, wins):
    engine, _ = engine_with(syzygy_fifty_move_rule=has_rule)
    score = engine.analyse(chess.Board(f"8/8/7p/K3k3/P7/8/8/8 w - - {clock} 90"), SHALLOW).score
    assert score.centipawns > 10_000 if wins else score.centipawns == 0


def test_a_table_that_the_search_finds_damaged_is_named_once(tmp_path):
    (tmp_path / "KBNvK.rtbw").write_bytes(WDL_MAGIC + bytes(76))
    engine, messages = engine_with(tmp_path)
    for _ in range(2):
        engine.new_game()
        assert engine.play(chess.Board(FIVE_MEN), SHALLOW).source == "search"
    assert messages == [f"{tmp_path / 'KBNvK.rtbw'} is damaged"]


def test_a_host_is_told_how_many_tables_there_are():
    with Conversation() as uci:
        option = f"setoption name SyzygyPath value {reference_data('syzygy')}"
        lines = uci.ask(option, f"position fen {FIVE_MEN}", "go depth 4", until="bestmove")
    assert lines[0] == "info string Syzygy: found 35 WDL and 35 DTZ tables, of up to 4 men"
    assert " score cp 19999 " in lines[-2] and " tbhits 0 " not in lines[-2]
