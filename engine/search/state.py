"""What a search keeps: for all threads, for each thread, and for each ply."""

from plywise.engine.board.moves import MAX_MOVES, ROUTES, Move, MoveList
from plywise.engine.board.pieces import COLORS, PIECE_TYPES, PIECES
from plywise.engine.board.position import FIFTY_MOVES, Position
from plywise.engine.board.squares import SQUARES, Bitboard
from plywise.engine.endgame.dtm.probing import Tables
from plywise.engine.jit import I16, U16, Array, Atomic, Hook, array, inline, reference, struct
from plywise.engine.search.evaluator import MAX_PLY, Evaluator
from plywise.engine.search.transposition_table import EntryData, TranspositionTable

MAX_DEPTH = 100
# A move's context is its piece and target. One more stands for no move at all.
CONTEXTS = PIECES * SQUARES
NO_CONTEXT = CONTEXTS
CONTEXT_MEMORY = 3  # how many plies back the histories look
THREAT_STATES = 4  # whether a move's origin is attacked, and whether its target is
CORRECTION_KINDS = 7  # the ways of grouping positions, to correct their evaluation
CORRECTION_SLOTS = 32768
PAWN_STRUCTURES = 512
MAX_TRIED = 32
# Earlier positions of the game that can still be repeated.
GAME_KEYS = FIFTY_MOVES


@struct
class Shared:
    stop: Atomic
    # Off, the search prunes, reduces and extends nothing, and returns plain minimax's value.
    is_selective: bool
    table: TranspositionTable = reference()
    endgames: Tables = reference()
    shuns_repetition: bool  # on, any position of the game counts as a draw when it comes again
    men_to_probe: int  # 0 while there are no endgame tables
    syzygy_men: int  # likewise
    syzygy_depth: int  # the least at which a position with all those men is probed
    least_syzygy_win: int  # a cursed win, if the fifty-move rule is ignored
    contempt: int  # how much worse than level a draw is for the root's mover


@struct
class Variation:
    length: int
    moves: Array[U16] = array(MAX_PLY + 1)


@struct
class MovePicker:
    stage: int
    hash_move: Move
    skips_quiets: bool
    next: int
    end: int
    losing_end: int  # losing captures wait at the front of `ranked`
    ranked: Array[int] = array(MAX_MOVES)


@struct
class Threats:
    attacked: Bitboard  # by the side that is not to move
    endangered: Bitboard  # the mover's pieces that a cheaper one attacks
    # By the type of the mover's piece: where a cheaper one attacks it, and where it gives check.
    by_cheaper: Array[Bitboard] = array(PIECE_TYPES)
    checking: Array[Bitboard] = array(PIECE_TYPES)


@struct
class Node:
    entry_key: int
    tt: EntryData
    raw_evaluation: int
    evaluation: int  # corrected; NO_SCORE in check
    correction: int
    correction_slots: Array[U16] = array(CORRECTION_KINDS)
    estimate: int  # the evaluation, or the hash table's score where that is better informed
    is_improving: bool
    threats: Threats
    reduction: int  # the plies that were taken off this node's depth, as a late move
    reversible_plies: int
    excluded: Move
    is_probed: bool  # while the search looks for a mate beyond Syzygy's verdict
    killer: Move
    cutoffs: int
    double_extensions: int
    moves_seen: int
    best_score: int  # of the moves searched so far
    tried_count: int
    tried: Array[U16] = array(MAX_TRIED)
    variation: Variation
    picker: MovePicker


@struct
class History:
    """What one thread's searches taught about moves, whatever their context."""

    quiet: Array[Array[Array[I16]]] = array(COLORS, THREAT_STATES, ROUTES)
    noisy: Array[Array[I16]] = array(CONTEXTS, PIECE_TYPES + 1)


@struct
class SharedHistory:
    """The tables that fill slowly, so all threads write to them. A race only loses an update."""

    continuation: Array[Array[I16]] = array(CONTEXTS + 1, CONTEXTS)
    by_pawns: Array[Array[I16]] = array(PAWN_STRUCTURES, CONTEXTS)
    corrections: Array[Array[I16]] = array(CORRECTION_KINDS, CORRECTION_SLOTS * COLORS)


@struct
class RootEvent:
    """What is happening at the root: a move's search begins, or a score leaves the window."""

    is_wanted: bool
    listener: Hook = reference()
    bound: int  # NO_BOUND for a move
    move: Move
    score: int


@struct
class Root:
    allowed: MoveList
    # The best so far. It survives a search that is stopped part of the way through a depth.
    best: Variation
    score: int
    is_lower_bound: bool
    ceiling: int  # while the search fails low, what the score is known not to exceed
    depth: int
    iteration: int
    changes: int  # of the best move, since Python last cleared this
    wanted_mate: int  # in moves; 0 if none was asked for
    is_hunting: bool
    hunted_nodes: int
    earlier_keys: int  # how many of the game's keys are filled in
    event: RootEvent
    nodes_by_route: Array[int] = array(ROUTES)


@struct
class Worker:
    """One thread's state."""

    shared: Shared = reference()
    shared_history: SharedHistory = reference()
    is_helper: bool
    nodes: int
    node_limit: int
    table_hits: int
    syzygy: Hook = reference()
    selective_depth: int
    null_moves_from_ply: int
    result: EntryData
    generated: MoveList
    keys: Array[int] = array(GAME_KEYS + MAX_PLY + 1)
    # Of the move that led to each ply.
    contexts: Array[U16] = array(CONTEXT_MEMORY + MAX_PLY + 1)
    root: Root
    evaluator: Evaluator
    stack: Array[Node] = array(MAX_PLY + 2)
    history: History


@inline
def position_at(worker: Worker, ply: int) -> Position:
    return worker.evaluator.steps[ply].position


@inline
def move_before(worker: Worker, ply: int) -> Move:
    return worker.evaluator.steps[ply].move


@inline
def context_before(worker: Worker, ply: int) -> int:
    return worker.contexts[CONTEXT_MEMORY + ply]


@inline
def gain_since_last_move(worker: Worker, ply: int) -> int:
    """How much the opponent's move changed the evaluation. Neither position may be a check."""
    return worker.stack[ply].evaluation + worker.stack[ply - 1].evaluation


@inline
def draw_score(worker: Worker, ply: int) -> int:
    return -worker.shared.contempt if ply % COLORS == 0 else worker.shared.contempt


@inline
def is_stopped(worker: Worker) -> bool:
    return worker.nodes >= worker.node_limit or worker.shared.stop != 0
