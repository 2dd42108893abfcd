"""`plywise games analyse`."""

import json
from typing import TYPE_CHECKING

import click

from plywise.cli.games import shared
from plywise.cli.support.printing import say

if TYPE_CHECKING:
    from plywise.protocols.report.laboratory.wording import TraceWording

USUAL_MOVES = 12


@click.command("analyse")
@shared.game_argument
@shared.strategy_argument
@shared.moves_option
@click.option(
    "--top",
    type=click.IntRange(1),
    metavar="N",
    help=f"How many moves to list.  [default: {USUAL_MOVES}; all in JSON]",
)
@click.option("--json", "as_json", is_flag=True, help="Print the moves as JSON.")
@shared.seed_option
def command(
    spec: str, strategy: str | None, moves: str, top: int | None, as_json: bool, seed: int
) -> None:
    """Rank the moves of a position, with a strategy's reasons."""
    from plywise.engine.strategies.tracing.watching import ALL_MOVES
    from plywise.protocols.report.laboratory.exports import analysis_as_json
    from plywise.protocols.terminal.any_game.analysis import depth_rows, valued_board

    with shared.opened(spec) as game:
        wording = shared.watch(game, strategy, moves, seed, ALL_MOVES, is_exact=True)
        if as_json:
            say(json.dumps(analysis_as_json(wording, top)))
            return
        say(*valued_board(wording), "", *wording.summary(), "")
        say(*ranked_moves(wording, top or USUAL_MOVES))
        if len(wording.trace.depths) > 1 and not game.is_diagram:
            say("", *shared.table(depth_rows(wording)))


def ranked_moves(wording: "TraceWording", most: int) -> list[str]:
    from plywise.protocols.terminal.any_game.analysis import move_rows

    others = len(wording.trace.ranking) - most
    return [*shared.table(move_rows(wording, most)), *[f"and {others:,} more"] * (others > 0)]
