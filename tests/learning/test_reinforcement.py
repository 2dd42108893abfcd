"""The self-play loop."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from plywise.engine import FileError
from plywise.engine.evaluation.linear import LinearModel
from plywise.engine.evaluation.weights_file import read_model
from plywise.engine.learning.data.shards import find_shards
from plywise.engine.learning.reinforcement import SelfPlayLoop, SelfPlaySettings

from support import run_plywise


def test_only_a_winner_is_promoted(tmp_path):
    def champion_after(score):
        loop = SelfPlayLoop(tmp_path, LinearModel.material_only(), SelfPlaySettings(2000, 50, 2, 1))
        with ThreadPoolExecutor(1) as executor:
            loop.play_round(executor, 1, lambda *_: (score, ""), lambda *_: None)
        return loop.champion_path.read_bytes()

    assert champion_after(0.5) == (tmp_path / "round-000.weights").read_bytes()
    assert champion_after(0.6) == (tmp_path / "round-002.weights").read_bytes()


def test_damaged_rounds_are_refused_and_so_are_weights_without_them(tmp_path):
    def begin():
        SelfPlayLoop(tmp_path, LinearModel.material_only(), SelfPlaySettings(2000, 50, 2, 1))

    begin()
    log, won = tmp_path / "rounds.json", '[{"number": 1, "score": 1, "elo": ""}]'
    log.write_text(log.read_text().replace("[]", won))
    with pytest.raises(FileError, match="checksum"):
        begin()
    log.unlink()
    (tmp_path / "round-000.weights").unlink()
    with pytest.raises(FileError, match="another folder"):
        begin()


def test_the_commands_work_end_to_end(tmp_path):
    small = ["--positions", 2000, "--nodes", 50, "--games", 2, "--rounds", 1, "--workers", 1]
    assert "Round 1: " in run_plywise("train", "selfplay", tmp_path, *small).stdout
    assert len(json.loads((tmp_path / "rounds.json").read_text())["rounds"]) == 1
    network = tmp_path / "small.weights"
    run_plywise("train", "fit", tmp_path, "-o", network, "--width", 32, "--threads", 2)
    assert read_model(network).provenance["labelled_by"] == ["self-play"]
    assert "wins half" in run_plywise("train", "calibrate", network, tmp_path).stdout
    refused = run_plywise("train", "fit", tmp_path, "-o", network, "--width", 100)
    assert "multiple of 32" in refused.stderr
    shard = find_shards([tmp_path])[0]
    assert "without --force" in run_plywise("train", "fit", tmp_path, "-o", shard).stderr
