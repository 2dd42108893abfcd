"""How commands show progress, on stderr: a live bar on a terminal, occasional lines elsewhere."""

import contextlib
import time
from collections.abc import Iterator

from rich import progress as bars
from rich.console import Console, Group, RenderableType
from rich.filesize import decimal
from rich.live import Live
from rich.text import Text

from plywise.engine.files.text import one_line

SECONDS_BETWEEN_LINES = 15
REFRESHES_PER_SECOND = 4
BYTES = "bytes"


class Progress:
    """One task's progress. All text is shown as it is, never read as markup."""

    def __init__(self, title: str, total: int | None, unit: str, done: int) -> None:
        self.console = Console(stderr=True)
        self.picture: RenderableType | None = None
        """Drawn above the bar, on a terminal only."""
        self._title, self._total, self._unit = one_line(title), total, unit
        self._done, self._note = done, ""
        self._last_line = time.monotonic()
        self._bar = bars.Progress(
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(bar_width=24),
            bars.TextColumn("{task.fields[count]}", markup=False),
            bars.TimeRemainingColumn() if total else bars.TimeElapsedColumn(),
            console=self.console,
            speed_estimate_period=600,
        )
        self._task = self._bar.add_task(self._title, total=total, completed=done, count=self._count)

    def update(self, done: int, note: str | None = None) -> None:
        """Set how much is done and, if given, the note that goes with the bar."""
        self._done = done
        if note is not None:
            self._note = one_line(note)
        self._bar.update(self._task, completed=done, count=self._count)
        due = time.monotonic() - self._last_line >= SECONDS_BETWEEN_LINES
        if due and not self.console.is_interactive:
            self._last_line = time.monotonic()
            self.say(f"{self._title}: {self._count}  {self._note}")

    def advance(self, amount: int = 1, note: str | None = None) -> None:
        self.update(self._done + amount, note)

    def say(self, message: object) -> None:
        """Print a line that stays, above the bar."""
        self.console.print(Text(one_line(str(message))), soft_wrap=True)

    @property
    def _count(self) -> str:
        amounts = [self._done] if self._total is None else [self._done, self._total]
        if self._unit == BYTES:
            return " of ".join(map(decimal, amounts))
        return f"{' of '.join(f'{amount:,}' for amount in amounts)} {self._unit}".rstrip()

    def __rich__(self) -> RenderableType:
        parts = [self.picture, self._bar, Text(self._note)]
        return Group(*(part for part in parts if part))


@contextlib.contextmanager
def showing_progress(
    title: str, total: int | None = None, unit: str = "", done: int = 0
) -> Iterator[Progress]:
    """Show a task's progress for the length of the block. `unit` is a plural noun, or `BYTES`."""
    progress = Progress(title, total, unit, done)
    if not progress.console.is_interactive:
        yield progress
        return
    with Live(
        progress,
        console=progress.console,
        transient=True,
        refresh_per_second=REFRESHES_PER_SECOND,
        # Results go to stdout. They need moving above the bar only if they share its screen.
        redirect_stdout=Console().is_terminal,
    ):
        yield progress
