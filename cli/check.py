"""`plywise check`."""

import collections
import dataclasses
import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from plywise.cli.support.file_options import TEXT_INPUT
from plywise.cli.support.printing import say
from plywise.engine.errors import PlywiseError

if TYPE_CHECKING:
    from plywise.protocols.arena.checking.examination import CheckResult
    from plywise.protocols.arena.engine_spec import EngineSpec

JSON_VERSION = 1
MARKS = {"passed": "ok", "failed": "FAILED", "advice": "advice", "skipped": "skipped"}
REPLAY_SECONDS = 10  # for an answer, beyond the time that it had in the game
INDENT = " " * 9


@click.command("check")
@click.argument("engine")
@click.option(
    "--only", multiple=True, metavar="TEXT", help="Run the checks that have TEXT in their names."
)
@click.option(
    "--replay", type=TEXT_INPUT, metavar="FILE", help="Instead, send it a forfeit's commands again."
)
@click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
@click.pass_context
def command(
    ctx: click.Context, engine: str, only: tuple[str, ...], replay: Path | None, as_json: bool
) -> None:
    """Test a UCI or XBoard engine against what hosts require.

    ENGINE is written as for `plywise match`. The exit status is 1 if it fails a check.

    \b
      plywise check ./my-engine
      plywise check "python engine.py" --only castling
    """
    from plywise.protocols.arena.engine_spec import EngineSpec

    if replay and (only or as_json):
        raise PlywiseError("--replay goes with neither --only nor --json")
    spec = EngineSpec.parse(engine)
    if not (_replays_well(spec, replay) if replay else _passes(spec, only, as_json)):
        ctx.exit(1)


def _passes(spec: "EngineSpec", only: tuple[str, ...], as_json: bool) -> bool:
    from plywise.protocols.arena.checking.examination import CheckOutcome, Examination

    examination, results = Examination(spec), []
    for result in examination.results(only):
        results.append(result)
        if not as_json:
            say(*_lines(result))
    counts = collections.Counter(result.outcome for result in results)
    is_sound = not counts[CheckOutcome.FAILED]
    if only and is_sound and len(results) == 1 and only != ("handshake",):
        raise PlywiseError(f"no check has {' or '.join(map(repr, only))} in its name")
    if as_json:
        facts = {"engine": examination.name, "protocol": examination.protocol, "passed": is_sound}
        checks = list(map(dataclasses.asdict, results))
        say(json.dumps({"version": JSON_VERSION, **facts, "checks": checks}))
    else:
        tally = ", ".join(
            f"{counts[outcome]} {outcome}" for outcome in CheckOutcome if counts[outcome]
        )
        say("", f"{examination.name}: {tally.replace('advice', 'with advice')}.")
    return is_sound


def _lines(result: "CheckResult") -> list[str]:
    title = MARKS[result.outcome].ljust(len(INDENT)) + result.name
    lines = [f"{title}: {result.detail}" if result.detail else title]
    if result.outcome in ("failed", "advice"):
        harm = "Breaks" if result.outcome == "failed" else "Matters to"
        lines += [f"{INDENT}{harm} {result.hosts}.", *(f"{INDENT}  {it}" for it in result.lines)]
    return lines


def _replays_well(spec: "EngineSpec", path: Path) -> bool:
    from plywise.protocols.arena.checking.replay import read_transcript, replay

    incident, exchanges = read_transcript(path)
    fault = replay(spec, incident, exchanges, REPLAY_SECONDS, say)
    say(
        "",
        f"In the game: {incident.fault or 'not recorded'}",
        f"Now: it {fault or 'does not fail'}",
    )
    return not fault
