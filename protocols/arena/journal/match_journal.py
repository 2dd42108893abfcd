"""The journal of a match of chess, and the user's PGN file beside it.

A game reaches the journal before it reaches the user's PGN file, so whatever a kill leaves out of
that file can be put back.
"""

from collections.abc import Iterator, Sequence

from plywise.engine.files import kinds
from plywise.engine.files.outputs import is_among, prepare_appending
from plywise.engine.storage.atomic import append_whole, cut_zeros
from plywise.engine.storage.journal import Entry, append_entry
from plywise.protocols.arena.game import GameResult
from plywise.protocols.arena.journal import pgn_file
from plywise.protocols.arena.journal.builds import changed_builds
from plywise.protocols.arena.journal.identity import fingerprints, terms_of
from plywise.protocols.arena.journal.journal import Journal
from plywise.protocols.arena.journal.lines import JOURNAL, read_game, read_header
from plywise.protocols.arena.settings import Match

NOT_KEPT = ("last_position", "transcript")  # which have files of their own


class ChessJournal(Journal[Match, GameResult]):
    FORMAT = JOURNAL

    terms_of = staticmethod(terms_of)
    fingerprints = staticmethod(fingerprints)
    read_header = staticmethod(read_header)
    read_game = staticmethod(read_game)

    def header_entry(self) -> Entry:
        return vars(self.header)

    def changed_builds(self, match: Match, builds: Sequence[str]) -> str:
        return changed_builds(self.path, self.header, match, builds, self.games(match))

    def _restore(self, match: Match) -> Iterator[GameResult]:
        """Mend what a kill left half-written in the PGN file."""
        pgn, absent = self._pgn, set[int]()
        if pgn and not is_among(pgn, [match.openings.path]):
            cut_zeros(pgn)
        present = pgn_file.numbers_in(pgn, self.header.identity) if pgn else set()
        last_present = first_absent = None
        for game in self.games(match):
            if game.number in present:
                last_present = game
            elif game.pgn:
                absent.add(game.number)
                first_absent = first_absent or game
            yield game
        if pgn:
            suspects = [game.pgn if game else "" for game in (last_present, first_absent)]
            if pgn_file.finish_torn_game(pgn, *suspects) and first_absent:
                absent.remove(first_absent.number)
            prepare_appending(pgn, kinds.PGN, [match.openings.path])
            append_whole(pgn, b"")  # so that a file that cannot be written is found before a game
            if absent:
                missing = (game.pgn for game in self.games(match) if game.number in absent)
                pgn_file.append_game(pgn, "".join(missing))

    def record(self, game: GameResult) -> None:
        entry = {name: value for name, value in vars(game).items() if name not in NOT_KEPT}
        append_entry(self.path, entry)
        if self._pgn and game.pgn:
            pgn_file.append_game(self._pgn, game.pgn)
