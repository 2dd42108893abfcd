"""Sampling the positions that a search evaluates, as it evaluates them."""

from plywise.engine.jit import entry, hook_to_entry, new, reference, struct
from plywise.engine.jit.random import Random, happens
from plywise.engine.learning.data.walks import Writer, write_label
from plywise.engine.search.evaluator import Evaluator

# Past this score, an error seldom changes a move, so fewer positions are kept.
LOPSIDED_SCORE, LOPSIDED_SHARE = 800, 0.3


@struct
class Sampler:
    writer: Writer = reference()
    random: Random
    share: float  # of the evaluations, to keep


def new_sampler(writer: Writer, evaluator: Evaluator, seed: int) -> Sampler:
    sampler = new(Sampler)
    sampler.writer, sampler.random.seed = writer, seed
    evaluator.observer, evaluator.is_observed = hook_to_entry(_observe, sampler), True
    return sampler


@entry
def _observe(sampler: Sampler, evaluator: Evaluator) -> int:
    share, ply = sampler.share, evaluator.latest_ply
    if abs(evaluator.latest_score) > LOPSIDED_SCORE:
        share *= LOPSIDED_SHARE
    if happens(sampler.random, share) and not evaluator.steps[ply].position.checkers:
        write_label(sampler.writer, evaluator, ply)
    return 0
