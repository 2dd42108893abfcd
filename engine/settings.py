"""All that can be set on an engine. Importing this loads no kernel."""

from dataclasses import dataclass

from plywise.engine.errors import PlywiseError

EVALUATIONS = ("network", "linear")
RANGES = {
    "hash_mb": (1, 262_144),
    "threads": (1, 256),
    "lines": (1, 256),
    "move_overhead_ms": (0, 10_000),
    "syzygy_probe_limit": (0, 7),
}


@dataclass(frozen=True, kw_only=True)
class Settings:
    hash_mb: int = 32
    threads: int = 1
    lines: int = 1
    """How many best lines to find."""
    move_overhead_ms: int = 10
    """The time that each move loses on its way to the clock."""
    evaluation: str = "linear"
    eval_file: str = ""
    """Weights to use instead of the built-in ones, when `evaluation` is of their kind.

    Changing it also sets `evaluation` to that kind.
    """
    endgame_tables: bool = True
    endgame_path: str = ""
    syzygy_path: str = ""
    syzygy_probe_limit: int = 7

    def __post_init__(self) -> None:
        for name, (least, most) in RANGES.items():
            value = getattr(self, name)
            if not isinstance(value, int) or not least <= value <= most:
                raise PlywiseError(f"{name} must be from {least} to {most}, not {value!r}")
        if self.evaluation not in EVALUATIONS:
            choices = " or ".join(EVALUATIONS)
            raise PlywiseError(f"evaluation must be {choices}, not {self.evaluation!r}")
