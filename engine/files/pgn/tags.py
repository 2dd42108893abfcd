"""A game's tags, from what people write to what python-chess and the standard expect."""

import re
from collections.abc import Callable, Iterable

import chess
import chess.pgn

from plywise.engine.files.records import board_from_fen, quoted
from plywise.engine.rules import DRAW

UNFINISHED = "*"
COUNTERS = slice(4, None)  # among a FEN's fields
KNOWN_TAGS = {
    name.lower(): name
    for name in (*chess.pgn.TAG_ROSTER, "FEN", "SetUp", "Variant", "WhiteElo", "BlackElo")
}

_DASH = r"\s?[-–—‑:]\s?"
_HALF = r"(?:1/2|[½\u0405\u0455]|0?[.,]5)"  # a Latin-1 ½ that was taken for Cyrillic too
_SPELLINGS = {
    "1-0": rf"1{_DASH}0",
    "0-1": rf"0{_DASH}1",
    DRAW: rf"{_HALF}{_DASH}{_HALF}|1/2|½|=-=",
}
RESULT = "|".join(_SPELLINGS.values())
"""A pattern for every result that may end the moves."""
_WHITE_BY_FORFEIT, _BLACK_BY_FORFEIT = (
    r"\+ ?[-/:]* ?-|1f ?- ?0f?|1-0 ?ff?",
    r"- ?[-/:]* ?\+|0f? ?- ?1f|0-1 ?ff?",
)
FORFEIT = re.compile(rf"(?i){_WHITE_BY_FORFEIT}|{_BLACK_BY_FORFEIT}|-[-/:]-|0f-0f")
"""The Result tag of a game for which one player, or neither, came."""
# Among the moves, these would be annotations or words.
_IN_A_TAG = {
    "1-0": rf"{_WHITE_BY_FORFEIT}|1-o|white (?:wins|won)",
    "0-1": rf"{_BLACK_BY_FORFEIT}|o-1|black (?:wins|won)",
    DRAW: r"=|0[.,]5|drawn?|remis",
    UNFINISHED: r"[*?]?",
}

_ORDINARY_CHESS = {"standard", "normal", "chess", "classical", "from position"}
_CHESS960 = re.compile(r"(?i)960|fisc?her|\bfrc?\b|freestyle")
_OTHER_RULES = re.compile(
    r"(?i)atomic|house|anti|give.?away|suicide|los(?:ers|ing)|horde|check|hill|koth|racing|duck"
    r"|fog|dark|krieg|capablanca|gothic|seirawan|shatranj|makruk|shogi|xiangqi|player|wild/[12]\d"
)

_RATING = re.compile(r"[0-9]{1,5}(?![0-9])")

OnRemark = Callable[[str], object]


def result_from_text(text: str) -> str | None:
    """The result as the standard spells it, or None if `text` is none."""
    words = " ".join(text.lower().split())
    patterns = [*_SPELLINGS.items(), *_IN_A_TAG.items()]
    return next((result for result, pattern in patterns if re.fullmatch(pattern, words)), None)


def rating_from(text: str) -> int | None:
    """The number that a rating's tag begins with. 0 is none."""
    found = _RATING.match(text)
    return (int(found[0]) or None) if found else None


def headers_from(
    tags: Iterable[tuple[str, str]], termination: str | None, remark: OnRemark
) -> chess.pgn.Headers:
    """Raises `ValueError` or `PositionError` if they describe no game that can be played."""
    given: dict[str, str] = {}
    for written, value in tags:
        name = KNOWN_TAGS.get(written.lower()) or re.sub(r"\W", "_", written)
        if given.get(name, value) != value:
            remark(f"of two {name} tags, {quoted(given[name])} was dropped")
        given[name] = value
    headers = chess.pgn.Headers()
    headers.update(given)
    headers["Result"] = _result(given.get("Result", ""), termination or UNFINISHED, remark)
    for name in ("Variant", "FEN"):
        if name in headers and not headers[name].strip():
            del headers[name]
    _settle_variant(headers, remark)
    _settle_position(headers)
    return headers


def _result(tag: str, termination: str, remark: OnRemark) -> str:
    tagged = result_from_text(tag)
    if tagged is None:
        remark(f"the Result tag {quoted(tag)} is no result, so {termination} stands")
    if tagged in (None, UNFINISHED):
        return termination
    if termination not in (tagged, UNFINISHED):
        remark(f"the Result tag says {tagged} and the moves end in {termination}; the tag stands")
    return str(tagged)


def _settle_variant(headers: chess.pgn.Headers, remark: OnRemark) -> None:
    """A name that other programs would refuse the game for is kept in another tag."""
    variant = headers.get("Variant", "standard")
    if headers.is_chess960() or headers.is_wild() or variant.lower() in _ORDINARY_CHESS:
        return
    if _OTHER_RULES.search(variant):
        raise ValueError(f"the variant {quoted(variant)} is not supported")
    headers["OriginalVariant"] = headers.pop("Variant")
    if _CHESS960.search(variant):
        headers["Variant"] = "Chess960"
    rules = headers.get("Variant", "ordinary chess")
    remark(f"the variant {quoted(variant)} was read as {rules}")


def _settle_position(headers: chess.pgn.Headers) -> None:
    """`Game.board()` reads the FEN again, and must find the same position."""
    if "FEN" in headers:
        board = board_from_fen(headers["FEN"], headers.is_chess960())
        fields = headers["FEN"].split()
        headers["FEN"] = " ".join(fields)
        if fields[COUNTERS] != board.fen().split()[COUNTERS] or not headers.board().is_valid():
            headers["FEN"] = board.fen()
