"""What hosts require of a UCI engine."""

import re

import chess

from plywise.protocols.arena.checking import play_checks
from plywise.protocols.arena.checking.play_checks import OUT_OF_BOOK
from plywise.protocols.arena.checking.probe import (
    EVERY_HOST,
    AdviceError,
    Check,
    CheckFailedError,
    EngineProbe,
    NotApplicableError,
    legal_move,
    position,
)
from plywise.protocols.arena.players.faults import EngineError
from plywise.protocols.arena.players.mistakes import SECOND_MOVE, info_mistake

OPENING = f"position startpos moves {OUT_OF_BOOK}"
QUICKLY = "go wtime 1000 btime 1000 depth 4"
MATE_IN_ONE = "6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1"
MATED, STALEMATED = "R5k1/5ppp/8/8/8/8/8/4K3 b - - 1 1", "k7/8/8/8/8/8/5q2/7K w - - 0 1"
LICHESS_BOTS_OPTIONS = {
    "Move Overhead": "100",
    "Threads": "4",
    "Hash": "512",
    "SyzygyPath": "./syzygy/",
    "UCI_ShowWDL": "true",
}

_OPTION = re.compile(
    r"option name .+ type (button|string( default.*)?|check default (true|false)"
    r"|combo default .+ var .+|spin default (-?\d+) min (-?\d+) max (-?\d+))",
    re.IGNORECASE,
)


def _search(probe: EngineProbe, *commands: str, board: chess.Board | None = None) -> list[str]:
    """What it says, of which the last must be a legal move, by default after `OPENING`."""
    said = probe.ask(*commands, answer="bestmove")
    legal_move(board or position(moves=OUT_OF_BOOK), said[-1].split())
    return said


def _no_move(said: list[str], occasion: str) -> None:
    if any(text.startswith("bestmove") for text in said):
        raise CheckFailedError(occasion)


def introduction(probe: EngineProbe) -> None:
    said = [" ".join(text.split()) for text in probe.ask("uci", answer="uciok")]
    for text in (each for each in said if each.startswith("option")):
        if not (found := _OPTION.fullmatch(text)):
            raise CheckFailedError(f"declares an option that hosts cannot read: {text}")
        if found[4] and not int(found[5]) <= int(found[4]) <= int(found[6]):
            raise CheckFailedError(f"declares a default outside its range: {text}")
    for fact in ("id name", "id author"):
        if not any(text.startswith(f"{fact} ") for text in said):
            raise AdviceError(f"gives no '{fact}'")


def one_move(probe: EngineProbe) -> None:
    _search(probe, OPENING, QUICKLY)
    after = [*probe.ask("isready", answer="readyok"), *probe.listen(seconds=0.1)]
    _no_move(after, f"sends a {SECOND_MOVE} for one go")
    if any(text.startswith("info") and " pv " in text for text in after):
        raise AdviceError("goes on reporting after its bestmove")


def info_lines(probe: EngineProbe) -> None:
    said = [text for text in _search(probe, OPENING, QUICKLY) if text.startswith("info")]
    for text in said:
        if mistake := info_mistake(text):
            raise CheckFailedError(f"writes a malformed info line: {mistake}, in '{text}'")
    if not any(" score " in text for text in said):
        raise AdviceError("gives no score, so its games cannot be adjudicated")


def odd_commands(probe: EngineProbe) -> None:
    odd = ("", "xyzzy plugh", "stop", "debug off", "setoption name No Such Option value 1")
    _no_move(probe.ask(*odd, "isready", answer="readyok"), "moves though it was not asked to")
    _search(probe, "position startpos moves e2e4", OPENING, QUICKLY)


def odd_spacing(probe: EngineProbe) -> None:
    spaced = OPENING.replace(" startpos ", "\tstartpos  ")
    _search(probe, f"  {spaced} \r", f"{QUICKLY}\r")


def latin_1(probe: EngineProbe) -> None:
    probe.process.send("setoption name UCI_Opponent value none none human René", encoding="latin-1")
    probe.ask("isready", answer="readyok")


def infinite(probe: EngineProbe) -> None:
    _no_move(probe.listen(OPENING, "go infinite"), "ends 'go infinite' before 'stop'")
    _search(probe, "stop")


def ready_in_a_search(probe: EngineProbe) -> None:
    said = probe.ask(OPENING, "go infinite", "isready", answer="readyok")
    if not any(text.startswith("bestmove") for text in said):
        _search(probe, "stop")


def stop_at_once(probe: EngineProbe) -> None:
    for _ in range(3):
        _search(probe, OPENING, "go infinite", "stop")


def infinite_with_a_mate(probe: EngineProbe) -> None:
    said = probe.listen(f"position fen {MATE_IN_ONE}", "go infinite")
    _no_move(said, "ends 'go infinite' before 'stop' once it has found a mate")
    _search(probe, "stop", board=position(MATE_IN_ONE))


def pondering(probe: EngineProbe) -> None:
    if "Ponder" not in probe.player.options:
        raise NotApplicableError("it has no Ponder option")
    probe.player.set_options({"Ponder": "true"})
    for release in ("ponderhit", "stop"):
        said = probe.listen(OPENING, "go ponder wtime 500 btime 500")
        _no_move(said, "ends 'go ponder' before 'ponderhit' or 'stop'")
        _search(probe, release)
    probe.player.set_options({"Ponder": "false"})


def no_time(probe: EngineProbe) -> None:
    for clock in ("wtime 100", "wtime -5 btime -5", "wtime 0 btime 0"):
        probe.begin()
        _search(probe, OPENING, f"go {clock}")


def search_moves(probe: EngineProbe) -> None:
    move = _search(probe, OPENING, f"{QUICKLY} searchmoves a1a2 h1h2")[-1].split()[1]
    if move not in ("a1a2", "h1h2"):
        raise CheckFailedError(f"plays {move}, which is not among the searchmoves")


def no_legal_moves(probe: EngineProbe) -> None:
    for fen in (MATED, STALEMATED):
        probe.ask(f"position fen {fen}", QUICKLY, answer="bestmove")


def chess960(probe: EngineProbe) -> None:
    if "UCI_Chess960" not in probe.player.options:
        raise NotApplicableError("it has no UCI_Chess960 option")
    probe.player.set_options({"UCI_Chess960": "true"})
    for rights in ("H", "K"):
        fen, moves = f"2b5/8/8/8/8/6k1/8/3K3R w {rights} - 0 1", "d1h1 c8b7"
        board = chess.Board(fen, chess960=True)
        for move in moves.split():
            board.push_uci(move)
        _search(probe, f"position fen {fen} moves {moves}", QUICKLY, board=board)
    probe.player.set_options({"UCI_Chess960": "false"})


def stock_options(probe: EngineProbe) -> None:
    options = probe.player.options
    if missing := [name for name in LICHESS_BOTS_OPTIONS if name not in options]:
        raise CheckFailedError(f"lacks the options {', '.join(missing)}")
    try:
        list(options.checked(LICHESS_BOTS_OPTIONS))
    except EngineError as error:
        raise CheckFailedError(f"has too narrow a range: {error}") from error


def quits(probe: EngineProbe) -> None:
    probe.process.send("quit")
    probe.expect_exit("'quit'")


def quits_in_a_search(probe: EngineProbe) -> None:
    probe.listen(OPENING, "go infinite", seconds=0.1)
    quits(probe)


def ends_with_its_input(probe: EngineProbe) -> None:
    probe.process.end_input()
    probe.expect_exit("the end of its input")


CHECKS = (
    Check("name and options", "fastchess, python-chess", introduction),
    Check("one bestmove for each go", EVERY_HOST, one_move),
    Check("info lines", "fastchess, python-chess", info_lines),
    *play_checks.CHECKS,
    Check("unknown and idle commands", "Cute Chess, any GUI", odd_commands),
    Check("tabs, spaces and CRLF", "the specification", odd_spacing, is_required=False),
    Check("Latin-1 input", "Cute Chess", latin_1),
    Check("go infinite, then stop", "Cute Chess, python-chess, Nibbler", infinite),
    Check("stop straight after go", "python-chess, Nibbler", stop_at_once),
    Check("isready during a search", EVERY_HOST, ready_in_a_search),
    Check("go infinite with a mate", "Cute Chess, python-chess", infinite_with_a_mate),
    Check("pondering", "Cute Chess, python-chess, lichess-bot", pondering),
    Check("Chess960 castling", "Cute Chess, python-chess, Nibbler", chess960),
    Check("searchmoves", "python-chess, Nibbler", search_moves, is_required=False),
    Check("no legal moves", "python-chess", no_legal_moves, is_required=False),
    Check(
        "lichess-bot's options", "lichess-bot's stock settings", stock_options, is_required=False
    ),
    Check(
        "one clock, or no time left", "Cute Chess, fastchess's check", no_time, is_required=False
    ),
    Check("quit", EVERY_HOST, quits),
    Check("quit during a search", EVERY_HOST, quits_in_a_search),
    Check("end of input", "any host that is killed", ends_with_its_input),
)
