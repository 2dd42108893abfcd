"""A sound envelope with any contents gives weights, rounds or samples, or else a reason."""

import contextlib
import json

import chess
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plywise.engine import Engine, FileError, PlywiseError
from plywise.engine.evaluation.linear import LinearModel
from plywise.engine.evaluation.weights_file import LINEAR, NETWORK, read_model, write_model
from plywise.engine.learning.data.shards import SHARD, WALK, read_shard
from plywise.engine.learning.reinforcement import SelfPlayLoop, SelfPlaySettings
from plywise.engine.storage.container import read_any

from support.models import random_learner

ODD_VALUES = st.sampled_from(
    [None, True, -1, 0, 2, 32.0, 1e308, 10**400, float("nan"), "", "8", [], [1], {}, {"a": 1}]
)
ODD_ARRAYS = st.builds(
    np.ones,
    st.lists(st.sampled_from([0, 1, 2, 32]), max_size=3),
    st.sampled_from(["u1", "<i2", ">i2", "<i4", "<f4", "S2"]),
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("any") / "file"


def spoil(data, fields, values):
    """Replace or drop one field, at any depth."""
    name = data.draw(st.sampled_from(sorted(fields)))
    if isinstance(fields[name], dict) and fields[name] and data.draw(st.booleans()):
        spoil(data, fields[name], values)
    elif data.draw(st.booleans()):
        fields[name] = data.draw(values)
    else:
        del fields[name]


@given(st.data(), st.sampled_from([NETWORK, LINEAR]))
def test_weights(path, data, kind):
    write_model(path, random_learner().model() if kind is NETWORK else LinearModel.material_only())
    contents = read_any(path, kind)
    parts = [(contents.details, ODD_VALUES), (contents.arrays, ODD_ARRAYS)]
    spoil(data, *data.draw(st.sampled_from(parts)))
    kind.write(path, contents.details, contents.arrays)
    with contextlib.suppress(FileError):
        assert sum(read_model(path).calibration.win_draw_loss(50)) == 1000
        score = Engine(hash_mb=1, eval_file=str(path)).evaluate(chess.Board()).score
        assert isinstance(score.centipawns, int)


@given(st.sampled_from([SHARD, WALK]), st.sampled_from(["samples", "steps"]), ODD_ARRAYS)
def test_shards(path, kind, name, array):
    kind.write(path, {}, {name: array})
    with contextlib.suppress(FileError):
        assert len(read_shard(path)[1]) == 0


@given(st.data())
def test_rounds(path, data):
    settings, played = SelfPlaySettings(2000, 50, 2, 1), {"number": 1, "score": 0.6, "elo": "+70"}
    state = {"version": 1, "regimen": dict(vars(settings)), "rounds": [played]}
    spoil(data, data.draw(st.sampled_from([state, played])), ODD_VALUES)
    path.with_name("rounds.json").write_text(json.dumps(state))
    with contextlib.suppress(PlywiseError):
        loop = SelfPlayLoop(path.parent, LinearModel.material_only(), settings)
        assert all(each.is_promoted in (True, False) for each in loop.rounds)
