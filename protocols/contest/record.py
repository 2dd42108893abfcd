"""A match on disk, as a journal: the plan, and then each game as it ends."""

import contextlib
import dataclasses
import hashlib
import json
import re
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from plywise.engine.errors import FileError
from plywise.engine.files.resuming import (
    OtherWorkError,
    Terms,
    changed_since,
    identity_of,
    require_same,
)
from plywise.engine.storage.folders import data_folder
from plywise.engine.storage.journal import JournalFormat, append_entry
from plywise.engine.version import VERSION
from plywise.protocols.arena.players.faults import Fault
from plywise.protocols.contest.plan import Bout, Forfeit, Plan
from plywise.protocols.contest.referee import UGI, words_of

RECORD = JournalFormat("plywise games match", 1)
WAYS_OUT = "Repeat its settings, or begin anew with --force"
MIXING = "Add --mix-builds to count the games of both together, or begin anew with --force"


def new_path(plan: Plan) -> Path:
    return data_folder() / "game-matches" / f"{_stem(plan)}-{time.time_ns()}.jsonl"


def latest_path(plan: Plan, any_seed: bool) -> Path | None:
    """Of the records in the data folder with this game, these entrants and these limits."""
    paths = sorted((data_folder() / "game-matches").glob(f"{_stem(plan)}-*.jsonl"), reverse=True)
    seeded = (each for each in paths if any_seed or _header_field(each, "seed") == plan.seed)
    return next(seeded, paths[0] if paths else None)


def begin(path: Path, plan: Plan, goal: Terms, *, keep: bool = False) -> None:
    """`goal` says when the match is over. With `keep`, the record's games stay."""
    RECORD.write_header(path, {**_terms(plan), "builds": _builds(plan), "goal": goal}, keep=keep)


def add(path: Path, bout: Bout) -> None:
    append_entry(path, dataclasses.asdict(bout))


def resume(
    path: Path, plan: Plan, players: int, *, any_seed: bool = True, mix_builds: bool = False
) -> tuple[Plan, dict[int, Bout]]:
    """The plan with the record's seed, and its games by number, if it is the same match."""
    try:
        header = RECORD.header(path)
    except FileError as error:
        raise FileError(f"{error}. Only --force replaces it") from error
    if header is None:
        return plan, {}
    if type(header.get("seed")) is not int:
        raise FileError(f"{path} is damaged at line 1")
    plan = dataclasses.replace(plan, seed=header["seed"]) if any_seed else plan
    header.setdefault("margin", plan.margin)  # which release 1.1.0 did not record
    terms = _terms(plan)
    require_same(path, {name: header.get(name) for name in terms}, terms, WAYS_OUT)
    if not mix_builds:
        _require_same_builds(path, header.get("builds"), plan)
    bouts: dict[int, Bout] = {}
    for number, entry in RECORD.entries(path):
        if not (bout := _bout_in(entry, plan, players)):
            raise FileError(f"{path} is damaged at line {number}")
        bouts.setdefault(bout.number, bout)
    return plan, bouts


def count_games(path: Path) -> int:
    return sum(1 for _ in RECORD.entries(path))


def goal_of(path: Path) -> object:
    return _header_field(path, "goal")


def _header_field(path: Path, name: str) -> object:
    with contextlib.suppress(FileError):
        return (RECORD.header(path) or {}).get(name)
    return None


def _require_same_builds(path: Path, before: object, plan: Plan) -> None:
    if isinstance(before, dict):
        require_same(path, before, _builds(plan), MIXING)
    elif changed := changed_since(dict(_files(plan)).values(), path.stat().st_mtime_ns):
        raise OtherWorkError(path, f"{changed[0]} has changed since its games", MIXING)


def _terms(plan: Plan) -> dict[str, Any]:
    return {**_naming_terms(plan), "seed": plan.seed, "margin": plan.margin}


def _naming_terms(plan: Plan) -> dict[str, Any]:
    limits = {"random_plies": plan.random_plies, "seconds": plan.seconds}
    return {"game": plan.game, "entrants": list(plan.entrants), **limits}


def _stem(plan: Plan) -> str:
    return hashlib.sha256(json.dumps(_naming_terms(plan)).encode()).hexdigest()[:12]


def _builds(plan: Plan) -> dict[str, str]:
    return {"Plywise": VERSION} | {name: identity_of(path) for name, path in _files(plan)}


def _files(plan: Plan) -> Iterator[tuple[str, Path]]:
    """The code, programs and learned files that the game and the entrants name."""
    for spec in (plan.game, *plan.entrants):
        if spec.startswith(UGI):
            program, *arguments = words_of(spec.removeprefix(UGI))
            script = [word for word in arguments if not word.startswith("-")][:1]
            names = [shutil.which(program) or program, *script]
        else:
            names = re.split(r"[,=]|:(?![\\/])", spec)
        for name in names:
            with contextlib.suppress(OSError, ValueError):
                if Path(name).is_file() and not name.endswith((".log", ".txt")):
                    yield name, Path(name)


def _bout_in(fields: Any, plan: Plan, players: int) -> Bout | None:
    match fields:
        case {"number": int(number), "moves": list(moves), "utilities": list(utilities)}:
            seats = plan.seating(number, players)[1]
            are_utilities = all(
                type(each) in (int, float) and abs(each) < 1e9 for each in utilities
            )
            if number < 0 or fields.get("seats") != seats or len(utilities) != players:
                return None
            if not are_utilities or not all(isinstance(move, str) for move in moves):
                return None
            match fields.get("forfeit"):
                case None:
                    return Bout(number, seats, moves, utilities)
                case {"seat": int(seat), **texts} if 0 <= seat < players:
                    if texts.get("fault") not in list(Fault):
                        return None
                    names = "fault", "deed", "traceback", "position"
                    forfeit = Forfeit(seat, *(str(texts.get(name, "")) for name in names))
                    return Bout(number, seats, moves, utilities, forfeit)
    return None
