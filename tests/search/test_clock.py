"""How the clock is divided among the moves."""

import chess
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plywise.engine import Clock, Engine, Limits
from plywise.engine.search.driver import deepening
from plywise.engine.search.driver.clock import Stability, budget_for, time_factor
from plywise.engine.search.tunables import TIME_SCALING_DEPTH


@given(
    st.floats(-1, 10_000),
    st.floats(0, 100),
    st.none() | st.integers(0, 100),
    st.integers(0, 10_000),
    st.floats(0, 1),
)
def test_the_budget_stays_within_the_clock(remaining, increment, to_go, move_number, overhead):
    budget = budget_for(Limits(clock=Clock(remaining, increment, to_go)), move_number, overhead)
    assert 0 <= budget.soft <= budget.hard <= 0.8 * max(remaining - overhead, 0)
    assert budget.soft >= (remaining - overhead) / 500


def test_later_moves_get_more_of_what_is_left_but_not_in_sudden_death():
    def soft(move_number, increment):
        return budget_for(Limits(clock=Clock(100, increment)), move_number, 0).soft

    assert 2 * soft(1, 0.01) < soft(30, 0.01) < soft(80, 0.01)
    assert soft(1, 0) < soft(30, 0) == soft(80, 0)


def stability_after(*depths):
    stability = Stability()
    for depth in depths:
        stability.note_depth(*depth)
    return stability


def test_the_clock_is_spent_where_the_choice_wavers_has_rivals_or_goes_badly():
    steady = [(True, 0, 30)] * 9
    settled = stability_after(*steady)
    calm = time_factor(settled, best_move_node_share=0.95, score_drop=0)
    assert calm < 1 < time_factor(Stability(), 0.5, 0)
    for last in [(False, 1, 30), (True, 2, 30), (True, 0, 90)]:
        assert calm < time_factor(stability_after(*steady, last), 0.95, 0)
    assert calm < time_factor(settled, 0.6, 0) and calm < time_factor(settled, 0.95, 50)
    assert time_factor(settled, 0.95, -50) < calm
    assert time_factor(stability_after(*steady * 11), 1, -30_000) > 0.25
    assert time_factor(stability_after(*[(False, 3, 0)] * 99), 0, 30_000) < 10


@pytest.mark.parametrize(("factor", "stops"), [(0, True), (10**9, False)])
def test_urgency_decides_whether_another_depth_is_begun(monkeypatch, factor, stops):
    monkeypatch.setattr(deepening, "time_factor", lambda *_: factor)
    limits = Limits(clock=Clock(100_000), depth=TIME_SCALING_DEPTH + 2)
    depth = Engine(hash_mb=1).analyse(chess.Board(), limits).depth
    assert depth == (TIME_SCALING_DEPTH if stops else limits.depth)
