"""Parameters as OpenBench writes them: `NAME, int or float, VALUE, LOW, HIGH, C_END, R_END`."""

import re
from pathlib import Path

from plywise.engine.errors import FileError, PlywiseError
from plywise.engine.files.records import quoted
from plywise.engine.files.text import read_lines
from plywise.protocols.arena.tuning.spsa import Parameter, Spsa

FORM = "NAME, int or float, VALUE, LOW, HIGH, C_END, R_END"
KINDS = ("int", "float")


def read_parameters(path: Path) -> list[Parameter]:
    """Blank lines, comments and titles are passed over."""
    parameters = list[Parameter]()
    for number, line in enumerate(read_lines(path), 1):
        line = re.split(r"(?:^|\s)(?:#|//)", line)[0].strip(' \t\r\n,;"')
        is_title = not parameters and not re.search(r"[,;\t]\W*\d|\b(int|float)\b", line)
        if line and not is_title:
            try:
                parameters.append(parsed(line))
            except PlywiseError as error:
                raise FileError(f"{path}, line {number}: {error}") from error
    if not parameters:
        raise FileError(f"{path} has no line of the form {FORM}")
    return parameters


def parsed(line: str) -> Parameter:
    """Fishtest's lines lack the kind, and are for whole numbers.

    >>> parsed("Margin, int, 80.0, 20, 200, 9, 0.002") == parsed("Margin,80,20,200,9,0.002")
    True
    """
    # A spreadsheet that separates with semicolons or tabs may write decimal commas.
    cells = re.split(r"[;\t]", line) if re.search(r";|[^,\s] *\t", line) else line.split(",")
    name, *words = (cell.strip().strip("\"'").strip() for cell in cells)
    kind = words.pop(0).lower() if words and words[0].lower() in KINDS else "int"
    try:
        start, low, high, c_end, r_end = (float(word.replace(",", ".")) for word in words)
    except ValueError as error:
        raise PlywiseError(f"{quoted(line)} is not {FORM}") from error
    if kind == "int" and not (low.is_integer() and high.is_integer()):
        raise PlywiseError(f"{name} is an int, so LOW and HIGH must be whole")
    return Parameter(name, start, low, high, kind == "int", c_end, r_end)


def tuned_lines(spsa: Spsa) -> list[str]:
    """A parameter that came without C_END and R_END gets those that its tune has reached."""
    lines = []
    for each, value in zip(spsa.parameters, spsa.values, strict=True):
        c_end = each.c_end or spsa.shift(each, spsa.trials)
        r_end = each.r_end or float(f"{spsa.step(each, spsa.trials) / c_end:.3g}")
        numbers = (each.setting(value), each.low, each.high, c_end, r_end)
        kind = "int" if each.is_whole else "float"
        lines.append(", ".join([each.name, kind, *(f"{number:.15g}" for number in numbers)]))
    return lines
