"""`plywise games learn`."""

import functools
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from plywise.cli.games.shared import game_argument, opened, seed_option
from plywise.cli.support.ending import resumable
from plywise.cli.support.file_options import FILE, force_option
from plywise.cli.support.printing import say

if TYPE_CHECKING:
    from collections.abc import Callable

    from plywise.engine.strategies.learners.model import LearnedEvaluation
    from plywise.engine.strategies.learners.qlearning import QLearner
    from plywise.engine.strategies.learners.training import EpisodeLearner

# Each method's kind of file, and its usual episodes, learning rate and exploration.
METHODS = {
    "qlearning": ("Q-table", 20_000, 0.9, 0.2),
    "classes": ("class evaluation", 20_000, 0.9, 0.2),
    "td": ("game evaluation", 2000, 0.002, 0.1),
    "results": ("game evaluation", 2000, 0.002, 0.1),
    "alphazero": ("AlphaZero network", 0, 0.003, 0.0),
}
EXPLORERS = ("qlearning", "td", "results")
METHODS_OF_OPTIONS = {
    "learning_rate": (*EXPLORERS, "alphazero"),
    "exploration": EXPLORERS,
    "half_life": EXPLORERS,
    "discount": ("qlearning",),
    "initial_value": ("qlearning",),
    "units": ("td", "results", "alphazero"),
    "trace": ("td",),
    "depth": ("td", "results"),
    "minutes": ("alphazero",),
    "iterations": ("alphazero",),
    "concurrency": ("alphazero",),
}
CURVE_POINTS, CURVE_WIDTH = 10, 40
FEWEST_TEST_GAMES, MOST_TEST_GAMES = 10, 200


@click.command("learn", context_settings={"show_default": True})
@game_argument
@click.argument("file", type=FILE)
@click.option(
    "--method",
    type=click.Choice(list(METHODS)),
    default="qlearning",
    help="A Q-table; mean results by class; an evaluation, by td or by results alone; "
    "or a policy and a value for tree search, by alphazero.",
)
@click.option(
    "--episodes", type=click.IntRange(1), help="Games to play: 20000, or 2000 for an evaluation."
)
@click.option(
    "--learning-rate",
    type=float,
    help="0.9 for a Q-table, 0.002 for an evaluation, 0.003 for alphazero.",
)
@click.option("--exploration", type=float, help="The first chance of a random move: 0.2, or 0.1.")
@click.option("--half-life", type=int, default=10_000, help="Episodes in which that chance halves.")
@click.option("--discount", type=float, default=0.95, help="Q-table: for each move until the end.")
@click.option("--initial-value", type=float, default=1.0, help="Q-table: of an untried action.")
@click.option(
    "--units", type=int, help="Hidden units: none for an evaluation, 128 a layer for alphazero."
)
@click.option(
    "--lambda", "trace", type=float, default=0.7, help="td: 0 trusts the next state, 1 the result."
)
@click.option(
    "--depth", type=int, help="Evaluation: of the search that plays, from 1 to 4 by default."
)
@click.option("--minutes", type=float, help="alphazero: how long to learn, 10 unless --episodes.")
@click.option("--iterations", type=int, default=200, help="alphazero: of the search for each move.")
@click.option(
    "--concurrency",
    type=click.IntRange(1),
    metavar="N",
    help="alphazero: processes that play.  [default: one for each core]",
)
@force_option
@seed_option
def command(spec: str, file: Path, method: str, force: bool, seed: int, **options: Any) -> None:
    """Learn a Q-table, an evaluation or AlphaZero's network from self-play.

    If FILE exists, learning goes on from it. What has been learned is saved however it ends, and
    a command that was stopped plays only the rest of its games when it is given again.
    """
    from plywise.engine.files.kinds import kind_of
    from plywise.engine.files.outputs import check_replacing, is_empty, locked
    from plywise.engine.files.resuming import extending
    from plywise.engine.games.catalogue import load_game
    from plywise.engine.strategies.catalogue import depth_search_for
    from plywise.engine.strategies.game import require
    from plywise.engine.strategies.learners import training
    from plywise.engine.strategies.learners.alphazero.learner import AlphaZero
    from plywise.engine.strategies.learners.fitting import TdSettings
    from plywise.engine.strategies.learners.qlearning import Schedule

    _refuse_options_of_other_methods(method)
    kind, *usual = METHODS[method]
    given = options["episodes"], options["learning_rate"], options["exploration"]
    episodes, rate, exploration = (u if g is None else g for g, u in zip(given, usual, strict=True))
    schedule = Schedule(
        rate, options["discount"], options["initial_value"], exploration, options["half_life"]
    )
    with opened(spec) as game, locked(file):
        require(not game.has_secrets, "a learner would see this game's secrets; ismcts can play it")
        rng, episodes = Random(seed), int(episodes)
        start = file if not is_empty(file) and kind_of(file) == kind else None
        if not (start or force):
            check_replacing(file, kind)
        terms = {"method": method, **options, "episodes": episodes}
        del terms["concurrency"]
        if method != "alphazero":
            del terms["minutes"], terms["iterations"]
        remaining = functools.partial(extending, file, terms, more=episodes, force=force)
        if method == "qlearning":
            learner = training.q_learner(game, start, rng)
            with remaining(learner.episodes) as left:
                play = functools.partial(learner.play_episode, schedule)
                _run_with_curve(learner, play, learner.test, "random play", file, left)
            learned, usage = f"{len(learner.table):,} states", "qlearning,table"
            total = learner.episodes
        elif method == "classes":
            classes = training.class_learner(game, start, rng)
            with remaining(classes.episodes) as left:
                _run(classes, lambda: classes.play_episode(rng), file, left)
            learned, usage = f"{len(classes.table):,} classes", f"{depth_search_for(game)},classes"
            total = classes.episodes
        elif method == "alphazero":
            from plywise.cli.games import alphazero

            run = alphazero.run_of(options, rate)
            network = training.alphazero_network(game, start, rng, options["units"])
            with remaining(run.size_of(network), more=run.length) as left:
                zero = AlphaZero(network, run, rng, load_game, spec)
                alphazero.learn(zero, file, left, options["concurrency"], _draw)
            learned, usage = f"{len(network.parameters):,} weights", "mcts,iterations=400,learned"
            total = network.episodes
        else:
            settings = TdSettings(
                schedule, options["trace"] if method == "td" else 1, options["depth"]
            )
            td = training.td_learner(game, start, rng, settings, options["units"])
            with remaining(td.evaluation.episodes) as left:
                baseline = f"{td.baseline}, at depth {td.depth}"
                _run_with_curve(td.evaluation, td.play_episode, td.test, baseline, file, left)
            model, usage = td.evaluation, f"{depth_search_for(game)},learned"
            learned, total = f"{model.weights.size + model.outputs.size:,} weights", model.episodes
    say(f"{learned} after {total:,} episodes.", f"Play from it as the strategy {usage}={file}")


def _refuse_options_of_other_methods(method: str) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        name = str(option.name)
        methods = METHODS_OF_OPTIONS.get(name, METHODS)
        if method not in methods and context.get_parameter_source(name) != ParameterSource.DEFAULT:
            raise click.UsageError(
                f"{option.opts[0]} is for --method {' or '.join(methods)}, not {method}"
            )


def _run(
    learner: "EpisodeLearner", play_episode: "Callable[[], None]", file: Path, episodes: int
) -> None:
    from plywise.cli.support.progress import showing_progress
    from plywise.engine.strategies.learners.training import play_episodes

    with (
        resumable(f"What was learned is in {file}. The same command goes on from it."),
        showing_progress("Learning", episodes, "episodes") as progress,
    ):
        play_episodes(learner, play_episode, file, episodes, progress.update)


def _run_with_curve(
    model: "QLearner[Any, Any] | LearnedEvaluation",
    play_episode: "Callable[[], None]",
    test: "Callable[[int], float]",
    baseline: str,
    file: Path,
    episodes: int,
) -> None:
    """Draws the learning curve as it goes, after the points that the file already has."""
    first = model.episodes
    games = min(max(episodes // CURVE_POINTS // 4 * 2, FEWEST_TEST_GAMES), MOST_TEST_GAMES)
    marks = {first + -(-episodes * point // CURVE_POINTS) for point in range(1, CURVE_POINTS + 1)}

    def play_and_test() -> None:
        play_episode()
        if model.episodes in marks:
            _draw(model.episodes, test(games))

    say(f"Episodes  Score in {games} games against {baseline}")
    if not model.curve:
        test(games)
    for done, score in model.curve:
        _draw(int(done), score)
    _run(model, play_and_test, file, episodes)


def _draw(episodes: int, score: float) -> None:
    say(f"{episodes:8,}  {score:5.0%} {'#' * round(score * CURVE_WIDTH)}".rstrip())
