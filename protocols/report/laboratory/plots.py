"""A page of line plots, above the tables that they were drawn from."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from plywise.protocols.report.rendering import render_page

LEFT, RIGHT, TOP, BOTTOM = 70, 500, 15, 285  # of the plotting area, in the template's view box
MOST_TICKS = 8


class Plot(NamedTuple):
    title: str
    x_name: str
    series: Mapping[str, Sequence[tuple[float, float]]]  # x is a whole number
    y_scale: Literal["logarithmic", "share"]


def plots_page(title: str, plots: Sequence[Plot], text: Sequence[str]) -> str:
    drawn = [_drawn(plot) for plot in plots if any(plot.series.values())]
    return render_page("plots.html", title=title, plots=drawn, text="\n".join(text))


def _drawn(plot: Plot) -> dict[str, Any]:
    xs, ys = zip(*(point for points in plot.series.values() for point in points), strict=True)
    step = _round_step((max(xs) - min(xs)) / MOST_TICKS)
    x_ticks = range(int(min(xs) // step * step), int(max(xs)) + step, step)
    height: Callable[[float], float] = float
    y_ticks = {share / 4: f"{share / 4:.0%}" for share in range(5)}
    if plot.y_scale == "logarithmic":
        height = math.log10
        powers = range(math.floor(height(min(ys))), math.floor(height(max(ys))) + 2)
        y_ticks = {power: f"{10**power:,}" for power in powers}

    def across(x: float) -> float:
        return _between(x, x_ticks[0], x_ticks[-1], LEFT, RIGHT)

    def up(y: float) -> float:
        return _between(y, min(y_ticks), max(y_ticks), BOTTOM, TOP)

    return {
        "title": plot.title,
        "x_name": plot.x_name,
        "x_ticks": [(across(x), f"{x:,}") for x in x_ticks],
        "y_ticks": [(up(y), name) for y, name in y_ticks.items()],
        "series": {
            name: [(across(x), up(height(y))) for x, y in points]
            for name, points in plot.series.items()
        },
    }


def _round_step(least: float) -> int:
    """
    >>> _round_step(0.4), _round_step(130), _round_step(600)
    (1, 200, 1000)
    """
    power = int(10 ** math.floor(math.log10(max(least, 1))))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def _between(value: float, low: float, high: float, start: int, end: int) -> float:
    return round(start + (end - start) * (value - low) / (high - low or 1), 1)
