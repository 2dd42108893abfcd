"""How `plywise tune` shows each parameter's path."""

from typing import Any

from plywise.cli.support.columns import in_columns
from plywise.protocols.arena.standings import Standings
from plywise.protocols.arena.tuning.spsa import Parameter, Spsa

JSON_VERSION = 1
STAGES = 5  # columns of the path, after the start
MOST_MOVERS = 4


def path_table(spsa: Spsa, most_rows: int | None = None) -> list[str]:
    """If not all fit, the parameters that have moved furthest."""
    path = spsa.path
    points = [path[n] for n in sorted({(len(path) - 1) * n // STAGES for n in range(STAGES + 1)})]
    titles = ["Parameter", "Range", "Start", *(f"{2 * trials:,}" for trials, _ in points[1:])]
    titles[-1] += " games" if points[1:] else ""
    rows = []
    for index in sorted(_furthest_first(spsa)[:most_rows]):
        each = spsa.parameters[index]
        span = f"{each.setting(each.low)} to {each.setting(each.high)}"
        stages = (_figure(each, values[index]) for _, values in points)
        rows.append([each.name, span, *stages, str(each.setting(spsa.values[index]))])
    return in_columns([[*titles, "Tuned"], *rows])


def movers(spsa: Spsa) -> str:
    shown = [(spsa.parameters[n], spsa.values[n]) for n in _furthest_first(spsa)[:MOST_MOVERS]]
    more = ["..."] if len(spsa.parameters) > MOST_MOVERS else []
    return ", ".join([*(f"{each.name} {_figure(each, value)}" for each, value in shown), *more])


def as_json(spsa: Spsa, standings: Standings) -> dict[str, Any]:
    path, parameters = spsa.path, list(enumerate(spsa.parameters))
    return {
        "version": JSON_VERSION,
        "complete": standings.is_complete,
        "games": len(standings.played),
        "seed": standings.match.seed,
        "forfeits": sum(record.faults.total() for record in standings.engines),
        "path": {
            "games": [2 * trials for trials, _ in path],
            "values": {
                each.name: [float(f"{v[n]:.6g}") for _, v in path] for n, each in parameters
            },
        },
        "parameters": {each.name: each.setting(spsa.values[n]) for n, each in parameters},
    }


def _furthest_first(spsa: Spsa) -> list[int]:
    named = zip(spsa.parameters, spsa.values, strict=True)
    shares = [abs(value - each.start) / (each.high - each.low) for each, value in named]
    return sorted(range(len(shares)), key=lambda index: -shares[index])


def _figure(parameter: Parameter, value: float) -> str:
    return f"{value:z.1f}" if parameter.is_whole else f"{value:z.4g}"
