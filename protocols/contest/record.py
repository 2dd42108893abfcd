"""A match on disk, as JSON lines: the plan, and then each game as it ends."""

import dataclasses
import hashlib
import json
import time
from pathlib import Path
from typing import Any

from plywise.engine.errors import FileError
from plywise.engine.files.atomic import append_whole, write_atomically, writing
from plywise.engine.files.folders import data_folder
from plywise.engine.files.unpacking import reading
from plywise.protocols.contest.plan import Bout, Forfeit, Plan
from plywise.protocols.players.faults import Fault

KIND = "plywise games match"
VERSION = 1
LONGEST_LINE = 2**22  # bytes


def usual_path(plan: Plan, resume: bool) -> Path:
    """A new file in the data folder, or the latest that this match was given."""
    folder = data_folder() / "game-matches"
    stem = hashlib.sha256(json.dumps(_terms(plan)).encode()).hexdigest()[:12]
    if not resume:
        return folder / f"{stem}-{time.time_ns()}.jsonl"
    if not (found := sorted(folder.glob(f"{stem}-*.jsonl"))):
        raise FileError("there is no match with this game, these entrants and limits to resume")
    return found[-1]


def begin(path: Path, plan: Plan) -> None:
    header = {"kind": KIND, "version": VERSION, **_terms(plan), "seed": plan.seed}
    write_atomically(path, json.dumps(header) + "\n")


def add(path: Path, bout: Bout) -> None:
    append_whole(path, json.dumps(dataclasses.asdict(bout)) + "\n")


def resume(path: Path, plan: Plan, players: int) -> tuple[Plan, dict[int, Bout]]:
    """The plan with the record's seed, and its games by number. A half-written one is cut off."""
    bouts: dict[int, Bout] = {}
    with reading(path), path.open("rb") as file:
        header = _parsed(first := file.readline(LONGEST_LINE))
        plan, end = _plan_in(path, header, plan), len(first)
        for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE), b""), 2):
            bout = _bout_in(_parsed(line), plan, players)
            is_torn = not line.endswith(b"\n") and len(line) < LONGEST_LINE
            if bout is None and line.strip() and not is_torn:
                raise FileError(f"{path} is damaged at line {number}")
            if bout:
                bouts.setdefault(bout.number, bout)
            if bout or not is_torn:
                first, end = line, end + len(line)
    with writing(path), path.open("r+b") as mended:
        mended.truncate(end)
    if not first.endswith(b"\n"):
        append_whole(path, "\n")
    return plan, bouts


def _terms(plan: Plan) -> dict[str, Any]:
    """What a resumed match must share with its record."""
    limits = {"random_plies": plan.random_plies, "seconds": plan.seconds}
    return {"game": plan.game, "entrants": list(plan.entrants), **limits}


def _parsed(line: bytes) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def _plan_in(path: Path, header: Any, plan: Plan) -> Plan:
    match header:
        case {"kind": kind, "version": int(version), "seed": int(seed)} if kind == KIND:
            if version > VERSION:
                raise FileError(f"{path} has format {version}; this release reads up to {VERSION}")
            for term, wanted in _terms(plan).items():
                if (found := header.get(term)) != wanted:
                    raise FileError(f"the match in {path} had {term} {found!r:.200}, not {wanted}")
            return dataclasses.replace(plan, seed=seed)
    raise FileError(f"{path} is not the record of a match")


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
