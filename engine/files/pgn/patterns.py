"""What the scanner knows tags, tokens and the beginning of a game by."""

import re

from plywise.engine.files.notation import MOVE
from plywise.engine.files.pgn.tags import RESULT

_TAG_NAME = r"[A-Za-z0-9][\w+#=:.-]*+(?:[ ][A-Za-z]\w*+){0,2}"
TAG_START = re.compile(rf"\[\s*+(?:{_TAG_NAME}|\w++)\s*+[\"“„]")
_VALUE = r'(?:\\.|[^"\\])*+'
_NEXT_TAG = r'(?=\s*+\[\w++[ ]")'
WHOLE_TAG = re.compile(rf'\[\s*+{_TAG_NAME}\s*+"{_VALUE}"\s*+\]')
BROKEN_TAG = re.compile(rf'\s*+\[\s*+(?:{_TAG_NAME}\s*+(?:"{_VALUE}"?\s*+)?)?(?<!\])$')
END_OF_A_TAG = re.compile(r'"\s*+\]$')
TAG = re.compile(
    rf"""\[\s*+({_TAG_NAME})\s*+(?:
        "({_VALUE})"\s*+\]
        # As careless programs write it:
        | ["“„](.*?)(?:["”“]\s*+(?:\]|$|{_NEXT_TAG})|\](?:$|{_NEXT_TAG}))
    )""",
    re.ASCII | re.VERBOSE,
)
UNQUOTED_TAG = re.compile(r"\[\s*+([A-Za-z]\w*+)\s++()'?([^\[\]\"]*?)'?\]", re.ASCII)
TOKEN = re.compile(
    rf"""\s*+(?:
        (?P<comment>\{{[^}}]*\}}?|;.*)
        | (?P<command>\[%[^\]\[]*\])
        | (?P<tag>\[)
        | (?P<result>\*|(?:{RESULT})(?!\w))
        | (?P<move>{MOVE}|--|Z0|0000|@@@@)
          (?:\+\+?(?![-=/])|[\#†‡:]|ch|mate)?(?:\s?e\.?p\b\.?|(?=N\b)|(?![^\W½]))
        | (?P<number>\d++\s*+[.…][.…\s]*+|\d++(?!\S))
        | (?P<filler>[.…,]+)
        | (?P<open>\() | (?P<close>\))
        | (?P<glyph>\$\d{{1,3}}(?!\d)|[!?]{{1,2}}|[-+=/]+|[±∓⩲⩱∞□\#]|N(?!\w))
        | (?P<word>[^\s(){{;\[]+)
    )""",
    re.VERBOSE,
)
# How a game without tags begins, as a title such as "1. Open" or "B1 league" does not.
_PLAIN_MOVE = rf"(?=\S*[a-h][1-8]|[O0]-){MOVE}[+\#!?]*"
BARE_MOVES = re.compile(
    rf"""\s*+(?:
        \d++[.…\s]++{_PLAIN_MOVE}(?!\w)
        | {_PLAIN_MOVE}\s*+(?:$|[{{*]|{RESULT}|(?<=\s){_PLAIN_MOVE}(?!\S))
        | 1\.\s*+\S++\s++\S++\s++2\.  # numbered like moves, however they are spelt
    )""",
    re.VERBOSE,
)
FIRST_MOVE = re.compile(rf"\s*+1\s*+\.\s*+{MOVE}(?!\w)", re.VERBOSE)
LATER_MOVE = re.compile(r"(?:[2-9]|\d\d+)\s*+\.")
NUMBERED_MOVE = re.compile(rf"\d\.\s*+{MOVE}", re.VERBOSE)
PROSE = re.compile(r"[^\W\d_]{2}")  # as a rule of dashes or a page number is not
