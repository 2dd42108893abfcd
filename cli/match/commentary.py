"""What a match of chess prints as it goes and when it ends, in our form or in another runner's."""

import contextlib
import os
import stat
import sys
import zlib
from collections.abc import Iterator
from types import SimpleNamespace

from plywise.cli.match import blocks, forfeits, ranking, report
from plywise.cli.match.dialects.flags import CUTECHESS, DIALECTS, FASTCHESS
from plywise.cli.support.printing import say, warn
from plywise.cli.support.progress import Progress
from plywise.engine.storage.unpacking import reading
from plywise.protocols.arena.game import GameResult
from plywise.protocols.arena.match import Arena
from plywise.protocols.arena.settings import Match
from plywise.protocols.arena.tournament import MOST_GAMES, Fixture

WORDING = report.Wording("Engine", "White", "use more openings")
USUAL_INTERVAL = 10  # games, or in fastchess's form pairs


class Commentary:
    def __init__(self, arena: Arena[Match, GameResult], given: SimpleNamespace) -> None:
        self._arena, self._standings, self._given = arena, arena.standings, given
        self._is_theirs = given.output in DIALECTS and not given.json
        self._has_scores = given.output == CUTECHESS and len(arena.match.engines) == 2
        asked = given.rating_interval
        self._interval = USUAL_INTERVAL if asked is None else asked
        # A program that reads our table from a pipe gets nothing else there unasked.
        self._to_stdout = not given.json and (asked is not None or _is_stdout_a_file())
        self._warned: set[tuple[int, str]] = set()
        self._in_pairs = self._is_theirs and given.output == FASTCHESS and arena.match.counts_pairs
        self._counted = self._count()

    def skipped_options(self) -> Iterator[str]:
        for entrant in self._arena.entrants:
            for name in entrant.skipped_options:
                if self._is_theirs:
                    yield f"Warning; {entrant.name} doesn't have option {name}"
                else:
                    yield f"Warning: {entrant.name} has no option {name!r}, so it is not set."

    def started(self, fixture: Fixture) -> None:
        if self._is_theirs:
            say(blocks.started_line(fixture, self._standings))

    def finished(self, game: GameResult, progress: Progress) -> None:
        standings, every = self._standings, self._given.score_interval
        played = len(standings.played)
        if not self._is_theirs:
            progress.say(report.game_line(game, standings))
        else:
            say(blocks.finished_line(game, standings))
            if game.fault in blocks.FAILURES:  # for which their words give no cause
                progress.say(report.game_line(game, standings))
            if self._has_scores and every and played % every == 0:
                say(blocks.score_line(standings))
        for line in [*forfeits.replay_lines(self._arena, game), *self._warnings(game)]:
            progress.say(line)
        before, self._counted = self._counted, self._count()
        is_due = self._interval and self._counted > before and not self._counted % self._interval
        if not is_due or standings.is_complete:
            return
        if self._is_theirs:
            say(*self._block(pairs_only=self._in_pairs))
        elif self._to_stdout:
            say(self._status())
        elif not progress.console.is_interactive:
            progress.say(self._status())

    def conclude(self) -> None:
        standings = self._standings
        if not self._is_theirs:
            report.show(standings, self._given.json, WORDING)
            for line in self._checksum():
                warn(line)
            return
        say(*self._block(), *self._checksum())
        warn(*report.fault_lines(standings), *report.notes(standings, WORDING))
        if closing := blocks.closing_lines(standings):
            say(*closing)
        else:
            warn(report.UNFINISHED)

    def _count(self) -> int:
        return len(self._standings.pairs if self._in_pairs else self._standings.played)

    def _block(self, pairs_only: bool = False) -> list[str]:
        if len(self._standings.names) == 2:
            return blocks.block(self._arena.match, self._standings, self._has_scores, pairs_only)
        if self._given.output == CUTECHESS:
            return ranking.cutechess_table(self._standings, self._given.result_format)
        return [blocks.RULE, *ranking.fastchess_table(self._standings), blocks.RULE]

    def _checksum(self) -> list[str]:
        path, checksum = self._given.pgn, 0
        if not (self._given.crc32 and path and path.is_file()):
            return []
        with reading(path), path.open("rb") as file:
            for line in file:
                checksum = zlib.crc32(line, checksum)
        return [f"File {path} has CRC32: {checksum:#x}"]

    def _status(self) -> str:
        standings, match = self._standings, self._arena.match
        total = "" if match.games == MOST_GAMES else f" of {match.total_games:,}"
        bounds = " ({:.2f}, {:.2f})".format(*match.sprt.bounds) if match.sprt else ""
        score = report.running_score(standings)
        return f"After {len(standings.played):,}{total} games, {score}{bounds}"

    def _warnings(self, game: GameResult) -> list[str]:
        """Each engine's first of each kind: in a strict match, for every game."""
        if self._arena.match.strict:
            self._warned.clear()
        lines = []
        for engine, text in game.warnings:
            if (kind := (engine, text.partition(":")[0])) not in self._warned:
                self._warned.add(kind)
                lines.append(f"  Warning, {self._standings.names[engine]}: {text}")
        return lines


def _is_stdout_a_file() -> bool:
    with contextlib.suppress(OSError):
        return stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
    return False
