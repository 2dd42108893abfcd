"""The questions that a report answers. What the games cannot support is left out."""

import collections
import itertools
import statistics
from collections.abc import Callable, Iterable, Sequence

from plywise.books.library.report import evidence
from plywise.books.library.report.evidence import LEAST_COUNT, STANDARD_ERRORS
from plywise.books.library.report.facts import CLOCK_BANDS, Mistake
from plywise.books.library.report.parts import (
    AnalysedGame,
    ChartBar,
    Example,
    PlayerReport,
    ReportFinding,
    Topic,
)
from plywise.engine.analysis.explanation import MistakeCause
from plywise.engine.analysis.judging import Phase
from plywise.engine.analysis.time_use import Hurry
from plywise.engine.rules import side_name

MOST_BARS, MOST_FINDINGS = 6, 3  # in one topic
LEAST_GAMES_WITH_IT = 3  # one bad day is no habit
LEAST_MOVES = 100  # behind a rate of mistakes
LEAST_HURRIED_SHARE = 0.25
LEAST_GAMES_IN_A_HALF = 10
OUT_OF_THE_OPENING = 16  # plies
HURRIES = {Hurry.HASTE: "in haste, with time to spare", Hurry.TIME_TROUBLE: "in time trouble"}

Games = Sequence[AnalysedGame]


def report_on(player: str, games: Games) -> PlayerReport:
    """The games are in the order in which they were played."""
    points = collections.Counter(each.points for each in games)
    dates = [each.game.date_text.replace(".??", "") for each in games if each.game.date]
    accuracies = _accuracies(games)
    topics = (openings, causes, phases, clock, conversion, progress)
    return PlayerReport(
        player=player,
        games=len(games),
        wins=points[1],
        draws=points[0.5],
        losses=points[0],
        accuracy=round(statistics.fmean(accuracies), 1) if accuracies else None,
        mistakes=len(_mistakes(games)),
        period=f", {' to '.join(dict.fromkeys([dates[0], dates[-1]]))}" if dates else "",
        topics=[topic(games) for topic in topics],
    )


def openings(games: Games) -> Topic:
    """Each is held against the opponents' ratings, and against how the player does in general."""
    finished = [each for each in games if each.points is not None]
    form = (_points(finished) - sum(map(_expected, finished))) / max(len(finished), 1)
    groups = collections.defaultdict(list)
    for each in finished:
        if family := each.game.opening.partition(":")[0]:
            groups[f"{side_name(each.color)}, {family}"].append(each)
    bars, costly = [], []
    for name, group in sorted(groups.items(), key=lambda item: -len(item[1])):
        if len(group) < LEAST_COUNT:
            break
        points = _points(group)
        score = 100 * points / len(group)
        bars.append(ChartBar(name, score, f"{score:.0f}% ({len(group):,} games)"))
        expected = [min(max(_expected(each) + form, 0.02), 0.98) for each in group]
        if evidence.shortfall(points, expected) >= STANDARD_ERRORS:
            text = (
                f"As {name} costs points: {points:g} from {len(group):,} games, "
                f"where {sum(expected):.1f} would be usual."
            )
            examples = [_first_slip(each) for each in reversed(group) if each.points != 1]
            finding = ReportFinding(name, text, len(group), len(finished), examples)
            costly.append((sum(expected) - points, finding))
    findings = [finding for _, finding in sorted(costly, key=lambda each: -each[0])]
    return Topic("openings", "Openings", "score", bars[:MOST_BARS], findings[:MOST_FINDINGS], 100)


def causes(games: Games) -> Topic:
    total, bars, findings = len(_mistakes(games)), [], []
    for cause, examples in _recurring_causes(games)[:MOST_BARS]:
        count, words = len(examples), cause.description.capitalize()
        bars.append(ChartBar(words, count, f"{count:,}"))
        text = f"{words}: {count:,} of {total:,} mistakes, in {_games_among(examples):,} games."
        findings.append(ReportFinding(cause.value, text, count, total, examples))
    return Topic("causes", "Causes of mistakes", "count", bars, findings[:MOST_FINDINGS])


def phases(games: Games) -> Topic:
    moves = {phase.value: sum(each.facts.phases.get(phase, 0) for each in games) for phase in Phase}
    bars, findings = _rates(games, moves, lambda mistake: mistake.phase, "in the {}")
    return Topic("phases", "Phases of the game", "mistakes in 100 moves", bars, findings)


def clock(games: Games) -> Topic:
    moves = {band: sum(each.facts.clocks.get(band, 0) for each in games) for band in CLOCK_BANDS}
    bars, findings = _rates(games, moves, lambda mistake: mistake.clock, "with {} left")
    timed = len(_mistakes(games, lambda mistake: mistake.clock is not None))
    for hurry, words in HURRIES.items():
        examples = _mistakes(games, lambda each: bool(each.clock) and each.hurry == hurry)  # noqa: B023
        if _recurs(examples, games) and len(examples) >= LEAST_HURRIED_SHARE * timed:
            text = f"{len(examples):,} of {timed:,} mistakes with a clock were made {words}."
            findings.append(ReportFinding(hurry.value, text, len(examples), timed, examples))
    return Topic("clock", "Time left on the clock", "mistakes in 100 moves", bars, findings)


def conversion(games: Games) -> Topic:
    won = [e for e in games if e.facts.winning_from is not None and e.points is not None]
    bars, findings = [], []
    if len(won) >= LEAST_COUNT:
        counts = collections.Counter(each.points for each in won)
        outcomes = {"Won": counts[1], "Drawn": counts[0.5], "Lost": counts[0]}
        bars = [ChartBar(name, count, f"{count:,}") for name, count in outcomes.items()]
        share = counts[1] / len(won)
        text = f"{counts[1]:,} of {len(won):,} won positions were converted ({share:.0%})."
        spoilt = [_turning_point(each) for each in reversed(won) if each.points != 1]
        examples = spoilt or [Example(each, each.facts.winning_from or 0) for each in reversed(won)]
        findings = [ReportFinding("converted", text, counts[1], len(won), examples)]
    return Topic("conversion", "Won positions", "games", bars, findings)


def progress(games: Games) -> Topic:
    """The later half of the games against the earlier."""
    dated = [each for each in games if each.game.date and each.facts.accuracy is not None]
    half, bars, findings = len(dated) // 2, [], []
    if half >= LEAST_GAMES_IN_A_HALF:
        count = min(len(dated) // LEAST_GAMES_IN_A_HALF, MOST_BARS)
        for start, end in itertools.pairwise(len(dated) * n // count for n in range(count + 1)):
            accuracy = statistics.fmean(_accuracies(dated[start:end]))
            label = f"From {dated[start].game.date_text.replace('.??', '')}"
            bars.append(ChartBar(label, accuracy, f"{accuracy:.0f}% ({end - start:,} games)"))
        earlier, later = dated[:half], dated[half:]
        findings += _change("Accuracy", earlier, later, None)
        findings += _change("Mistakes", earlier, later, lambda _: True)
        for cause, _ in _recurring_causes(dated)[:MOST_FINDINGS]:
            name = cause.description.capitalize()
            findings += _change(name, earlier, later, lambda each: each.cause == cause)  # noqa: B023
    return Topic("progress", "Progress", "accuracy", bars, findings, 100)


def _change(
    name: str, earlier: Games, later: Games, counts: Callable[[Mistake], bool] | None
) -> list[ReportFinding]:
    """Of the mistakes in a game that `counts` accepts, or else of accuracy."""
    before, after = (
        [sum(map(counts, each.facts.mistakes)) for each in half] if counts else _accuracies(half)
        for half in (earlier, later)
    )
    if abs(rise := evidence.rise(before, after)) < STANDARD_ERRORS:
        return []
    is_better = rise < 0 if counts else rise > 0
    old, new = statistics.fmean(before), statistics.fmean(after)
    figures = f"{old:.2f} to {new:.2f} a game" if counts else f"{old:.1f}% to {new:.1f}%"
    verdict = "Improving" if is_better else "Getting worse"
    text = f"{verdict}. {name}: from {figures} in the latest {len(later):,} games."
    examples = _mistakes(earlier if is_better else later, counts or (lambda _: True))
    return [ReportFinding(name.lower(), text, len(later), len(earlier) + len(later), examples)]


def _rates(
    games: Games, moves: dict[str, int], group_of: Callable[[Mistake], str | None], words: str
) -> tuple[list[ChartBar], list[ReportFinding]]:
    """A bar for each group of moves, and a finding for the worst if it stands out."""
    examples = {name: _mistakes(games, lambda each: group_of(each) == name) for name in moves}  # noqa: B023
    rates = {name: 100 * len(examples[name]) / n for name, n in moves.items() if n >= LEAST_MOVES}
    if len(games) < LEAST_COUNT or not rates:
        return [], []
    bars = [
        ChartBar(name.capitalize(), rate, f"{rate:.1f} ({moves[name]:,} moves)")
        for name, rate in rates.items()
    ]
    worst = max(rates, key=rates.__getitem__)
    count, made = len(examples[worst]), moves[worst]
    other_count, other_moves = sum(map(len, examples.values())) - count, sum(moves.values()) - made
    excess = evidence.excess_rate(count, made, other_count, other_moves)
    if excess < STANDARD_ERRORS or not _recurs(examples[worst], games):
        return bars, []
    text = (
        f"Mistakes come most often {words.format(worst)}: {count:,} in {made:,} moves, or "
        f"{rates[worst]:.1f} in 100, against {100 * other_count / other_moves:.1f} otherwise."
    )
    return bars, [ReportFinding(worst, text, count, made, examples[worst])]


def _recurring_causes(games: Games) -> list[tuple[MistakeCause, list[Example]]]:
    groups = collections.defaultdict(list)
    for example in _mistakes(games, lambda mistake: mistake.cause != MistakeCause.UNCLEAR):
        assert example.mistake
        groups[MistakeCause(example.mistake.cause)].append(example)
    recurring = [
        (cause, examples) for cause, examples in groups.items() if _recurs(examples, games)
    ]
    return sorted(recurring, key=lambda each: -len(each[1]))


def _mistakes(games: Games, counts: Callable[[Mistake], bool] = lambda _: True) -> list[Example]:
    """The costliest first."""
    found = [(game, each) for game in games for each in game.facts.mistakes if counts(each)]
    found.sort(key=lambda pair: -pair[1].chances_lost)
    return [Example(game, mistake.ply, mistake) for game, mistake in found]


def _recurs(examples: Sequence[Example], games: Games) -> bool:
    is_enough = min(len(examples), len(games)) >= LEAST_COUNT
    return is_enough and _games_among(examples) >= LEAST_GAMES_WITH_IT


def _games_among(examples: Iterable[Example]) -> int:
    return len({each.source.game.id for each in examples})


def _first_slip(game: AnalysedGame) -> Example:
    if mistakes := game.facts.mistakes:
        return Example(game, mistakes[0].ply, mistakes[0])
    return Example(game, min(OUT_OF_THE_OPENING, game.game.plies))


def _turning_point(game: AnalysedGame) -> Example:
    """The costliest mistake once the game was won. A loss on time may have none."""
    won = game.facts.winning_from or 0
    return next(iter(_mistakes([game], lambda mistake: mistake.ply > won)), Example(game, won))


def _points(games: Games) -> float:
    return sum(each.points or 0 for each in games)


def _expected(each: AnalysedGame) -> float:
    return evidence.expected_points(each.game.rating(each.color), each.game.rating(not each.color))


def _accuracies(games: Games) -> list[float]:
    return [each.facts.accuracy for each in games if each.facts.accuracy is not None]
