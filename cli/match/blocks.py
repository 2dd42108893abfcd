"""A match's progress in the lines of fastchess and cutechess-cli, which people's scripts parse."""

import dataclasses
import math
import re

from plywise.engine.files.text import loose
from plywise.protocols.arena.engine_spec import EngineSpec
from plywise.protocols.arena.game import GameResult
from plywise.protocols.arena.players.faults import Fault
from plywise.protocols.arena.settings import Match
from plywise.protocols.arena.standings import Record, Standings
from plywise.protocols.arena.statistics import Estimate, estimate
from plywise.protocols.arena.tournament import Fixture

RULE = "-" * 50
# OpenBench and Fishtest count failures by these words.
FAILURES: dict[str | None, str] = {Fault.CRASH: " disconnects", Fault.HANG: "'s connection stalls"}
ENDINGS = {
    r"^(\w+) loses on time.* cannot mate$": r"Draw by timeout vs insufficient material",
    r"^(\w+ loses on time),.*": r"\1",
    r"^(Draw|\w+ wins) by (the \w+ rule|the move limit|Syzygy tables)$": r"\1 by adjudication",
    r"^Draw by threefold": "Draw by 3-fold",
    r"^Draw by the fifty-move": "Draw by fifty moves",
    r"^Draw by insufficient": "Draw by insufficient mating",
}


def started_line(fixture: Fixture, standings: Standings) -> str:
    white, black = (standings.names[engine] for engine in fixture.seats)
    return f"Started game {fixture.number} of {standings.match.total_games} ({white} vs {black})"


def finished_line(game: GameResult, standings: Standings) -> str:
    white, black = standings.names[game.white], standings.names[game.black]
    reason = game.reason
    if game.fault in FAILURES:
        reason = ("White" if game.culprit == game.white else "Black") + FAILURES[game.fault]
    for ours, theirs in ENDINGS.items():
        reason = re.sub(ours, theirs, reason)
    return f"Finished game {game.number} ({white} vs {black}): {game.result} {{{reason}}}"


def score_line(standings: Standings) -> str:
    record, (first, second) = standings.engines[0], standings.names
    results = f"{record.wins} - {record.losses} - {record.draws}"
    return f"Score of {first} vs {second}: {results}  [{record.score or 0:.3f}] {record.games}"


def block(match: Match, standings: Standings, as_cutechess: bool, pairs_only: bool) -> list[str]:
    """A figure that the results leave open is `nan` or `inf`, which their scripts expect."""
    record, counts = standings.engines[0], standings.counts
    if pairs_only:
        record = _of_whole_pairs(record)
    found, pairs = estimate(counts), record.pentanomial
    los = 100 * (math.nan if found.los is None else found.los)
    draws = 100 * _ratio(counts[len(counts) // 2], sum(counts))
    points = record.wins + record.draws / 2
    elo = _with_error(elo_of(found), found.error)
    lines = [
        f"Results of {' vs '.join(standings.names)} ({_conditions(match)}):",
        f"Elo: {elo}, nElo: {_with_error(found.normalized_elo, found.normalized_error)}",
        f"LOS: {los:.2f} %, DrawRatio: {draws:.2f} %",
        f"Games: {record.games}, Wins: {record.wins}, Losses: {record.losses}, "
        f"Draws: {record.draws}, Points: {points:.1f} ({100 * (record.score or 0):.2f} %)",
    ]
    if match.counts_pairs:
        lines[2] += f", PairsRatio: {_ratio(sum(pairs[3:]), sum(pairs[:2])):.2f}"
        split = _ratio(pairs[2] - record.drawn_pairs, record.drawn_pairs)
        lines.append(f"Ptnml(0-2): {pairs}, WL/DD Ratio: {split:.2f}")
    drawn = 100 * _ratio(record.draws, record.games)
    more = [f"Elo difference: {elo}, LOS: {los:.1f} %, DrawRatio: {drawn:.1f} %"]
    if (sprt := match.sprt) and (llr := standings.llr) is not None:
        lower, upper = sprt.bounds
        share = f"{100 * llr / (upper if llr >= 0 else -lower):z.1f}%"
        bounds = f"({lower:.2f}, {upper:.2f}) [{sprt.elo0:.2f}, {sprt.elo1:.2f}]"
        lines.append(f"LLR: {llr:z.2f} ({share}) {bounds}")
        verdict = f" - {standings.verdict} was accepted" if standings.verdict else ""
        more.append(
            f"SPRT: llr {llr:z.3g} ({share}), lbound {lower:.3g}, ubound {upper:.3g}{verdict}"
        )
    return [RULE, *lines, RULE, *(more if as_cutechess else [])]


def closing_lines(standings: Standings) -> list[str]:
    lines = []
    if (sprt := standings.match.sprt) and standings.verdict:
        bounds = f"[{sprt.elo0:.2f}, {sprt.elo1:.2f}]"
        lines.append(f"SPRT ({bounds}) completed - {standings.verdict} was accepted")
    return [*lines, "Finished match"] if standings.is_complete else lines


def _of_whole_pairs(record: Record) -> Record:
    lost, half_lost, even, half_won, won = record.pentanomial
    split = even - record.drawn_pairs
    draws = half_lost + half_won + 2 * record.drawn_pairs
    outcomes = [2 * lost + half_lost + split, draws, 2 * won + half_won + split]
    return dataclasses.replace(record, outcomes=outcomes)


def elo_of(found: Estimate) -> float | None:
    if found.elo is None and found.score is not None:
        return math.inf if found.score else -math.inf
    return found.elo


def _with_error(value: float | None, error: float | None) -> str:
    return " +/- ".join("nan" if each is None else f"{each:z.2f}" for each in (value, error))


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.inf if part else math.nan


def _conditions(match: Match) -> str:
    facts = zip(*(_conditions_of(match.engine(index)) for index in (0, 1)), strict=True)
    book = [match.openings.path.name] if match.openings.path else []
    return ", ".join([*(" - ".join(dict.fromkeys(both)) for both in facts), *book])


def _conditions_of(engine: EngineSpec) -> tuple[str, str, str]:
    limits, options = engine.limits, {loose(name): value for name, value in engine.options.items()}
    limit = f"{limits.depth} plies" if limits.depth else f"{limits.nodes} nodes"
    if limits.time_control or limits.move_time:
        limit = str(limits.time_control or f"{limits.move_time:g}/move")
    threads, size = options.get(loose("Threads")), options.get(loose("Hash"))
    return limit, f"{threads}t" if threads else "NULL", f"{size}MB" if size else "NULL"
