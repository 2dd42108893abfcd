"""The one table of options, for every protocol. Importing this loads no kernel.

To add an option, add a field to `Settings` or `Preferences`, and a row to `OPTIONS` and to
docs/options.md. The field's default decides the option's kind; a number's range is in `RANGES`.
"""

import dataclasses
import os
from dataclasses import dataclass
from typing import Literal

from plywise.engine.errors import PlywiseError
from plywise.engine.settings import EVALUATIONS, RANGES, SEARCHES, Settings

Protocol = Literal["uci", "xboard"]
Value = bool | int | str

EMPTY = "<empty>"
TRUTHS = {"true": True, "on": True, "1": True, "false": False, "off": False, "0": False}


@dataclass(frozen=True, kw_only=True)
class Preferences:
    """What a host can set that concerns the conversation rather than the engine."""

    ponder: bool = False
    chess960: bool = False
    show_wdl: bool = False
    analyse_mode: bool = False
    log_file: str = ""


_DEFAULTS: dict[str, Value] = {**vars(Settings()), **vars(Preferences())}


@dataclass(frozen=True)
class HostOption:
    name: str
    field: str | None
    """Of `Settings` or `Preferences`. A button has none."""
    _: dataclasses.KW_ONLY
    choices: tuple[str, ...] = ()
    names_a: Literal["file", "path"] | None = None
    """Lets a GUI offer a chooser for a file or a folder."""
    uci_only: bool = False
    """XBoard has a command of its own for it, or no use for it."""
    defaults: dict[Protocol, Value] = dataclasses.field(default_factory=dict)
    """For a protocol whose hosts expect something other than the field's default."""

    @property
    def kind(self) -> str:
        if self.field is None:
            return "button"
        kinds = {bool: "check", int: "spin", str: "combo" if self.choices else "string"}
        return kinds[type(_DEFAULTS[self.field])]

    @property
    def range(self) -> tuple[int, int]:
        return RANGES[self.field or ""]

    @property
    def is_preference(self) -> bool:
        return self.field in vars(Preferences())

    def default(self, protocol: Protocol) -> Value:
        return self.defaults.get(protocol, _DEFAULTS.get(self.field or "", ""))

    def parse(self, text: str) -> Value:
        """The value that a host means by `text`, or `PlywiseError`."""
        if self.kind == "spin":
            least, most = self.range
            try:
                if least <= int(text) <= most:
                    return int(text)
            except ValueError:
                pass
            expected = f"a whole number from {least} to {most}"
        elif self.kind == "check":
            if text.lower() in TRUTHS:
                return TRUTHS[text.lower()]
            expected = "true or false"
        elif self.kind == "combo":
            for choice in self.choices:
                if choice.lower() == text.lower():
                    return choice
            expected = " or ".join(self.choices)
        else:
            is_quoted = text.count('"') == 2 and text[0] == text[-1] == '"'
            return "" if text == EMPTY else text[1:-1] if is_quoted else text
        raise PlywiseError(f"{self.name} must be {expected}, not {text!r}")


@dataclass(frozen=True)
class TuningOption(HostOption):
    """One of the search's numbers. Its `field` is its name in `tunables`."""

    low: int = 0
    high: int = 0

    @property
    def kind(self) -> str:
        return "spin"

    @property
    def range(self) -> tuple[int, int]:
        return self.low, self.high


def _tuning_options() -> list[HostOption]:
    if os.environ.get("PLYWISE_TUNE") != "1":  # the kernels' own switch is too slow to import
        return []
    from plywise.engine.search.tunables import TUNABLES

    return [
        TuningOption(name, name, each.low, each.high, uci_only=True, defaults={"uci": each.default})
        for name, each in TUNABLES.items()
    ]


OPTIONS = (
    HostOption("Hash", "hash_mb", uci_only=True),
    HostOption("Clear Hash", None),
    HostOption("Threads", "threads", uci_only=True),
    HostOption("MultiPV", "lines"),
    HostOption("Ponder", "ponder", uci_only=True),
    HostOption("Move Overhead", "move_overhead_ms"),
    HostOption("Contempt", "contempt"),
    HostOption("UCI_Chess960", "chess960", uci_only=True),
    HostOption("UCI_ShowWDL", "show_wdl", uci_only=True),
    HostOption("UCI_AnalyseMode", "analyse_mode", uci_only=True),
    HostOption("Debug Log File", "log_file", names_a="file"),
    HostOption("Skill Level", "level"),
    HostOption("UCI_LimitStrength", "limit_strength"),
    HostOption("UCI_Elo", "elo"),
    HostOption("Skill Seed", "level_seed"),
    HostOption("Skill Variety", "level_variety"),
    HostOption("PolicyFile", "policy_file", names_a="file"),
    HostOption("Search", "search", choices=SEARCHES),
    HostOption("Evaluation", "evaluation", choices=EVALUATIONS),
    HostOption("EvalFile", "eval_file", names_a="file"),
    HostOption("OwnBook", "own_book", defaults={"xboard": True}),
    HostOption("BookFile", "book_file", names_a="file"),
    HostOption("BookDepth", "book_depth"),
    HostOption("BookVariety", "book_variety"),
    HostOption("BookSeed", "book_seed"),
    HostOption("EndgameTables", "endgame_tables"),
    HostOption("EndgamePath", "endgame_path", names_a="path"),
    HostOption("SyzygyPath", "syzygy_path", names_a="path", uci_only=True),
    HostOption("SyzygyProbeLimit", "syzygy_probe_limit"),
    HostOption("SyzygyProbeDepth", "syzygy_probe_depth"),
    HostOption("Syzygy50MoveRule", "syzygy_fifty_move_rule"),
    *_tuning_options(),
)


def find_option(name: str) -> HostOption:
    """Case and spaces do not matter."""
    for option in OPTIONS:
        if _plain(option.name) == _plain(name):
            return option
    raise PlywiseError(f"there is no option named {name!r}")


def _plain(name: str) -> str:
    return "".join(name.lower().split())
