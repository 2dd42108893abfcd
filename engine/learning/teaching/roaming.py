"""Quick, varied games with side lines, for a teacher's network to label.

A search evaluates positions that lie a few doubtful moves off sound play, so these do too. A label
costs as much as a handful of nodes, which leaves time only for a glance or a tiny search.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engine.board.generation import NOISY, QUIET, add_moves
from plywise.engine.board.moves import NO_MOVE, Move, MoveList
from plywise.engine.board.position import Position, has_insufficient_material
from plywise.engine.evaluation.scale import CENTIPAWNS_PER_LOGIT, SCORE_PER_LOGIT
from plywise.engine.evaluation.weights_file import Model
from plywise.engine.jit import Array, entry, inline, kernel, new, reference, struct, wrap
from plywise.engine.jit.random import happens, random_below
from plywise.engine.learning.own_games import new_player, searched_move, set_root
from plywise.engine.learning.recording import MAX_GAME_PLIES, Recorder, adjudicate, begin_game, play
from plywise.engine.learning.samples import MAX_LABEL
from plywise.engine.learning.teaching.nnue import Judge, Nnue, centipawns, new_judge
from plywise.engine.learning.walks import (
    ASIDE,
    NEW_GAME,
    STEP,
    UNLABELLED,
    Step,
    Walker,
    follow,
    is_labelled,
    new_walker,
)
from plywise.engine.search.deepening import UNLIMITED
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


@struct
class Roamer:
    recorder: Recorder = reference()
    worker: Worker = reference()
    candidates: MoveList
    score: int  # of the game's latest move
    winning_capture: Move  # in the position last tested, if there is one
    side_plies: int
    nodes: int  # to search for each move of the game; with none, moves are only glanced at
    labels_wanted: int
    length: int
    steps: Array[Step]


def labelled_walk(
    recorder: Recorder, player: Model, teacher: Nnue, labels: int, side_plies: int, nodes: int
) -> NDArray[Any]:
    """A walk with exactly this many labels."""
    roamer, game = new(Roamer), np.zeros((MAX_GAME_PLIES + 1) * (side_plies + 1), STEP)
    roamer.recorder, roamer.worker = recorder, new_player(player)
    roamer.steps, roamer.labels_wanted = wrap(game, Step), labels
    roamer.side_plies, roamer.nodes, roamer.worker.node_limit = side_plies, nodes, UNLIMITED
    games = []
    while roamer.labels_wanted:
        _roam(roamer)
        games.append(game[: roamer.length].copy())
    # Labelling comes afterwards, so that the two networks do not evict each other from the cache.
    walk = np.concatenate(games)
    _label(new_judge(teacher), new_walker(), wrap(walk, Step))
    return walk


@entry
def _label(judge: Judge, walker: Walker, walk: Array[Step]) -> None:
    for index in range(len(walk)):
        follow(walker, walk[index])
        if is_labelled(walk[index]):
            score = centipawns(judge, walker.position)
            walk[index].score = min(max(score, -MAX_LABEL), MAX_LABEL)


@entry
def _roam(roamer: Roamer) -> None:
    """Play one game into `steps`, where a score of 0 asks for a label."""
    recorder = roamer.recorder
    begin_game(recorder)
    roamer.length = 0
    _add_step(roamer, NEW_GAME, False)
    for ply in range(recorder.ply):
        _add_step(roamer, recorder.moves[ply], False)
    while recorder.is_playing:
        move = _choose_move(roamer)
        adjudicate(recorder, roamer.score * CENTIPAWNS_PER_LOGIT // SCORE_PER_LOGIT)
        _add_side_line(roamer, move)
        if recorder.is_playing:
            play(recorder, move)
            _add_step(roamer, move, _is_settled(roamer, recorder.position))
    roamer.steps[0].score = recorder.result_for_white


@inline
def _choose_move(roamer: Roamer) -> Move:
    recorder, worker = roamer.recorder, roamer.worker
    set_root(worker, recorder)
    enter_root(worker)
    is_ahead = evaluate(worker.evaluator, 0) > COMFORTABLE_LEAD
    boldness = BOLDNESS_WHEN_AHEAD if is_ahead else 1
    is_careless = happens(recorder.random, boldness * recorder.exploration)
    if is_careless or not roamer.nodes:
        return _best_glanced_at(roamer, CARELESS_GLANCES if is_careless else CAREFUL_GLANCES)
    move = searched_move(recorder, worker, MAX_DEPTH, roamer.nodes, NO_MOVE)
    roamer.score, worker.node_limit = worker.root.score, UNLIMITED
    return move


@inline
def _best_glanced_at(roamer: Roamer, glances: int) -> Move:
    """The best, after captures are played out, of the safe captures and some quiet moves."""
    worker, candidates = roamer.worker, roamer.candidates
    node, position, best_move = worker.stack[0], position_at(worker, 0), NO_MOVE
    find_threats(position, node.threats)
    candidates.count = node.tried_count = 0
    add_moves(position, candidates, NOISY)
    noisy = candidates.count
    add_moves(position, candidates, QUIET)
    tolerable, roamer.score = evaluate(worker.evaluator, 0) - TOLERABLE_LOSS, -INFINITE
    for index in range(candidates.count):
        if index >= noisy and glances <= 0 and roamer.score >= tolerable:
            break
        move = candidates.moves[index] if index < noisy else _draw(roamer, 0, index)
        if best_move != NO_MOVE and not gains_at_least(position, move, 0):
            continue
        if index >= noisy:
            glances -= 1
        descend(worker, 0, move)
        score = -quiesce(worker, 1, -INFINITE, -roamer.score)
        if score > roamer.score:
            best_move, roamer.score = move, score
        else:
            note_tried(node, move)
    reward_cutoff(worker, 0, best_move, HISTORY_DEPTH)
    return best_move


@inline
def _add_side_line(roamer: Roamer, main_move: Move) -> None:
    """Leave the game here, by moves that look safe but are not searched."""
    move = _plausible_move(roamer, 0, main_move)
    for ply in range(1, roamer.side_plies + 1):
        if move == NO_MOVE:
            return
        descend(roamer.worker, ply - 1, move)
        is_settled = _is_settled(roamer, position_at(roamer.worker, ply))
        _add_step(roamer, move + ASIDE, is_settled)
        if ply < roamer.side_plies:
            move = roamer.winning_capture or _plausible_move(roamer, ply, NO_MOVE)


@kernel
def _plausible_move(roamer: Roamer, ply: int, excluded: Move) -> Move:
    position, candidates = position_at(roamer.worker, ply), roamer.candidates
    if happens(roamer.recorder.random, EVEN_TRADE_SHARE):
        trade = _capture_gaining(roamer, position, 0)
        if trade != NO_MOVE and trade != excluded:
            return trade
    find_threats(position, roamer.worker.stack[ply].threats)
    candidates.count = 0
    add_moves(position, candidates, QUIET)
    for index in range(candidates.count):
        move = _draw(roamer, ply, index)
        if move != excluded and gains_at_least(position, move, 0):
            return move
    return NO_MOVE


@inline
def _add_step(roamer: Roamer, move: int, is_wanted: bool) -> None:
    step = roamer.steps[roamer.length]
    roamer.length += 1
    step.move, step.score = move, UNLABELLED
    if is_wanted and roamer.labels_wanted > 0:
        step.score = 0
        roamer.labels_wanted -= 1


@inline
def _is_settled(roamer: Roamer, position: Position) -> bool:
    """The search trusts no evaluation in check, or with material to be won."""
    roamer.winning_capture = _capture_gaining(roamer, position, 1)
    return not (roamer.winning_capture or position.checkers or has_insufficient_material(position))


@kernel
def _capture_gaining(roamer: Roamer, position: Position, least: int) -> Move:
    """The largest capture or promotion that gains at least this much, or NO_MOVE."""
    captures, best_move, best_gain = roamer.candidates, NO_MOVE, 0
    captures.count = 0
    add_moves(position, captures, NOISY)
    for index in range(captures.count):
        move = captures.moves[index]
        gain = immediate_gain(position, move)
        if gain > best_gain and gains_at_least(position, move, least):
            best_move, best_gain = move, gain
    return best_move


@kernel
def _draw(roamer: Roamer, ply: int, first: int) -> Move:
    """Take one of the quiet candidates from `first` on, and leave the others after it."""
    worker, moves = roamer.worker, roamer.candidates.moves
    position, threats = position_at(worker, ply), worker.stack[ply].threats
    drawn, best_merit = first, -UNLIMITED
    for _ in range(DRAWS):
        index = first + random_below(roamer.recorder.random, roamer.candidates.count - first)
        merit = quiet_history(worker, ply, moves[index])
        merit += tactical_merit(position, threats, moves[index])
        if merit > best_merit:
            drawn, best_merit = index, merit
    move, moves[drawn] = moves[drawn], moves[first]
    return move
