"""What hosts require of an XBoard engine."""

import contextlib

import chess

from plywise.protocols.arena.checking import play_checks
from plywise.protocols.arena.checking.play_checks import OUT_OF_BOOK
from plywise.protocols.arena.checking.probe import (
    EVERY_HOST,
    Check,
    CheckFailedError,
    EngineProbe,
    NotApplicableError,
    position,
)
from plywise.protocols.arena.checking.uci_checks import ends_with_its_input, quits
from plywise.protocols.arena.players.xboard_player import MOVE, XBoardPlayer

A_MOVE = ("move ", "My move")
AT_LENGTH = ("level 0 60 0", "time 360000", "otim 360000")
QUICKLY = ("level 0 0:01 0", "sd 3", "time 100", "otim 100")


def _player(probe: EngineProbe) -> XBoardPlayer:
    assert isinstance(probe.player, XBoardPlayer)
    return probe.player


def _set_up(probe: EngineProbe, moves: str = OUT_OF_BOOK) -> chess.Board:
    """In force mode."""
    board, known = position(moves=moves), chess.Board()
    told = [_player(probe).tell_move(known, move) for move in board.move_stack]
    probe.process.send("new", "force", "easy", *told)
    return board


def _moves(probe: EngineProbe, board: chess.Board, *commands: str) -> None:
    line = probe.ask(*commands, answer=A_MOVE)[-1]
    with contextlib.suppress(ValueError):
        if (found := MOVE.match(line)) and (move := board.parse_xboard(found[1])):
            board.push(move)
            return
    raise CheckFailedError(f"makes an illegal move: {line}")


def _no_move(said: list[str], occasion: str) -> None:
    if any(map(MOVE.match, said)):
        raise CheckFailedError(occasion)


def _settled(probe: EngineProbe, *commands: str) -> list[str]:
    if _player(probe).has("ping"):
        return probe.ask(*commands, "ping 1000", answer="pong 1000")
    return probe.listen(*commands)


def features(probe: EngineProbe) -> None:
    player = _player(probe)
    if missing := [f"{name}=1" for name in ("ping", "setboard", "done") if not player.has(name)]:
        raise CheckFailedError(f"does not declare {' or '.join(missing)}")
    if spaced := [option.name for option in player.options if " " in option.name]:
        raise CheckFailedError(f"has a space in the name of its option {spaced[0]!r}")


def idle_commands(probe: EngineProbe) -> None:
    idle = (
        "random",
        "computer",
        "name Rival",
        "rating 2000 2000",
        "hard",
        "easy",
        "nopost",
        "post",
    )
    said = _settled(probe, "new", "force", *idle, "draw", "result 1/2-1/2 {Agreed}")
    if refusals := [text for text in said if text.startswith(("Error", "Illegal"))]:
        raise CheckFailedError(f"answers a usual command with '{refusals[0]}'")


def unknown_commands(probe: EngineProbe) -> None:
    board = _set_up(probe)
    _no_move(_settled(probe, "", "xyzzy plugh", "?"), "moves though it was not asked to")
    _moves(probe, board, *QUICKLY, "go")


def plays_black(probe: EngineProbe) -> None:
    board = chess.Board()
    first = _player(probe).tell_move(board, chess.Move.from_uci("a2a3"))
    _moves(probe, board, "new", "easy", *QUICKLY, first)
    _no_move(_settled(probe), "makes a second move in one turn")


def ping_waits(probe: EngineProbe) -> None:
    if not _player(probe).has("ping"):
        raise NotApplicableError("it does not declare ping")
    _set_up(probe)
    if not any(map(MOVE.match, _settled(probe, *QUICKLY, "go"))):
        raise CheckFailedError("answers 'ping' before the move that was asked for first")


def takes_back(probe: EngineProbe) -> None:
    board = _set_up(probe, f"{OUT_OF_BOOK} f3e5 c6e5 d2d4")
    for _ in range(3):
        board.pop()
    _moves(probe, board, "undo", "remove", *QUICKLY, "go")


def moves_now(probe: EngineProbe) -> None:
    board = _set_up(probe)
    if not any(map(MOVE.match, probe.listen(*AT_LENGTH, "go"))):
        _moves(probe, board, "?")


def pondering(probe: EngineProbe) -> None:
    board = _set_up(probe)
    _moves(probe, board, "hard", *QUICKLY, "go")
    _no_move(probe.listen(), "moves on its opponent's turn")
    reply = _player(probe).tell_move(board, next(iter(board.legal_moves)))
    _moves(probe, board, "time 100", "otim 100", reply)
    probe.process.send("easy", "force")


def analysis(probe: EngineProbe) -> None:
    if _player(probe).features.get("analyze") == "0":
        raise NotApplicableError("it declares analyze=0")
    _set_up(probe)
    said = [*probe.listen("post", "analyze"), *_settled(probe, ".", "exit")]
    _no_move(said, "moves while it analyses")


CHECKS = (
    Check("features", "python-chess, lichess-bot", features, is_required=False),
    Check("new, then one move as Black", EVERY_HOST, plays_black),
    *play_checks.CHECKS,
    Check("commands that need no answer", "python-chess", idle_commands, is_required=False),
    Check("unknown commands", EVERY_HOST, unknown_commands),
    Check("ping after go", EVERY_HOST, ping_waits),
    Check("undo and remove", "python-chess, XBoard", takes_back, is_required=False),
    Check("pondering", EVERY_HOST, pondering),
    Check("analyze, then exit", "XBoard, python-chess", analysis, is_required=False),
    Check("? during a search", "Cute Chess, python-chess, XBoard", moves_now, is_required=False),
    Check("quit", EVERY_HOST, quits),
    Check("end of input", "any host that is killed", ends_with_its_input),
)
