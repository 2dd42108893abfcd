"""The table of options, and the cutting of variations."""

import re
from pathlib import Path

import chess
import pytest

from plywise.engine.rules import until_drawn
from plywise.protocols.serving.options import OPTIONS, find_option

KEYWORDS = {"name", "type", "default", "min", "max", "var", "value"}


@pytest.mark.parametrize("option", OPTIONS, ids=lambda option: option.name)
def test_an_option_can_be_named_and_takes_its_own_default(option):
    assert KEYWORDS.isdisjoint(option.name.lower().split())
    assert find_option(option.name.upper().replace(" ", "")) is option
    for protocol in ("uci", "xboard"):
        assert option.parse(str(option.default(protocol))) == option.default(protocol)


def test_the_manual_lists_every_option():
    manual = (Path(__file__).parents[2] / "docs" / "options.md").read_text(encoding="utf-8")
    assert {option.name for option in OPTIONS} <= set(re.findall(r"^\| `(.+?)`", manual, re.M))


def test_a_path_may_be_pasted_with_its_quotes():
    assert find_option("SyzygyPath").parse(r'"C:\My tables"') == r"C:\My tables"


@pytest.mark.parametrize(
    ("halfmove_clock", "played", "kept"), [(0, 0, 8), (0, 6, 2), (0, 8, 1), (97, 0, 3), (150, 0, 1)]
)
def test_a_variation_ends_where_a_host_would_call_a_draw(halfmove_clock, played, kept):
    shuffle = [chess.Move.from_uci(each) for each in ["g1f3", "g8f6", "f3g1", "f6g8"] * 6]
    board = chess.Board()
    board.halfmove_clock = halfmove_clock
    for move in shuffle[:played]:
        board.push(move)
    assert until_drawn(board, tuple(shuffle[played:])) == tuple(shuffle[played : played + kept])
