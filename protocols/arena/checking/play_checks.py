"""The checks that are the same in both protocols: rules, limits, lines and scores."""

from collections.abc import Iterator

import chess

from plywise.protocols.arena.checking.probe import (
    EVERY_HOST,
    AdviceError,
    Check,
    CheckFailedError,
    EngineProbe,
    NotApplicableError,
    position,
)
from plywise.protocols.arena.clock import MoveLimits, TimeControl
from plywise.protocols.arena.players.faults import Fault, ForfeitError
from plywise.protocols.arena.players.player import WARM_UP_FEN
from plywise.protocols.arena.players.reports import UNSCORED
from plywise.protocols.arena.players.xboard_player import XBoardPlayer

GRACE = 0.3  # seconds by which a move may be late here, on an idle machine
TRIES = 3  # a busy machine can delay any one answer
OUT_OF_BOOK = "a2a3 h7h6 h2h3 a7a6 e2e4 e7e5 g1f3 b8c6"

# After these moves, every legal move is one that an engine that got them wrong would not make.
CASTLING = (
    ("2b5/8/8/8/8/6k1/8/4K2R w K - 0 1", "e1g1 c8b7"),
    ("6b1/8/8/8/8/2k5/8/R3K3 w Q - 0 1", "e1c1 g8h7"),
)
PROMOTION = (
    ("k7/p3P3/8/8/8/8/5q2/7K w - - 0 1", ""),
    ("k7/p3P3/8/8/8/8/5q2/7K w - - 0 1", "e7e8n a8b8"),
)
EN_PASSANT = (
    ("k7/3p4/4p3/4P3/8/8/5q2/7K b - - 0 1", "d7d5"),
    ("2k5/3p4/4p3/4P3/3P4/8/5q2/7K b - - 0 1", "d7d5 e5d6 c8d7"),
)
EN_PASSANT_FIELD = ("k7/8/4p3/3pP3/8/8/5q2/7K w - d6 0 2", "")
MATES = {"6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1": 1, "7k/8/6K1/p7/8/8/8/1R6 b - - 0 1": -1}


def for_both_colors(fen: str, moves: str = "") -> Iterator[chess.Board]:
    yield position(fen, moves)
    flipped = moves.translate(str.maketrans("12345678", "87654321"))
    yield position(chess.Board(fen).mirror().fen(), flipped)


def a_few_moves(probe: EngineProbe) -> None:
    board = chess.Board()
    for _ in range(6):
        if not board.is_game_over() and (move := probe.play(board).move):
            board.push(move)


def _answers_each(probe: EngineProbe, *cases: tuple[str, str]) -> None:
    for case in cases:
        for board in for_both_colors(*case):
            probe.begin()
            probe.play(board)


def en_passant(probe: EngineProbe) -> None:
    player = probe.player
    is_told = not isinstance(player, XBoardPlayer) or player.has("setboard")
    _answers_each(probe, *EN_PASSANT, *([EN_PASSANT_FIELD] if is_told else []))


def _in_time(probe: EngineProbe, limits: MoveLimits) -> None:
    """With each color, and an opponent who has ten minutes."""
    for board in (position(moves=OUT_OF_BOOK), position(moves=f"{OUT_OF_BOOK} d2d3")):
        for tries_left in reversed(range(TRIES)):
            probe.begin()
            try:
                probe.play(board, limits, GRACE)
                break
            except ForfeitError as error:
                if error.fault != Fault.TIME_LOSS or not tries_left:
                    raise


def tiny_clock(probe: EngineProbe) -> None:
    _in_time(probe, MoveLimits(TimeControl(0.001)))


def large_increment(probe: EngineProbe) -> None:
    _in_time(probe, MoveLimits(TimeControl(0.2, 5)))


def time_per_move(probe: EngineProbe) -> None:
    # XBoard's `st` was made for whole seconds.
    _in_time(probe, MoveLimits(move_time=0.1 if probe.player.protocol == "uci" else 1))


def depth_limit(probe: EngineProbe) -> None:
    probe.play(position(moves=OUT_OF_BOOK), MoveLimits(depth=2))


def node_limit(probe: EngineProbe) -> None:
    if isinstance(probe.player, XBoardPlayer) and not probe.player.has("nps"):
        raise NotApplicableError("it does not declare nps")
    probe.play(position(moves=OUT_OF_BOOK), MoveLimits(nodes=500))


def legal_lines(probe: EngineProbe) -> None:
    probe.objections.clear()
    for board in (position(moves=OUT_OF_BOOK), position(WARM_UP_FEN), position(*PROMOTION[0])):
        probe.begin()
        probe.play(board, MoveLimits(TimeControl(3), depth=6))
        illegal = [text for text in probe.objections if text.startswith("illegal")]
        if illegal and probe.player.protocol == "uci":  # XBoard's lines are free text
            raise CheckFailedError(f"reports an {illegal[0]}")
        if probe.objections:
            raise AdviceError(f"earns a warning, {probe.objections[0]}")


def mate_scores(probe: EngineProbe) -> None:
    unseen = None
    for fen, moves in MATES.items():
        for board in for_both_colors(fen):
            probe.begin()
            result = probe.play(board, MoveLimits(TimeControl(5), depth=6))
            if result.source == UNSCORED or result.score.mate is None:
                unseen = board
            elif result.score.mate != moves:
                raise CheckFailedError(
                    f"says mate {result.score.mate} for mate {moves}: count moves, not plies, "
                    "and for the side to move"
                )
    if unseen:
        raise AdviceError(f"gives no mate score in {unseen.fen()}")


def repeats_itself(probe: EngineProbe) -> None:
    found = []
    for _ in range(2):
        probe.player.new_game()
        result = probe.play(position(WARM_UP_FEN), MoveLimits(depth=4))
        found.append(f"{result.move} ({result.score}, {result.nodes:,} nodes)")
    if found[0] != found[1]:
        raise CheckFailedError(f"finds {found[0]}, and in a new game {found[1]}")


CHECKS = (
    Check("legal moves", EVERY_HOST, a_few_moves),
    Check("castling", EVERY_HOST, lambda probe: _answers_each(probe, *CASTLING)),
    Check("promotion", EVERY_HOST, lambda probe: _answers_each(probe, *PROMOTION)),
    Check("en passant", EVERY_HOST, en_passant),
    Check("a clock of 1 ms", "Cute Chess, lichess-bot", tiny_clock),
    Check("an increment above the time left", "Cute Chess, fastchess", large_increment),
    Check("a time per move", "Cute Chess, fastchess, lichess-bot", time_per_move),
    Check("a depth limit", "Cute Chess, fastchess", depth_limit),
    Check("a node limit", "matches by nodes", node_limit, is_required=False),
    Check("legal lines", "Cute Chess, fastchess -strict", legal_lines),
    Check("mate scores", "adjudication in every host", mate_scores),
    Check("the same search in a new game", "OpenBench", repeats_itself, is_required=False),
)
