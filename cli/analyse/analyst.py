"""The options that say who analyses, and for how long."""

import contextlib
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from plywise.cli.support.printing import warn

if TYPE_CHECKING:
    from plywise.engine.analysis.analyst import Analyst
    from plywise.engine.limits import Limits

LONGEST_SECONDS = 1_000_000
DEPTH = click.IntRange(1, 200)
NODES = click.IntRange(1, 10**15)


class Seconds(click.FloatRange):
    def __init__(self) -> None:
        super().__init__(0.001, LONGEST_SECONDS)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        seconds = super().convert(value, param, ctx)
        return self.fail("nan is not a time.", param, ctx) if math.isnan(seconds) else seconds


@contextlib.contextmanager
def running_analyst(command: str | None, **settings: Any) -> Iterator[tuple["Analyst", str]]:
    """Plywise, or the program that `command` starts, and its name. A setting of None is unset."""
    settings = {name: value for name, value in settings.items() if value is not None}
    if command is None:
        from plywise.cli.support.compiling import wait_for_kernels
        from plywise.engine import Engine
        from plywise.engine.version import VERSION

        engine = Engine(on_message=warn, **settings)
        wait_for_kernels()
        yield engine, f"Plywise {VERSION}"
        return

    import dataclasses

    from plywise.protocols.arena.engine_spec import EngineSpec
    from plywise.protocols.arena.players.program import OtherProgram

    spec, names = EngineSpec.parse(command), {"threads": "Threads", "hash_mb": "Hash"}
    if settings.keys() - names.keys():
        raise click.UsageError(
            "with --engine, only --threads and --hash apply, and there is one line. "
            "Set that engine's options as --engine 'COMMAND option.NAME=VALUE'."
        )
    spec.refuse("tc", "ponder", place="in analysis")
    options = {names[name]: str(value) for name, value in settings.items()}
    analyst = OtherProgram(dataclasses.replace(spec, options={**options, **spec.options}))
    with contextlib.closing(analyst):
        yield analyst, analyst.name


def terms_of(
    analyst: "Analyst", name: str, limits: "Limits", command: str | None, **settings: Any
) -> dict[str, str]:
    """All that shapes an analyst's answers. They are written into games, so they name no path."""
    from plywise.engine.files.resuming import digest_of, identity_of

    terms = {"engine": getattr(analyst, "build", name)}
    terms |= {"time": limits.seconds, "depth": limits.depth, "nodes": limits.nodes}
    terms |= {"threads": settings.get("threads"), "hash": settings.get("hash_mb")}
    terms |= {"evaluation": settings.get("evaluation"), "command": command and digest_of(command)}
    if weights := settings.get("eval_file"):
        terms["eval-file"] = identity_of(Path(weights).expanduser())
    if settings.get("syzygy_path"):
        terms["syzygy"] = digest_of(getattr(analyst, "syzygy_summary", ""))
    return {
        term: " ".join(re.sub(r"[^\w.+-]", " ", str(value)).split())
        for term, value in terms.items()
        if value
    }
