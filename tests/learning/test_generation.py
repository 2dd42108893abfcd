"""Making shards: by self-play, from a teacher over a pipe, and on a cluster."""

import dataclasses
import sys
from pathlib import Path

import chess
import numpy as np
import pytest

from plywise.engine import FileError, PlywiseError
from plywise.engine.learning.data.generation import make_shard
from plywise.engine.learning.data.labellers import EngineLabeller, Recipe
from plywise.engine.learning.data.shards import find_shards, read_shard, write_shard
from plywise.engine.storage.container import Format

from support import installed_program, run_plywise
from support.models import board_of
from support.shards import RECIPE, fill

MATERIAL_TEACHER = (sys.executable, str(Path(__file__).with_name("material_teacher.py")))


def material(board):
    values = dict(zip(chess.PIECE_TYPES, (100, 300, 300, 500, 900, 0), strict=True))
    return sum(
        values[p.piece_type] * (1 if p.color == board.turn else -1)
        for p in board.piece_map().values()
    )


def test_self_play_samples_are_quiet_and_rewarded_consistently(shards):
    samples = read_shard(shards[0])[1]
    assert all(board_of(s).is_valid() and not board_of(s).is_check() for s in samples[::7])
    for_white = np.where(samples["turn"] == 0, samples["result"], -samples["result"])
    assert all(len(set(for_white[samples["game"] == game])) == 1 for game in set(samples["game"]))
    assert np.corrcoef(samples["score"], samples["result"])[0, 1] > 0.3


@pytest.mark.parametrize("pace", [{}, {"lines": 3, "stride": 2}, {"own_plies": 3}])
def test_a_teachers_score_lands_on_the_right_position_with_the_right_sign(pace):
    samples = make_shard(Recipe(1, 200, depth=1), EngineLabeller(MATERIAL_TEACHER, (), **pace), 0)
    assert [material(board_of(sample)) for sample in samples] == samples["score"].tolist()
    assert samples["score"].any()


def test_own_plies_spread_the_labels_over_more_games():
    def games(own_plies):
        teacher = EngineLabeller(MATERIAL_TEACHER, (), own_plies=own_plies)
        return len(set(make_shard(Recipe(1, 300, depth=1), teacher, 0)["game"]))

    assert games(own_plies=12) > 2 * games(own_plies=0)


def test_stockfish_teaches_through_the_command(tmp_path):
    teacher = installed_program("stockfish")
    arguments = [
        "--teacher",
        teacher,
        "--depth",
        2,
        "--lines",
        4,
        "--positions",
        3000,
        "--workers",
        1,
    ]
    assert run_plywise("train", "generate", tmp_path, *arguments).returncode == 0
    origin, samples = read_shard(*find_shards([tmp_path]))
    assert origin["teacher"].startswith("Stockfish")
    assert np.corrcoef(samples["score"], [material(board_of(s)) for s in samples])[0, 1] > 0.3


@pytest.mark.parametrize(
    ("teacher", "cause"),
    [
        (EngineLabeller((sys.executable, "-c", "pass"), ()), "never answered 'uciok'"),
        (EngineLabeller(MATERIAL_TEACHER, (("Contempt", "1"),)), "has no option Contempt"),
        (EngineLabeller((*MATERIAL_TEACHER, "cheat"), ()), "illegal move"),
    ],
)
def test_a_bad_teacher_is_named(teacher, cause):
    with pytest.raises(PlywiseError, match=cause):
        make_shard(Recipe(1, 10, depth=1), teacher, 0)


def test_generation_resumes_to_the_same_bytes_and_refuses_other_settings(shards, tmp_path):
    (tmp_path / shards[0].name).write_bytes(shards[0].read_bytes()[:-5])
    assert [p.read_bytes() for p in fill(tmp_path, shards=2)] == [
        p.read_bytes() for p in shards[:2]
    ]
    assert shards[0].read_bytes() != shards[1].read_bytes()
    with pytest.raises(PlywiseError, match="nodes was 100, and is 200"):
        fill(tmp_path, Recipe(seed=1, shard_size=1500, nodes=200))


def test_a_run_smaller_than_a_shard_can_be_extended_and_is_never_cut_down(shards, tmp_path):
    (small,) = fill(tmp_path, dataclasses.replace(RECIPE, shard_size=100), shards=1)
    first = read_shard(small)[1]
    assert [p.read_bytes() for p in fill(tmp_path, shards=2)] == [
        p.read_bytes() for p in shards[:2]
    ]
    assert read_shard(small)[1][:100].tobytes() == first.tobytes()
    fill(tmp_path, dataclasses.replace(RECIPE, shard_size=100), shards=1)
    assert small.read_bytes() == shards[0].read_bytes()


def test_a_shard_of_a_later_release_is_not_replaced(tmp_path):
    Format("training data", 99).write(tmp_path / "1-000000.shard", {}, {})
    with pytest.raises(FileError, match=r"format 99.*another folder"):
        fill(tmp_path, shards=1)


def test_impossible_samples_never_reach_a_trainer(shards, tmp_path):
    samples = read_shard(shards[0])[1].copy()
    samples["pieces"][3] = 0xFF
    write_shard(tmp_path / "bad.shard", {}, samples)
    with pytest.raises(FileError, match="impossible positions"):
        read_shard(tmp_path / "bad.shard")


def test_a_new_setting_with_a_default_orphans_no_shard(shards, tmp_path):
    @dataclasses.dataclass(frozen=True)
    class LaterRecipe(Recipe):
        novelty: int = 3

    (tmp_path / shards[0].name).write_bytes(shards[0].read_bytes())
    (kept,) = fill(tmp_path, LaterRecipe(**vars(RECIPE)), shards=1)
    assert kept.read_bytes() == shards[0].read_bytes()
    with pytest.raises(PlywiseError, match="novelty was 3, and is 4"):
        fill(tmp_path, LaterRecipe(**vars(RECIPE), novelty=4), shards=1)


def test_a_cluster_makes_the_same_shards(shards, tmp_path):
    distributed = pytest.importorskip("distributed")
    settings = ["--weights", "linear", "--nodes", 100, "--shard-size", 1500, "--positions", 3000]
    with distributed.LocalCluster(
        n_workers=2,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    ) as cluster:
        run_plywise(
            "train", "generate", tmp_path, *settings, "--scheduler", cluster.scheduler_address
        )
    assert [p.read_bytes() for p in find_shards([tmp_path])] == [p.read_bytes() for p in shards[:2]]
