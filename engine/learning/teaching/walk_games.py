"""Quick, varied games for a teacher's network to label.

A network should learn the positions that a search asks it about. Those are sampled from the trees
of the games' own short searches. Side lines of plausible moves are a cheaper stand-in.
"""

from collections.abc import Sequence

import numpy as np

from plywise.engine.board.generation import NOISY, QUIET, add_moves
from plywise.engine.board.moves import NO_MOVE, Move, MoveList
from plywise.engine.board.position import Position, has_insufficient_material
from plywise.engine.evaluation.scale import CENTIPAWNS_PER_LOGIT, SCORE_PER_LOGIT
from plywise.engine.evaluation.weights_file import Model
from plywise.engine.jit import U16, Array, entry, inline, kernel, new, reference, struct, wrap
from plywise.engine.jit.random import happens, random_below
from plywise.engine.learning.data.own_games import new_player, searched_move, set_root
from plywise.engine.learning.data.recording import Recorder, adjudicate, begin_game, play
from plywise.engine.learning.data.samples import GAMES_PER_HELD_OUT, MAX_LABEL
from plywise.engine.learning.data.walks import (
    NEW_GAME,
    Reader,
    Walk,
    Writer,
    follow,
    is_label,
    reader_of,
    write,
    write_game_move,
    write_label,
)
from plywise.engine.learning.teaching.nnue import Nnue, NnueState, centipawns, new_nnue_state
from plywise.engine.learning.teaching.tree_sampling import Sampler, new_sampler
from plywise.engine.search.driver.deepening import UNLIMITED
from plywise.engine.search.evaluator import evaluate
from plywise.engine.search.heuristics.exchange import gains_at_least, immediate_gain
from plywise.engine.search.heuristics.history import note_tried, quiet_history, reward_cutoff
from plywise.engine.search.heuristics.threats import find_threats, tactical_merit
from plywise.engine.search.quiescence import quiesce
from plywise.engine.search.root import enter_root
from plywise.engine.search.scores import INFINITE
from plywise.engine.search.state import MAX_DEPTH, Worker, position_at
from plywise.engine.search.tree import descend

# How many quiet moves are tried for each move of the game, and when exploring.
CAREFUL_GLANCES, CARELESS_GLANCES = 8, 2
DRAWS = 3  # a quiet move is the likeliest of this many random ones
HISTORY_DEPTH = 3  # the game's moves teach the histories as much as cutoffs at this depth would
EVEN_TRADE_SHARE = 0.25  # how often a side line takes an even trade that is on offer
# More are tried while the best so far falls this much short of the position's score.
TOLERABLE_LOSS = 250
# A side this far ahead explores more often, so that more games stay close into the ending.
COMFORTABLE_LEAD, BOLDNESS_WHEN_AHEAD = 250, 5
# The games that a fit holds out are sampled only in searches as deep as those of fast play.
DEEP_NODES, DEEP_SHARE, PLIES_PER_DEEP_SEARCH = 30_000, 1 / 128, 16
WORDS_PER_GAME = 2**20


@struct
class Walker:
    recorder: Recorder = reference()
    worker: Worker = reference()
    writer: Writer = reference()
    sampler: Sampler = reference()
    candidates: MoveList
    score: int  # of the game's latest move
    winning_capture: Move  # in the position last tested, if there is one
    nodes: int  # to search for each move of the game; with none, moves are only glanced at
    tree_share: float  # of the searches' evaluations, to label
    side_plies: int
    is_held_out: bool


def new_walker(
    recorder: Recorder, player: Model, nodes: int, tree_share: float, side_plies: int
) -> Walker:
    walker = new(Walker)
    walker.recorder, walker.worker, walker.writer = recorder, new_player(player), new(Writer)
    walker.sampler = new_sampler(walker.writer, walker.worker.evaluator, ~recorder.random.seed)
    walker.nodes, walker.tree_share, walker.side_plies = nodes, tree_share, side_plies
    walker.worker.node_limit = UNLIMITED
    return walker


def labelled_walk(walker: Walker, openings: Sequence[str], teacher: Nnue, labels: int) -> Walk:
    """A walk with exactly this many labels. `openings` are the recorder's."""
    words, writer = np.zeros(WORDS_PER_GAME, np.uint16), walker.writer
    writer.words, writer.labels_wanted = wrap(words), labels
    games, starts = [], list[str]()
    while writer.labels_wanted:
        walker.is_held_out = len(starts) % GAMES_PER_HELD_OUT == 0
        _walk_game(walker)
        games.append(words[: writer.length].copy())
        starts.append(openings[walker.recorder.opening])
    # Labelling comes afterwards, so that the two networks do not evict each other from the cache.
    walk = Walk(np.concatenate(games), starts)
    _label(new_nnue_state(teacher), reader_of(walk), wrap(walk.words))
    return walk


@entry
def _label(state: NnueState, reader: Reader, words: Array[U16]) -> None:
    for index in range(len(words)):
        if is_label(words[index]):
            score = centipawns(state, reader.line[reader.ply])
            words[index] += min(max(score, -MAX_LABEL), MAX_LABEL)
        follow(reader, words[index])


@entry
def _walk_game(walker: Walker) -> None:
    """Write one game, with labels of 0."""
    recorder, writer = walker.recorder, walker.writer
    begin_game(recorder)
    writer.length = writer.plies_aside = 0
    write(writer, NEW_GAME)
    for ply in range(recorder.ply):
        write_game_move(writer, recorder.moves[ply])
    opening_plies = recorder.ply
    while recorder.is_playing:
        move = _choose_move(walker, recorder.ply - opening_plies)
        adjudicate(recorder, walker.score * CENTIPAWNS_PER_LOGIT // SCORE_PER_LOGIT)
        if walker.side_plies:
            _add_side_line(walker, move)
        if recorder.is_playing:
            play(recorder, move)
            write_game_move(writer, move)
    writer.words[0] += recorder.result_for_white


@inline
def _choose_move(walker: Walker, own_plies: int) -> Move:
    recorder, worker = walker.recorder, walker.worker
    set_root(worker, recorder)
    enter_root(worker)
    is_ahead = evaluate(worker.evaluator, 0) > COMFORTABLE_LEAD
    boldness = BOLDNESS_WHEN_AHEAD if is_ahead else 1
    is_careless = happens(recorder.random, boldness * recorder.exploration)
    if is_careless or not walker.nodes:
        return _best_glanced_at(walker, CARELESS_GLANCES if is_careless else CAREFUL_GLANCES)
    nodes, share = walker.nodes, walker.tree_share
    if walker.is_held_out and share > 0:
        is_deep = own_plies % PLIES_PER_DEEP_SEARCH == 0
        nodes, share = (DEEP_NODES, DEEP_SHARE) if is_deep else (nodes, 0.0)
    walker.sampler.share = share
    move = searched_move(recorder, worker, MAX_DEPTH, nodes, NO_MOVE)
    walker.score, walker.sampler.share, worker.node_limit = worker.root.score, 0.0, UNLIMITED
    return move


@inline
def _best_glanced_at(walker: Walker, glances: int) -> Move:
    """The best, after captures are played out, of the safe captures and some quiet moves."""
    worker, candidates = walker.worker, walker.candidates
    node, position, best_move = worker.stack[0], position_at(worker, 0), NO_MOVE
    find_threats(position, node.threats)
    candidates.count = node.tried_count = 0
    add_moves(position, candidates, NOISY)
    noisy = candidates.count
    add_moves(position, candidates, QUIET)
    tolerable, walker.score = evaluate(worker.evaluator, 0) - TOLERABLE_LOSS, -INFINITE
    for index in range(candidates.count):
        if index >= noisy and glances <= 0 and walker.score >= tolerable:
            break
        move = candidates.moves[index] if index < noisy else _draw(walker, 0, index)
        if best_move != NO_MOVE and not gains_at_least(position, move, 0):
            continue
        if index >= noisy:
            glances -= 1
        descend(worker, 0, move)
        score = -quiesce(worker, 1, -INFINITE, -walker.score)
        if score > walker.score:
            best_move, walker.score = move, score
        else:
            note_tried(node, move)
    reward_cutoff(worker, 0, best_move, HISTORY_DEPTH)
    return best_move


@inline
def _add_side_line(walker: Walker, main_move: Move) -> None:
    """Leave the game here, by moves that look safe but are not searched."""
    _label_if_settled(walker, 0)
    move = _plausible_move(walker, 0, main_move)
    for ply in range(1, walker.side_plies + 1):
        if move == NO_MOVE:
            return
        descend(walker.worker, ply - 1, move)
        _label_if_settled(walker, ply)
        if ply < walker.side_plies:
            move = walker.winning_capture or _plausible_move(walker, ply, NO_MOVE)


@kernel
def _plausible_move(walker: Walker, ply: int, excluded: Move) -> Move:
    position, candidates = position_at(walker.worker, ply), walker.candidates
    if happens(walker.recorder.random, EVEN_TRADE_SHARE):
        trade = _capture_gaining(walker, position, 0)
        if trade != NO_MOVE and trade != excluded:
            return trade
    find_threats(position, walker.worker.stack[ply].threats)
    candidates.count = 0
    add_moves(position, candidates, QUIET)
    for index in range(candidates.count):
        move = _draw(walker, ply, index)
        if move != excluded and gains_at_least(position, move, 0):
            return move
    return NO_MOVE


@kernel
def _label_if_settled(walker: Walker, ply: int) -> None:
    position = position_at(walker.worker, ply)
    walker.winning_capture = _capture_gaining(walker, position, 1)
    if not (walker.winning_capture or position.checkers or has_insufficient_material(position)):
        write_label(walker.writer, walker.worker.evaluator, ply)


@kernel
def _capture_gaining(walker: Walker, position: Position, least: int) -> Move:
    """The largest capture or promotion that gains at least this much, or NO_MOVE."""
    captures, best_move, best_gain = walker.candidates, NO_MOVE, 0
    captures.count = 0
    add_moves(position, captures, NOISY)
    for index in range(captures.count):
        move = captures.moves[index]
        gain = immediate_gain(position, move)
        if gain > best_gain and gains_at_least(position, move, least):
            best_move, best_gain = move, gain
    return best_move


@kernel
def _draw(walker: Walker, ply: int, first: int) -> Move:
    """Take one of the quiet candidates from `first` on, and leave the others after it."""
    worker, moves = walker.worker, walker.candidates.moves
    position, threats = position_at(worker, ply), worker.stack[ply].threats
    drawn, best_merit = first, -UNLIMITED
    for _ in range(DRAWS):
        index = first + random_below(walker.recorder.random, walker.candidates.count - first)
        merit = quiet_history(worker, ply, moves[index])
        merit += tactical_merit(position, threats, moves[index])
        if merit > best_merit:
            drawn, best_merit = index, merit
    move, moves[drawn] = moves[drawn], moves[first]
    return move
