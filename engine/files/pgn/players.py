"""Which names in White and Black tags are one person's, and whom a user means by a name."""

import collections
import contextlib
import functools
import itertools
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence

from plywise.engine.errors import PlywiseError
from plywise.engine.files.pgn.skimming import read_summaries
from plywise.engine.files.records import quoted
from plywise.engine.files.text import TextFile
from plywise.engine.storage.unpacking import TruncatedError

MOST_LISTED = 8  # names in a message

Words = tuple[str, ...]

_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
# Unicode does not take these apart into a letter and its accent.
_LETTERS = str.maketrans(
    dict(zip("øłđðħ\N{LATIN SMALL LETTER DOTLESS I}", "olddhi", strict=True))
    | {"æ": "ae", "œ": "oe", "þ": "th"}
)
_ACCENT_OR_APOSTROPHE = re.compile("[\u0300-\u036f'`\u2018\u2019\u02bc]")
_HYPHEN = re.compile(r"(?<=\w)[-\u2010-\u2015](?=\w)")
_GAP = re.compile(r"[\s,]+|\.(?!\d)")


def find_player(
    files: Sequence[TextFile],
    wanted: Sequence[str],
    tell: Callable[[str], object],
    on_progress: Callable[[int], object] = lambda _: None,
) -> frozenset[str]:
    """The tags that name the player in these files, which can be read again afterwards.

    Raises `PlywiseError` if one of the `wanted` names fits nobody, or several people.
    """
    where = f"{files[0].path} has" if len(files) == 1 else "the files have"
    return player_among(names_in(files, on_progress), wanted, where, tell)


def names_in(
    files: Sequence[TextFile], on_progress: Callable[[int], object] = lambda _: None
) -> set[str]:
    names, before = set[str](), 0
    for file in files:
        file.make_rereadable()
        # Whoever reads the games meets a break too, and reports it.
        with contextlib.suppress(TruncatedError):
            for game in read_summaries(file, lambda done: on_progress(before + done)):  # noqa: B023
                names.update(game.tags.get(side, "?") for side in ("White", "Black"))
        before += file.size or 0
    return names


def player_among(
    tags: Collection[str], wanted: Sequence[str], where: str, tell: Callable[[str], object]
) -> frozenset[str]:
    """As `find_player`. `where` begins the message that a name fits nobody."""
    found, names = set[str](), {each for name in wanted for each in _candidates(name, tags)}
    for name in wanted:
        if not (meant := names_meant(name, names)):
            raise PlywiseError(f"{where} no game of {quoted(name)}")
        found.update(meant)
    if not found <= set(wanted):
        tell(f"The player is {listed(found)}.")
    if others := {each for each in names - found if any(_fits(name, each) for name in wanted)}:
        tell(f"Taken for other people, unless another --player names them: {listed(others)}.")
    return frozenset(found)


def names_meant(wanted: str, names: Collection[str]) -> list[str]:
    """Those of `names` that are the person's whom `wanted` names, in whole or in part.

    >>> names_meant("tal", ["Tal, Mihail", "Tal, M.", "Shaked, Tal", "Talbot"])
    ['Tal, M.', 'Tal, Mihail']
    """
    fitting = sorted(name for name in _candidates(wanted, names) if _fits(wanted, name))
    whole = [name for name in fitting if _is_same(wanted, name)]
    family = [name for name in fitting if "," in name and _is_same(wanted, name.partition(",")[0])]
    if family and _is_one_person(family):
        return [n for n in fitting if n in whole or any(_is_same(n, each) for each in family)]
    if not _agree_on_the_surname(whole):
        whole = [name for name in whole if spellings(wanted) & spellings(name)]
    if whole or not fitting or _is_one_person(fitting):
        return whole or fitting
    raise PlywiseError(
        f"{quoted(wanted)} fits several players: {listed(fitting)}. Give more of the name"
    )


def whole_names(wanted: str, names: Collection[str]) -> list[str]:
    """Those of `names` that are all of `wanted`, or that with initials if nobody else's could be.

    >>> whole_names("Mihail Tal", ["Tal, Mihail", "Tal, M.", "Tal", "Tal, Mihail Jr"])
    ['Tal, Mihail', 'Tal, M.']
    """
    near = _candidates(wanted, names, any)
    whole = [n for n in near if _is_same(wanted, n) and _agree_on_the_surname([wanted, n])]
    rest = [name for name in near if name not in whole]
    short = [n for n in rest if _abbreviates(n, wanted) and _agree_on_the_surname([wanted, n])]
    others = [name for name in rest if name not in short]
    return whole + [name for name in short if not any(_abbreviates(name, n) for n in others)]


def same_people(names: Iterable[str]) -> list[list[str]]:
    """The groups of names that differ only in accents, hyphens, case or order."""
    by_key = collections.defaultdict(list)
    for name in (names := list(names)):
        for key in _keys(name):
            by_key[key].append(name)
    groups, seen = [], set[str]()
    for name in names:
        group = [] if name in seen else [name]
        seen.add(name)
        for member in group:  # which grows
            for other in itertools.chain(*(by_key.pop(key, ()) for key in _keys(member))):
                if other not in seen:
                    seen.add(other)
                    group.append(other)
        if len(group) > 1 and _agree_on_the_surname(group):
            groups.append(group)
    return groups


@functools.lru_cache(maxsize=2**12)
def spellings(text: str) -> frozenset[Words]:
    """The words in small letters without accents, in each way that people type them.

    >>> sorted(spellings("Hübner, R."))
    [('hubner', 'r'), ('huebner', 'r')]
    """
    text = unicodedata.normalize("NFKC", text.replace("\N{ACUTE ACCENT}", "")).casefold()
    plain = (
        _ACCENT_OR_APOSTROPHE.sub("", unicodedata.normalize("NFD", each)).translate(_LETTERS)
        for each in {text, text.translate(_UMLAUTS)}
    )
    gaps = [" "] if _is_handle(text) else [" ", ""]
    return frozenset(
        tuple(filter(None, _GAP.split(_HYPHEN.sub(gap, each)))) for each in plain for gap in gaps
    )


def listed(names: Iterable[str]) -> str:
    names = sorted(names)
    rest = f" and {len(names) - MOST_LISTED:,} more" if names[MOST_LISTED:] else ""
    return ", ".join(map(quoted, names[:MOST_LISTED])) + rest


def _candidates(
    wanted: str, names: Iterable[str], how_many: Callable[[Iterable[bool]], bool] = all
) -> list[str]:
    """Only for speed: a name in ASCII must hold the letters of the words that are wanted."""
    choices = [
        [_letters(word) for word in words if word[1:]] or [""] for words in spellings(wanted)
    ]

    def may_fit(letters: str) -> bool:
        return any(how_many(word in letters for word in words) for words in choices)

    return [name for name in names if not name.isascii() or may_fit(_letters(name))]


def _letters(text: str) -> str:
    return text.lower().replace("-", "").replace("'", "").replace("`", "")


def _is_handle(name: str) -> bool:
    """On a site, `dark-knight`, `knight-dark`, `darkknight` and `knight` are four people."""
    return not _GAP.search(name.strip())


def _keys(name: str) -> set[Words]:
    """Two names are the same if they share one. The order of an engine's numbers matters."""
    keys = set(spellings(name))
    if not _is_handle(name):
        keys |= {(*sorted(words), *filter(_is_numbered, words), "") for words in keys}
    return keys


def _is_numbered(word: str) -> bool:
    return any(map(str.isdecimal, word))


def _is_same(one: str, other: str) -> bool:
    return not _keys(one).isdisjoint(_keys(other))


def _fits(wanted: str, name: str) -> bool:
    if _is_handle(name):
        return _is_same(wanted, name)
    pairs = itertools.product(spellings(wanted), spellings(name))
    return any(part and _is_within(part, words) for part, words in pairs)


def _is_within(part: Words, words: Words) -> bool:
    """Whether each word of `part` is another of `words`, or its initial."""
    rest = list(words)
    for word in sorted(part, key=len, reverse=True):
        is_initial = len(word) == 1 and word.isalpha() and len(part) > 1 and word not in rest
        found = [each for each in rest if (each[0] if is_initial else each) == word]
        if not found:
            return False
        rest.remove(found[0])
    return True


def _is_one_person(names: Sequence[str]) -> bool:
    """Whether all are one of them, or that with initials."""
    return _agree_on_the_surname(names) and any(
        all(_abbreviates(name, full) for name in names) for full in names
    )


def _abbreviates(name: str, full: str) -> bool:
    pairs = itertools.product(spellings(name), spellings(full))
    return any(len(part) == len(words) and _is_within(part, words) for part, words in pairs)


def _agree_on_the_surname(names: Sequence[str]) -> bool:
    """`Wang, Li` is not `Li, Wang`, though `van Wely, Loek` is `Wely, Loek van`."""
    surnames = [spellings(f"{name.partition(',')[0]},") for name in names if "," in name]

    def agree(one: frozenset[Words], other: frozenset[Words]) -> bool:
        return any(a == b or set(a) < set(b) for a, b in itertools.product(one, other))

    return not surnames or any(all(agree(each, full) for each in surnames) for full in surnames)
