"""A real scheduler on loopback. Workers that need a machine of their own are processes."""

import contextlib
import json
import os
import signal
import sys
import time

import pytest

from plywise.cli.support import workers as local
from plywise.cli.support.cluster import executor
from plywise.cli.support.cluster.connection import connected_cluster
from plywise.engine.errors import PlywiseError

from support import PLYWISE
from support.arena import (
    is_running,
    logged,
    mock,
    numbers_in,
    openings_file,
    started,
    wait_until,
)
from support.games import run_games

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals")


@pytest.fixture
def dask(monkeypatch):
    """Its workers are threads of this process."""
    monkeypatch.setattr(executor, "POLL_SECONDS", 0.05)
    settings = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=0, threads_per_worker=1, processes=False, **settings
    ) as cluster:
        yield cluster


def grow(dask, workers):
    dask.scale(workers)
    wait_until(lambda: len(dask.scheduler.workers) == workers)


def worker_name():
    return distributed.get_worker().name


def fail_on(*names):
    if worker_name() in names:
        raise PlywiseError("cannot find the engine")


def spin(marker):
    try:
        marker.write_text("running")
        while True:
            time.sleep(0.01)
    finally:
        marker.write_text("stopped")


def test_each_worker_is_checked_and_a_late_one_adds_its_slots(dask, capsys):
    grow(dask, 2)
    with connected_cluster(dask.scheduler_address) as cluster:
        with pytest.raises(PlywiseError, match=r"workers differ: worker tcp\S+ \(\d\) has \d, and"):
            cluster.require(worker_name)
        with pytest.raises(PlywiseError, match=r"no worker .* \(\d\): cannot find the engine"):
            cluster.require(fail_on, 0, 1)
        cluster.require(fail_on, 0)
        assert "(0): cannot find the engine" in capsys.readouterr().err
        assert cluster.slots == 1
        grow(dask, 3)
        wait_until(lambda: cluster.slots == 2)
        assert 0 not in {
            call.result(60) for call in [cluster.submit(worker_name) for _ in range(6)]
        }


def test_leaving_stops_the_work_on_a_worker(dask, tmp_path):
    grow(dask, 1)
    marker = tmp_path / "marker"
    with local.workers(None, dask.scheduler_address) as (cluster, _):
        cluster.submit(spin, marker)
        wait_until(marker.exists)
    wait_until(lambda: marker.read_text() == "stopped")


def test_work_that_outlasts_its_workers_or_its_scheduler_ends_in_one_line(
    dask, tmp_path, monkeypatch
):
    monkeypatch.setattr(executor, "MOST_LOST_WORKERS", 1)
    grow(dask, 1)
    with local.workers(None, dask.scheduler_address) as (cluster, _):
        doomed = cluster.submit(spin, tmp_path / "marker")
        wait_until((tmp_path / "marker").exists)
        grow(dask, 0)
        with pytest.raises(PlywiseError, match="died on one piece of work"):
            doomed.result(60)
        waiting = cluster.submit(worker_name)
        dask.sync(dask.scheduler.close)
        with pytest.raises(PlywiseError, match="lost the Dask scheduler"):
            waiting.result(90)


def test_a_match_outlasts_its_workers_and_loses_no_game(dask, tmp_path):
    pgn, log, said = tmp_path / "games.pgn", tmp_path / "log", tmp_path / "stderr"
    (bare := tmp_path / "bare").mkdir()
    (bare / "sitecustomize.py").write_text("import sys; sys.modules['plywise'] = None")
    worker = [sys.executable, "-m", "distributed.cli.dask_worker", dask.scheduler_address]
    worker += ["--no-nanny", "--no-dashboard", "--nthreads=1", "--host=127.0.0.1"]
    # On the first worker, the engine hangs in its first game.
    engine = mock(f"log:{log}", "proto=uci")
    arguments = [engine, engine, "--openings", openings_file(tmp_path), "--pgn", pgn, "--games", 4]
    arguments += ["--depth", 9, "--json", "--scheduler", dask.scheduler_address]
    with contextlib.ExitStack() as stack:
        first = stack.enter_context(started(*worker, env={**os.environ, "MOCK_FAILS": "hang"}))
        stack.enter_context(started(*worker, env={**os.environ, "PYTHONPATH": str(bare)}))
        wait_until(lambda: len(dask.scheduler.workers) == 2)
        errors = stack.enter_context(said.open("w"))
        match = stack.enter_context(started(*PLYWISE, "match", *arguments, stderr=errors))
        wait_until(lambda: logged(log)[0].count("go depth 9") == 3)
        first.send_signal(signal.SIGINT)
        wait_until(lambda: "no workers left" in said.read_text())
        dask.scale(1)
        report = json.loads(match.communicate(timeout=120)[0])
    wait_until(lambda: not any(map(is_running, logged(log)[1])))
    assert (report["engines"][0]["draws"], numbers_in(pgn)) == (4, [1, 2, 3, 4])
    assert "it cannot import this version of Plywise" in said.read_text()
    assert "Traceback" not in said.read_text()


def test_more_workers_than_one_pool_can_hold(monkeypatch):
    monkeypatch.setattr(local, "MOST_IN_A_POOL", 1)
    with local.workers(2, None) as (pools, _):
        calls = [pools.submit(os.getpid) for _ in range(2)]
        assert len({call.result(90) for call in calls}) == 2


def test_another_game_is_played_on_workers_as_it_is_here(dask):
    grow(dask, 2)
    command = "match tree,branching=3,depth=4 mcts,iterations=5 random --games 6 --seed 1 --json"
    there = run_games(f"{command} --scheduler {dask.scheduler_address}").stdout
    assert there == run_games(f"{command} --concurrency 1").stdout
    assert json.loads(there)["games"] == 6
