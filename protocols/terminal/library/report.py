"""A player's report, with charts."""

import textwrap
from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from plywise.books.library.report.parts import Example, PlayerReport, Topic
from plywise.engine.files.text import one_line
from plywise.protocols.terminal.library.listing import fitted

WIDTH, LABEL_WIDTH, BAR_WIDTH = 79, 34, 20
MOST_EXAMPLES = 2
LINK = "plywise library open"


def print_report(report: PlayerReport, ascii: bool) -> None:
    console = Console(highlight=False)
    block = "#" if ascii or not console.encoding.startswith("utf") else "▆"
    rows: list[Text] = [Text(one_line(report.player), "bold"), Text(_wrapped(report.summary))]
    for topic in report.topics:
        rows += _topic_rows(topic, block) if topic.bars or topic.findings else []
    rows += [Text(), Text(_wrapped(report.unsupported), "dim")] if report.unsupported else []
    for row in rows:
        console.print(row, soft_wrap=True)


def _topic_rows(topic: Topic, block: str) -> Iterator[Text]:
    yield Text()
    yield Text.assemble((topic.title, "bold"), (f" ({topic.measure})" if topic.bars else "", "dim"))
    for bar in topic.bars:
        drawn = (block * round(BAR_WIDTH * topic.share(bar))).ljust(BAR_WIDTH)
        yield Text.assemble(f"  {fitted(bar.label, LABEL_WIDTH)} ", (drawn, "cyan"), f" {bar.note}")
    for finding in topic.findings:
        yield Text(_wrapped(finding.text, "  "), "yellow")
        yield from map(_link, finding.examples[:MOST_EXAMPLES])
    if not topic.findings:
        yield Text("  Nothing stands out beyond chance.", "dim")


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(text, WIDTH, initial_indent=indent, subsequent_indent=indent)


def _link(example: Example) -> Text:
    game, move = example.source.game, example.mistake.move if example.mistake else ""
    opponent = game.player(not example.source.color)
    place = f"{move or f'Move {example.ply // 2 + 1}'} against {opponent}"
    return Text(f"    {fitted(place, 38)} {LINK} {game.id} {example.ply}", "dim")
