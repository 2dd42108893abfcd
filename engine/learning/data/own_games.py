"""Games that the engine plays against itself, from first move to last without leaving kernels."""

from plywise.engine.board.moves import NO_MOVE, Move, append_move
from plywise.engine.board.position import is_quiet
from plywise.engine.evaluation.scale import CENTIPAWNS_PER_LOGIT, SCORE_PER_LOGIT
from plywise.engine.evaluation.weights_file import Model
from plywise.engine.jit import copy_struct, entry, inline, kernel
from plywise.engine.jit.random import happens
from plywise.engine.learning.data.recording import (
    Recorder,
    adjudicate,
    begin_game,
    is_full,
    play,
    record,
)
from plywise.engine.search.aspiration import search_to_depth
from plywise.engine.search.driver.deepening import UNLIMITED
from plywise.engine.search.driver.searcher import Searcher, new_transposition_table
from plywise.engine.search.scores import is_mate
from plywise.engine.search.state import GAME_KEYS, MAX_DEPTH, Worker, position_at
from plywise.engine.search.transposition_table import begin_generation

HASH_MEGABYTES = 4
# A depth that has begun is finished, unless it takes this many times the nodes allowed.
OVERRUN = 8
UNLABELLED_NODES = 60


def new_player(model: Model) -> Worker:
    return Searcher(new_transposition_table(HASH_MEGABYTES), 1, model.for_kernels()).workers[0]


def play_own_games(recorder: Recorder, model: Model, depth: int | None, nodes: int | None) -> None:
    player = new_player(model)
    while not is_full(recorder):
        play_game(recorder, player, depth or MAX_DEPTH, nodes or UNLIMITED // OVERRUN)


@entry
def play_unlabelled(recorder: Recorder, worker: Worker, plies: int) -> None:
    """Move the game on cheaply, and record nothing."""
    for _ in range(plies):
        if recorder.is_playing:
            play(recorder, searched_move(recorder, worker, MAX_DEPTH, UNLABELLED_NODES, NO_MOVE))


@entry
def play_game(recorder: Recorder, worker: Worker, depth: int, nodes: int) -> None:
    begin_game(recorder)
    while recorder.is_playing:
        position, move = recorder.position, searched_move(recorder, worker, depth, nodes, NO_MOVE)
        centipawns = worker.root.score * CENTIPAWNS_PER_LOGIT // SCORE_PER_LOGIT
        # The static evaluation is only ever asked about quiet positions.
        if not position.checkers and is_quiet(position, move) and not is_mate(worker.root.score):
            record(recorder, position, centipawns)
            if recorder.legal.count > 1 and happens(recorder.random, recorder.exploration):
                move = searched_move(recorder, worker, depth, nodes, move)
        adjudicate(recorder, centipawns)
        if recorder.is_playing:
            play(recorder, move)


@inline
def set_root(worker: Worker, recorder: Recorder) -> None:
    copy_struct(position_at(worker, 0), recorder.position)
    worker.root.earlier_keys = min(recorder.ply, GAME_KEYS)
    for back in range(1, worker.root.earlier_keys + 1):
        worker.keys[GAME_KEYS - back] = recorder.keys[recorder.ply - back]


@kernel
def searched_move(
    recorder: Recorder, worker: Worker, depth: int, nodes: int, excluded: Move
) -> Move:
    root = worker.root
    set_root(worker, recorder)
    root.allowed.count = 0
    for index in range(recorder.legal.count):
        if recorder.legal.moves[index] != excluded:
            append_move(root.allowed, recorder.legal.moves[index])
    root.best.moves[0] = NO_MOVE
    begin_generation(worker.shared.table)
    worker.nodes, worker.node_limit = 0, UNLIMITED
    for iteration in range(1, min(depth, MAX_DEPTH) + 1):
        if not search_to_depth(worker, iteration) or worker.nodes >= nodes:
            break
        worker.node_limit = OVERRUN * nodes
    return root.best.moves[0]
