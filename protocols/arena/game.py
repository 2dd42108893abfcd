"""One game between two players: clocks, moves, forfeits, and its record."""

import datetime
import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import chess
import chess.pgn

from plywise.engine.endgame.syzygy import Syzygy
from plywise.engine.files.pgn import pgn_text
from plywise.engine.files.text import one_line
from plywise.engine.results import Result
from plywise.engine.rules import DRAW, Ending, ending_by_rules, forfeit, resignation
from plywise.protocols.arena.checking.replay import Incident, transcript_text
from plywise.protocols.arena.clock import ChessClock, MoveLimits
from plywise.protocols.arena.comments import comment_on
from plywise.protocols.arena.players.faults import Fault, ForfeitError
from plywise.protocols.arena.players.player import MOST_WARNINGS, Player, Turn
from plywise.protocols.arena.settings import Match
from plywise.protocols.arena.tournament import Fixture, GameKey

# Engines aim to use all of a fixed time per move, so they are always a little late.
MOVE_TIME_MARGIN = 0.5
FAULTS = {fault.cause: fault for fault in Fault}


@dataclass(frozen=True)
class GameResult:
    """A finished game. Engines are given by their place in the match."""

    number: int
    round: int
    white: int
    black: int
    result: str
    reason: str
    fault: str | None  # a Fault
    culprit: int | None
    digest: str  # equal for two games with the same players and moves
    pgn: str
    warnings: Sequence[tuple[int, str]] = ()  # mistakes that cost no game, and whose
    last_position: str = ""  # in EPD
    transcript: str = ""  # of a forfeit, for `replay`

    @property
    def key(self) -> GameKey:
        return self.round, self.white, self.black

    def half_points(self, engine: int) -> int:
        return 1 if self.result == DRAW else 2 * ((self.result == "1-0") == (engine == self.white))


class ArenaGame:
    def __init__(self, match: Match, fixture: Fixture) -> None:
        self.match, self.fixture = match, fixture
        self.board: chess.Board = fixture.opening.board(match.chess960)
        self.replies: list[Result] = []
        self.warnings: list[tuple[int, str]] = []
        self.places = dict(zip((chess.WHITE, chess.BLACK), fixture.seats, strict=True))
        self.engines = {color: match.engine(place) for color, place in self.places.items()}
        self.clocks: dict[chess.Color, ChessClock] = {}
        self._transcript = ""
        plies = len(self.board.move_stack)
        self._comments = ["book"] * plies
        for color, engine in self.engines.items():
            if control := engine.limits.time_control:
                moves_made = (plies + (color != self.board.turn)) // 2
                self.clocks[color] = ChessClock(control, moves_made)

    def play(
        self,
        players: Mapping[chess.Color, Player],
        tables: Syzygy | None,
        on_move: Callable[["ArenaGame"], object],
    ) -> Ending:
        board, mover = self.board, chess.WHITE
        try:
            for mover in players:
                players[mover].process.transcript.begin_game()
                if options := self.fixture.options.get(self.places[mover]):
                    players[mover].set_options(options)
                players[mover].new_game()
            while not (ending := self._ending(tables)):
                on_move(self)
                if self.replies and self.engines[not board.turn].ponder:
                    mover = not board.turn
                    players[mover].ponder(self._turn(mover))
                mover = board.turn
                reply = players[mover].play(self._turn(mover))
                if reply.move is None:
                    return resignation(mover)
                if clock := self.clocks.get(mover):
                    clock.charge(reply.seconds)
                time_left = clock.remaining if clock else None
                self._comments.append(comment_on(reply, self.match.comments, time_left))
                board.push(reply.move)
                self.replies.append(reply)
        except ForfeitError as error:
            position, allowance = board.fen(), self._turn(mover).allowance
            fault = f"{self.engines[mover].label} {error.deed}"
            incident = Incident(fault, position, board.chess960, allowance)
            self._transcript = transcript_text(incident, players[mover].process)
            return forfeit(board, mover, error.fault.cause, error.deed)
        finally:
            for color, player in players.items():
                self.warnings += [(self.places[color], text) for text in player.warnings]
                player.warnings.clear()
        return ending

    def result(self, ending: Ending, identity: str) -> GameResult:
        """`identity` tells this match from others, in the game's tags."""
        match, fixture = self.match, self.fixture
        moves = repr((*fixture.seats, fixture.opening.fen, self.board.move_stack))
        return GameResult(
            number=fixture.number,
            round=fixture.round,
            white=fixture.seats[0],
            black=fixture.seats[1],
            result=ending.result,
            reason=ending.reason,
            fault=FAULTS.get(ending.cause),
            culprit=None if ending.culprit is None else self.places[ending.culprit],
            digest=hashlib.blake2b(moves.encode(), digest_size=8).hexdigest(),
            pgn=pgn_text(self._record(ending, identity), match.notation)
            if match.keeps_moves
            else "",
            warnings=tuple(self.warnings[:MOST_WARNINGS]),
            last_position=self.board.epd(
                {"hmvc": self.board.halfmove_clock, "fmvn": self.board.fullmove_number}
            ),
            transcript=self._transcript,
        )

    def _ending(self, tables: Syzygy | None) -> Ending | None:
        rules = self.match.adjudication
        return ending_by_rules(self.board) or rules.ending(self.board, self.replies, tables)

    def _turn(self, color: chess.Color) -> Turn:
        limits, clock = self.engines[color].limits, self.clocks.get(color)
        margin, allowance = self.engines[color].margin, None
        if clock:
            allowance = clock.remaining + (margin or 0)
        elif limits.move_time:
            allowance = limits.move_time + (MOVE_TIME_MARGIN if margin is None else margin)

        def object_to(fault: str) -> None:
            if len(self.warnings) < MOST_WARNINGS:
                self.warnings.append((self.places[color], fault))

        clocks, on_objection = (
            (clock, self.clocks.get(not color)),
            object_to if self.match.strict else None,
        )
        return Turn(
            self.board, limits, *clocks, allowance, on_objection=on_objection, wants_line=False
        )

    def _record(self, ending: Ending, identity: str) -> chess.pgn.Game:
        game = chess.pgn.Game()
        game.setup(self.board.root())
        game.headers.update(
            Event=one_line(self.match.event),
            Site=one_line(self.match.site),
            Date=f"{datetime.date.today():%Y.%m.%d}",
            Round=str(self.fixture.round),
            White=self.engines[chess.WHITE].label,
            Black=self.engines[chess.BLACK].label,
            Result=ending.result,
            Termination=ending.termination,
            PlyCount=str(len(self.board.move_stack)),
            GameId=f"{identity}-{self.fixture.number}",
        )
        white, black = (_time_tag(self.engines[color].limits) for color in (True, False))
        if white == black:
            game.headers["TimeControl"] = white
        else:
            game.headers.update(WhiteTimeControl=white, BlackTimeControl=black)
        node: chess.pgn.GameNode = game
        for move, comment in zip(self.board.move_stack, self._comments, strict=True):
            node = node.add_variation(move, comment=comment if self.match.has_comments else "")
        if self.match.has_comments:
            node.comments = [", ".join([*node.comments, ending.reason])]
        return game


def _time_tag(limits: MoveLimits) -> str:
    if limits.move_time:
        return f"{limits.move_time:g}/move"
    return str(limits.time_control or "-")
