"""Both protocols through python-chess's clients, which lichess-bot uses too."""

import asyncio
import logging

import chess
import chess.engine
import pytest
from chess.engine import Limit, SimpleEngine

from support import PLYWISE
from support.conversation import PATIENCE

MIDDLEGAME = "r1bq1rk1/pp2bppp/2n1pn2/3p4/2PP4/2N2N2/PP2BPPP/R1BQ1RK1 w - - 0 9"


class PatientXBoard(chess.engine.XBoardProtocol):
    """Features are awaited for only 2 s, and a busy machine can take longer to start Python."""

    async def initialize(self):
        self.has_spoken = asyncio.Event()
        self.send_line("xboard")
        self.send_line("ping 0")
        await self.has_spoken.wait()
        await super().initialize()

    def line_received(self, line):
        self.has_spoken.set()


@pytest.fixture(scope="module")
def clients():
    with (
        SimpleEngine.popen_uci(PLYWISE, timeout=PATIENCE) as uci,
        SimpleEngine.popen(PatientXBoard, PLYWISE, timeout=PATIENCE) as xboard,
    ):
        for client in (uci, xboard):
            client.analyse(chess.Board(), Limit(depth=2))  # waits for any compiling
        yield {"uci": uci, "xboard": xboard}


@pytest.fixture(autouse=True)
def the_client_never_complains(caplog):
    yield
    assert [
        r.getMessage() for r in caplog.get_records("call") if r.levelno >= logging.WARNING
    ] == []


def is_over(board):
    return board.is_game_over() or board.is_repetition(3) or board.is_fifty_moves()


@pytest.mark.parametrize("protocol", ["uci", "xboard"])
@pytest.mark.parametrize("chess960", [False, True])
def test_a_whole_game(clients, protocol, chess960):
    board, game = chess.Board.from_chess960_pos(707) if chess960 else chess.Board(), object()
    while not is_over(board):
        limit = Limit(depth=4 if board.turn == chess.WHITE else 2)
        played = clients[protocol].play(
            board, limit, game=game, ponder=chess960, info=chess.engine.INFO_ALL
        )
        assert board.is_legal(played.move) and played.info["pv"][0] == played.move
        assert "score" in played.info
        line = board.copy()
        for move in played.info["pv"]:
            assert not is_over(line)
            line.push(move)
        board.push(played.move)
    assert board.ply() > 10


@pytest.mark.parametrize("protocol", ["uci", "xboard"])
def test_analysis_of_chosen_moves(clients, protocol):
    move = chess.Move.from_uci("h2h4")
    info = clients[protocol].analyse(chess.Board(MIDDLEGAME), Limit(depth=4), root_moves=[move])
    assert info["pv"][0] == move and info["depth"] >= 4


def test_the_stock_configuration_of_lichess_bot(clients):
    options = {"Move Overhead": 100, "Threads": 4, "Hash": 512, "SyzygyPath": "./syzygy/"}
    infos = clients["uci"].analyse(
        chess.Board(MIDDLEGAME), Limit(depth=5), multipv=3, options={**options, "UCI_ShowWDL": True}
    )
    assert len({info["pv"][0] for info in infos}) == 3
    assert all(info["wdl"].white().total() == 1000 for info in infos)


def test_xboard_options_survive_the_clients_parser(clients):
    options = {"memory": 4, "cores": 2, "MoveOverhead": 0, "egtpath syzygy": "no such/folder"}
    board = chess.Board(MIDDLEGAME)
    assert board.is_legal(clients["xboard"].play(board, Limit(depth=3), options=options).move)
