"""A move's PGN comment, as Cute Chess and fastchess write it for other tools to read."""

from collections.abc import Callable, Sequence

from plywise.engine.analysis.analyst import plies_to_mate
from plywise.engine.results import Result
from plywise.protocols.arena.players.reports import UNSCORED

FACTS: dict[str, Callable[[Result, float | None], str]] = {
    "timeleft": lambda _, left: "" if left is None else f"tl={left:.3f}s",
    "nodes": lambda reply, _: f"n={reply.nodes}",
    "seldepth": lambda reply, _: f"sd={reply.lines[0].selective_depth}",
    "nps": lambda reply, _: f"nps={reply.nodes_per_second}",
    "hashfull": lambda reply, _: f"hashfull={reply.hash_full}",
    "tbhits": lambda reply, _: f"tbhits={reply.table_hits}",
}


def comment_on(reply: Result, facts: Sequence[str] = (), time_left: float | None = None) -> str:
    """The score, the depth and the time, and then those of `FACTS` that `facts` names."""
    score, verdict = reply.score, f"{reply.score}/{reply.depth} "
    if reply.source == UNSCORED:
        verdict = ""
    elif score.mate is not None:
        verdict = f"{'+' if score.mate > 0 else '-'}M{plies_to_mate(score.mate)}/{reply.depth} "
    more = (write(reply, time_left) for name, write in FACTS.items() if name in facts)
    return ", ".join([f"{verdict}{reply.seconds:.3f}s", *filter(None, more)])
