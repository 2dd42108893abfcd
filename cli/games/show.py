"""`plywise games show`."""

from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

import click

from plywise.cli.games import shared
from plywise.cli.games.analyse import USUAL_MOVES, ranked_moves
from plywise.cli.support.file_options import FILE, force_option
from plywise.cli.support.printing import say

if TYPE_CHECKING:
    from plywise.engine.strategies.game import AnyGame
    from plywise.engine.strategies.learners.model import LearnedEvaluation


@click.command("show")
@shared.game_argument
@click.argument("file", type=FILE)
@shared.moves_option
@click.option(
    "--top",
    type=click.IntRange(1),
    default=USUAL_MOVES,
    show_default=True,
    metavar="N",
    help="How many moves and weights to list.",
)
@shared.html_option("Write a page that plots the learning curve.")
@force_option
@shared.seed_option
def command(
    spec: str, file: Path, moves: str, top: int, html: Path | None, force: bool, seed: int
) -> None:
    """Show what `learn` has put in a file.

    That is its learning curve, its largest weights, and what it makes of a position's moves.
    """
    from plywise.engine.strategies.learners.model import LearnedEvaluation
    from plywise.engine.strategies.tracing.learned import open_learned
    from plywise.engine.strategies.tracing.watching import trace
    from plywise.protocols.report.laboratory.plots import Plot, plots_page
    from plywise.protocols.report.laboratory.wording import TraceWording
    from plywise.protocols.terminal.any_game.analysis import policy_board, valued_board

    with shared.opened(spec) as game, shared.page_writer(html, force) as write_page:
        rng = Random(seed)
        state = shared.position(game, moves, rng)
        model, strategy, meaning = open_learned(game, file, rng)
        lines = [f"{file} has learned from {model.episodes:,} episodes."]
        if curve := getattr(model, "curve", []):
            rows = [[f"{done:,}", f"{score:.0%}", shared.bar(score)] for done, score in curve]
            lines += ["", *shared.table([["Episodes", "Score", ""], *rows])]
        if isinstance(model, LearnedEvaluation):
            lines += ["", *_largest_weights(game, model, top)]
        wording = TraceWording(trace(game, strategy, state, must_search=True), str(file))
        lines += ["", f"{meaning}, for {game.player_name(game.to_move(state))}:", ""]
        if wording.trace.method == "sampling":
            board, policy = policy_board(wording, top)
            lines += [*board, "", *shared.table(policy)]
        else:
            lines += [*valued_board(wording), "", *wording.trace.notes]
            lines += ranked_moves(wording, top)
        say(*lines)
        if html:
            plot = Plot("Score in test games", "Episodes", {"score": curve}, "share")
            write_page(plots_page(f"What {file.name} has learned", [plot] if curve else [], lines))


def _largest_weights(game: "AnyGame", model: "LearnedEvaluation", most: int) -> list[str]:
    weights: list[Any] = model.weights[0].tolist()
    given = list(game.input_names)[: model.width]
    names = [*given, *(f"input {at + 1}" for at in range(len(given), model.width)), "bias"]
    largest = sorted(zip(weights, names, strict=True), key=lambda pair: -abs(pair[0]))[:most]
    size = abs(largest[0][0]) or 1
    rows = [[name, f"{weight:+z.3f}", shared.bar(abs(weight) / size)] for weight, name in largest]
    lines = shared.table([["Input", "Weight", ""], *rows])
    if units := len(model.outputs):
        lines.append(f"These are of the linear part, to which {units} hidden units add.")
    return lines
