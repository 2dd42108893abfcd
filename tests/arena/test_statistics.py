import dataclasses
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plywise.engine.errors import PlywiseError
from plywise.protocols.arena.statistics import Sprt, estimate


@pytest.mark.parametrize(
    ("counts", "model", "bounds", "llr", "verdict"),
    [
        ([365, 16618, 36229, 16974, 390], "normalized", (0, 2), 2.25, None),
        ([127, 4883, 10712, 5150, 104], "normalized", (-1.75, 0.25), 3.01, "H1"),
        ([0, 0, 0, 0, 5550], "normalized", (0, 5), 111.82, "H1"),
        ([223, 9863, 21279, 10037, 246], "logistic", (0.5, 2.5), -3.07, "H0"),
    ],
)
def test_likelihood_ratios_equal_those_of_fastchess(counts, model, bounds, llr, verdict):
    sprt = Sprt(*bounds, model=model)
    assert sprt.llr(counts) == pytest.approx(llr, abs=0.03)
    assert sprt.verdict(counts) == verdict
    assert sprt.bounds == pytest.approx((-2.944, 2.944), abs=0.001)


@pytest.mark.parametrize(
    ("counts", "figures", "los"),
    [
        ([34, 54, 63, 64, 75], (55.58, 27.65, 57.94, 28.28), 1.0),
        ([332, 433, 498, 333, 334], (-8.64, 10.33, -9.17, 10.96), 0.0505),
    ],
)
def test_estimates_equal_those_of_fastchess(counts, figures, los):
    found = estimate(counts)
    assert dataclasses.astuple(found)[1:5] == pytest.approx(figures, abs=0.01)
    assert found.los == pytest.approx(los, abs=0.0001)


@pytest.mark.parametrize(
    ("counts", "text"),
    [([0, 0, 9], "won all"), ([9, 0, 0], "lost all"), ([0, 9, 0], "+0.0 ± ?"), ([0, 0, 0], "-")],
)
def test_results_without_spread_are_put_in_words(counts, text):
    assert estimate(counts).elo_text == text


@given(
    st.lists(st.sampled_from([0, 0, 1, 2, 50, 100_000]), min_size=5, max_size=5),
    st.sampled_from([(0, 5), (-200, 200), (100, 200)]),
    st.sampled_from(["normalized", "logistic"]),
)
def test_every_figure_is_finite_and_the_opponents_is_its_opposite(counts, bounds, model):
    ours, theirs = estimate(counts), estimate(counts[::-1])
    assert all(figure is None or math.isfinite(figure) for figure in dataclasses.astuple(ours))
    assert math.isfinite(Sprt(*bounds, model=model).llr(counts))
    if ours.elo is not None:
        assert ours.elo == pytest.approx(-theirs.elo, abs=1e-6)
    assert (ours.los is None) == (ours.error is None)
    if ours.los is not None:
        assert ours.los == pytest.approx(1 - theirs.los)


@pytest.mark.parametrize("arguments", [(5, 0), (0, math.nan), (0, 1e9), (0, 5, 0), (0, 5, 0.1, 1)])
def test_senseless_tests_are_refused(arguments):
    with pytest.raises(PlywiseError, match="SPRT needs"):
        Sprt(*arguments)
