"""Labels from a Stockfish network file, against plain NumPy and against Stockfish itself."""

import re
import struct
import subprocess

import chess
import numpy as np
import pytest

from plywise.engine import FileError, PlywiseError
from plywise.engine.evaluation.weights_file import shipped_model
from plywise.engine.learning.data.dataset import Dataset
from plywise.engine.learning.data.generation import make_shard
from plywise.engine.learning.data.labellers import NetworkLabeller, Recipe, SelfPlay
from plywise.engine.learning.data.shards import WALK, find_shards, read_shard, write_shard
from plywise.engine.learning.data.walks import NEW_GAME, Walk, samples_along

from support import installed_stockfish, run_plywise
from support.models import board_of

WIDTH, FEATURES = 128, 22_528


def leb128(numbers):
    """For numbers that fit two bytes, each in as few as it needs."""
    numbers = numbers.ravel()
    is_long = (numbers < -64) | (numbers > 63)
    digits = np.stack([numbers & 127 | is_long << 7, numbers >> 7 & 127], axis=1).astype(np.uint8)
    body = digits[np.stack([np.ones_like(is_long), is_long], axis=1)].tobytes()
    return b"COMPRESSED_LEB128" + struct.pack("<I", len(body)) + body


class MadeUpNetwork:
    def __init__(self):
        draw = np.random.default_rng(1).integers
        self.biases, self.weights = draw(0, 100, WIDTH), draw(-20, 21, (FEATURES, WIDTH), np.int16)
        self.weights[::7, ::9] *= 8
        self.material = draw(-3000, 3000, (FEATURES, 8))
        shapes = [(16, WIDTH), (32, 32), (1, 32)]
        self.heads = [
            [(draw(-999, 3000, shape[0]), draw(-40, 41, shape)) for shape in shapes]
            for _ in range(8)
        ]

    def as_bytes(self):
        parts = [struct.pack("<III", 0x7AF32F20, 1, 4), b"test", bytes(4)]
        parts += map(leb128, (self.biases, self.weights, self.material))
        for head in self.heads:
            parts.append(bytes(4))
            parts += [b.astype("<i4").tobytes() + w.astype("i1").tobytes() for b, w in head]
        return b"".join(parts)

    def centipawns(self, board):
        pieces, inputs, materials = board.piece_map(), [], []
        head = (len(pieces) - 1) // 4
        for side in (board.turn, not board.turn):
            flip = (0 if side else 56) ^ (7 if board.king(side) % 8 < 4 else 0)
            rank, file = divmod(board.king(side) ^ flip, 8)
            rows = [
                704 * (4 * (7 - rank) + 7 - file)
                + 64 * min(2 * (piece.piece_type - 1) + (piece.color != side), 10)
                + (square ^ flip)
                for square, piece in pieces.items()
            ]
            first, second = (self.biases + self.weights[rows].sum(0)).clip(0, 127).reshape(2, -1)
            inputs += list(first * second // 128)
            materials.append(self.material[rows, head].sum())
        (b1, w1), (b2, w2), (b3, w3) = self.heads[head]
        y = b1 + w1 @ inputs
        hidden = np.concatenate([y[:15] ** 2 >> 19, y[:15] >> 6, [0, 0]]).clip(0, 127)
        output = (b3 + w3 @ (b2 + w2 @ hidden >> 6).clip(0, 127))[0] + int(y[15] * 9600 / 8128)
        value = int(output / 16) + int((materials[0] - materials[1]) / 32)
        points = sum((1, 3, 3, 5, 9, 0)[piece.piece_type - 1] for piece in pieces.values())
        cubic = [-13.50030198, 40.92780883, -36.82753545, 386.83004070]
        return round(100 * value / np.polyval(cubic, min(max(points, 17), 78) / 58))


@pytest.fixture(scope="module")
def made_up(tmp_path_factory):
    network, path = MadeUpNetwork(), tmp_path_factory.mktemp("teacher") / "made-up.nnue"
    path.write_bytes(network.as_bytes())
    return network, path


def walk_of(path, labels, index=0, sample_rate=0, **settings):
    teacher = NetworkLabeller.by(path, shipped_model("network"), sample_rate, 3 * (not sample_rate))
    return make_shard(Recipe(1, labels, **settings), teacher, index)


def test_labels_are_the_networks_output_in_quiet_positions_of_all_phases(made_up):
    network, path = made_up
    walk = walk_of(path, 6000)
    samples = samples_along(walk)
    assert len(samples) == 6000 and walk.words.nbytes < 8 * len(samples)
    boards = [board_of(sample) for sample in samples[::20]]
    assert [network.centipawns(board) for board in boards] == samples["score"][::20].tolist()
    assert samples["score"].std() > 50
    assert not any(board.is_check() for board in boards)
    assert len({(len(board.piece_map()) - 1) // 4 for board in boards}) >= 7


@pytest.fixture(scope="module")
def trees(made_up):
    return walk_of(made_up[1], 20_000, sample_rate=4, nodes=200)


def test_trees_hold_positions_with_captures_to_make_and_after_a_pass(made_up, trees):
    samples = samples_along(trees)
    assert len(samples) == 20_000 and trees.words.nbytes < 8 * len(samples)
    assert (trees.words == 0).sum() > 20
    boards = [board_of(sample) for sample in samples[::100]]
    assert [made_up[0].centipawns(board) for board in boards] == samples["score"][::100].tolist()
    assert all(board.is_valid() and not board.is_check() for board in boards)

    def wins_material(board):
        captures = board.generate_legal_captures()
        return any(not board.is_attacked_by(not board.turn, move.to_square) for move in captures)

    assert 0.15 < np.mean([wins_material(board) for board in boards]) < 0.7


def test_a_fit_to_trees_is_validated_on_their_deep_searches_alone(made_up, trees, tmp_path):
    write_shard(tmp_path / "1.shard", {"sample_rate": 4}, trees)
    write_shard(tmp_path / "2.shard", {}, walk_of(made_up[1], 500))
    samples, data = samples_along(trees), Dataset(find_shards([tmp_path]))
    assert data.validation.tobytes() == samples[samples["game"] == 0].tobytes()
    assert "deep searches" in data.validation_name

    def moves_per_label(game):
        words = np.split(trees.words, np.flatnonzero(trees.words >= NEW_GAME - 1))[1 + game]
        return (words < 2**15).sum() / (samples["game"] == game).sum()

    assert moves_per_label(0) > 2 * moves_per_label(1)


def test_games_begin_from_the_openings_given(made_up, tmp_path):
    fens = ["4k3/pp6/8/8/8/8/5PPP/R3K3 b Q - 0 1", "4k3/8/2n5/3pP3/8/8/8/4KB2 w - d6 0 1"]
    (tmp_path / "starts.epd").write_text("\n".join(fens))
    command = ["train", "generate", tmp_path, "--teacher-network", made_up[1], "--workers", 1]
    run_plywise(*command, "--positions", 9000, "--openings", tmp_path / "starts.epd")
    (shard,) = find_shards([tmp_path])
    assert {fen.decode() for fen in WALK.read(shard).arrays["starts"]} == set(fens)
    assert np.bitwise_count(read_shard(shard)[1]["occupied"]).max() == 8
    with pytest.raises(PlywiseError, match="at most 32 pieces"):
        walk_of(made_up[1], 9, openings=(chess.STARTING_FEN.replace("8/8/8/8", "8/8/N7/8"),))


def test_with_nodes_the_first_game_is_that_of_self_play(made_up):
    recipe = Recipe(1, 30, nodes=200, exploration=0)
    played = make_shard(recipe, SelfPlay(shipped_model("network")), 0)
    game = set(played["occupied"][played["game"] == 0])

    def share_reached(nodes):
        labelled = samples_along(walk_of(made_up[1], 400, nodes=nodes, exploration=0))
        return len(game & set(labelled["occupied"])) / len(game)

    assert share_reached(200) > 0.75 > share_reached(None)


def test_labels_agree_with_stockfishs_eval(tmp_path):
    program = installed_stockfish("17.1")
    subprocess.check_output(program, input=b"export_net large.nnue small.nnue\n", cwd=tmp_path)
    samples = samples_along(walk_of(tmp_path / "large.nnue", 8000))[::20]
    questions = "".join(f"position fen {board_of(each).fen()}\neval\n" for each in samples)
    answers = subprocess.check_output(program, input=questions, encoding="utf-8")
    pawns = re.findall(r"NNUE evaluation +([-+0-9.]+)", answers)
    for_white = np.where(samples["turn"] == 0, samples["score"], -samples["score"])
    assert [round(100 * float(each)) for each in pawns] == for_white.tolist()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda good: b"\x16" + good[1:], "its version is 0x7af32f16"),
        (lambda good: good[:20] + leb128(np.zeros(2560, int)), "its width is 2560"),
        (lambda good: good.replace(b"LEB128", b"LEB129"), "not compressed as theirs"),
        (lambda good: good[:20] + leb128(np.zeros(WIDTH, int)) * 3, "fewer than 22,528 features"),
        (lambda good: good[:-1], "ends too soon"),
        (lambda good: good + b"\0", "later layers are larger"),
        (lambda good: b"", "ends too soon"),
    ],
)
def test_another_kind_of_file_is_refused_by_name(made_up, tmp_path, spoil, cause):
    (tmp_path / "other.nnue").write_bytes(spoil(made_up[1].read_bytes()))
    with pytest.raises(FileError, match=rf"other\.nnue is not a Stockfish 17\.1 network.*{cause}"):
        walk_of(tmp_path / "other.nnue", 10)


def test_a_worker_with_another_teacher_is_refused(made_up):
    teacher = NetworkLabeller(made_up[1], "the digest of another file", shipped_model("network"))
    with pytest.raises(FileError, match="not the network that this run began with"):
        make_shard(Recipe(1, 10), teacher, 0)


def test_a_spoiled_walk_is_refused_or_holds_only_legal_positions(made_up, tmp_path):
    good, chance, refused = walk_of(made_up[1], 60), np.random.default_rng(0), 0
    for _ in range(60):
        walk = Walk(good.words.copy(), good.starts)
        walk.words[chance.integers(len(walk.words))] ^= 1 << int(chance.integers(16))
        write_shard(tmp_path / "spoiled.shard", {}, walk)
        try:
            samples = read_shard(tmp_path / "spoiled.shard")[1]
        except FileError:
            refused += 1
        else:
            assert all(board_of(sample).status() == chess.STATUS_VALID for sample in samples)
    assert refused > 25
    assert samples_along(Walk(good.words[1:], good.starts)) is None
    assert samples_along(Walk(good.words, good.starts[1:])) is None


def test_the_command_resumes_and_repeats_on_a_cluster(made_up, tmp_path):
    distributed = pytest.importorskip("distributed")
    command = ["train", "generate", tmp_path, "--teacher-network", made_up[1], "--shard-size", 500]
    local = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, **local) as cluster:
        run_plywise(*command, "--positions", 500, "--scheduler", cluster.scheduler_address)
        first_written = find_shards([tmp_path])[0].stat().st_mtime_ns
        run_plywise(*command, "--positions", 1000, "--scheduler", cluster.scheduler_address)
    first, second = find_shards([tmp_path])
    assert first.stat().st_mtime_ns == first_written
    origin, samples = read_shard(second)
    assert re.fullmatch(r"Stockfish 17\.1 network nn-[0-9a-f]{12}", origin["teacher"])
    assert samples.tobytes() == samples_along(walk_of(made_up[1], 500, 1, 4, nodes=200)).tobytes()
    assert samples.tobytes() != read_shard(first)[1].tobytes()
