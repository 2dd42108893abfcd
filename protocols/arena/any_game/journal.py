"""The record of a match at any game. What is read is checked, since users can edit it."""

import dataclasses
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from plywise.engine.errors import FileError
from plywise.engine.files.resuming import (
    OtherWorkError,
    changed_since,
    differences,
    digest_of,
)
from plywise.engine.storage.journal import Entry, JournalFormat, NewerFormatError, append_entry
from plywise.protocols.arena.any_game.builds import files_of, first_change
from plywise.protocols.arena.any_game.settings import AnyGameMatch, AnyGameResult, Forfeit
from plywise.protocols.arena.journal.journal import Header, Journal
from plywise.protocols.arena.players.any_game.agent_player import AgentLimits
from plywise.protocols.arena.players.faults import Fault

RECORD = JournalFormat("plywise games match", 2)
FIRST_TERMS = ("game", "entrants", "random_plies", "seconds")  # all that version 1 has
TERMS = (*FIRST_TERMS, "margin", "gauntlet", "swiss")
LIMITS = AgentLimits._fields  # terms too, where they are set
LARGEST_UTILITY = 1e9


class AnyGameJournal(Journal[AnyGameMatch, AnyGameResult]):
    FORMAT = RECORD

    @classmethod
    def at(cls, path: Path, match: AnyGameMatch, seed: int | None, replace: bool) -> Self:
        """The record in a file that the user names, which must be new or of this match."""
        try:
            is_new = replace or RECORD.header(path) is None
        except FileError as error:
            raise FileError(f"{error}. Only --force replaces it") from error
        if is_new:
            return cls(path, cls.new(match).header, is_stored=False)
        if not (header := cls.read_header(path)):
            raise FileError(f"{path} is damaged at line 1")
        journal = cls(path, header)
        found = "" if header.fingerprint in cls.fingerprints(match) else journal.differences(match)
        if not found and seed is not None:
            found = differences({"seed": header.seed}, {"seed": seed})
        if found:
            raise OtherWorkError(path, found, "Repeat its settings, or begin anew with --force")
        journal.extend(match, ())
        return journal

    @staticmethod
    def terms_of(match: AnyGameMatch) -> dict[str, Any]:
        swiss = match.swiss and {"games": match.games}  # it can gain rounds, but nothing else
        values = match.game, [*match.engines], match.random_plies, match.seconds, match.margin
        limits = {name: limit for name, limit in match.limits._asdict().items() if limit}
        return dict(zip(TERMS, (*values, match.gauntlet, swiss), strict=True)) | limits

    @staticmethod
    def fingerprints(match: AnyGameMatch) -> list[str]:
        terms = AnyGameJournal.terms_of(match)
        first = [] if match.gauntlet or match.swiss else [{n: terms[n] for n in FIRST_TERMS}]
        return [digest_of(each) for each in (terms, *first)]

    @staticmethod
    def read_header(path: Path) -> Header | None:
        try:
            entry = RECORD.header(path) or {}
        except NewerFormatError:
            raise
        except FileError:
            return None
        terms = {name: entry[name] for name in (*TERMS, *LIMITS) if name in entry}
        match {"builds": [], "goal": {"games": 0, "sprt": None}, **entry}:
            case {"seed": int(seed), "builds": [*builds], "goal": {"games": int(n), "sprt": sprt}}:
                header = Header(
                    digest_of(str(path.resolve())), digest_of(terms), seed, None, "", []
                )
                known = [str(build) for build in builds]
                return dataclasses.replace(header, builds=known, games=n, terms=terms, sprt=sprt)
        return None

    def header_entry(self) -> Entry:
        header = self.header
        goal = {"games": header.games, "sprt": header.sprt}
        return {**header.terms, "seed": header.seed, "builds": header.builds, "goal": goal}

    @staticmethod
    def read_game(entry: Entry | None, match: AnyGameMatch) -> AnyGameResult | None:
        try:
            fields = {**(entry or {})}
            # Version 1 has no rounds. Its pairings took turns, each with a game for every seat.
            in_a_round = math.comb(len(match.engines), match.players) * match.players
            fields.setdefault("round", fields["number"] // in_a_round + 1)
            fields["forfeit"] = Forfeit(**fields["forfeit"]) if fields["forfeit"] else None
            fields |= {"number": fields["number"] + 1, "seats": tuple(fields["seats"])}
            game = AnyGameResult(**fields)
            is_sound = (
                all(type(each) is int for each in (game.number, *game.key))
                and min(game.number, game.round) >= 1
                and len(set(game.seats)) == len(game.seats) == len(game.utilities) == match.players
                and set(game.seats) <= set(range(len(match.engines)))
                and all(abs(utility) < LARGEST_UTILITY for utility in game.utilities)
                and all(isinstance(move, str) for move in game.moves)
                and game.fault in (None, *Fault)
                and game.culprit in (None, *game.seats)
            )
        except (LookupError, TypeError):
            return None
        return game if is_sound else None

    def record(self, game: AnyGameResult) -> None:
        append_entry(self.path, dataclasses.asdict(game) | {"number": game.number - 1})

    def changed_builds(self, match: AnyGameMatch, builds: Sequence[str]) -> str:
        if self.header.builds:  # a class's files all have the same names, so say whose it is
            for name, before, now in zip(match.names, self.header.builds, builds, strict=False):
                if part := first_change(before, now):
                    return f"{part} has changed since the games of {name}"
            return ""
        # Version 1 has no builds, so the files' dates must tell.
        files = files_of(match.game, *match.engines)
        changed = list(changed_since(files, self.path.stat().st_mtime_ns))
        return f"{changed[0]} has changed since its games" if changed else ""
