"""Our words for each flag of theirs, or the reason why there are none."""

import os
from collections.abc import Callable, Iterator

from plywise.cli.match.dialects.flags import CUTECHESS, FASTCHESS, Flag, whole
from plywise.engine.errors import PlywiseError
from plywise.engine.files.pgn.writing import NOTATIONS
from plywise.protocols.arena.comments import FACTS

RENAMED = {
    "-concurrency": "--concurrency",
    "-srand": "--seed",
    "-ratinginterval": "--rating-interval",
    "-scoreinterval": "--score-interval",
}
SWITCHES = {
    "-recover": [],
    "-force-concurrency": [],  # no limit is set
    "-testEnv": [],
    "-noswap": ["--no-swap"],
    "-reverse": ["--reverse"],
    "-tbignore50": ["--syzygy-ignore-50"],
    "-use-affinity": ["--pin"],
    "-check-mate-pvs": ["--strict"],
    "-debug": ["--log=-"],
    "-help": ["--help"],
}
TIME_OUTS = ("-startup-ms", "-ucinewgame-ms", "-ping-ms")
READ_TOGETHER = ("-engine", "-each", "-games", "-rounds", "-repeat", "-seeds", "-resultformat")
# Every game is saved, a book is read as needed, and failures are counted at the end.
NEEDLESS = ("-autosaveinterval", "-bookmode", "-outcomeinterval")
REFUSED = {
    "-quick": "name each engine with -engine",
    "-strict": "--strict counts the same warnings, and plays on",
    "-version": "use plywise --version",
}
BOOLEANS = ("true", "false")

Words = Iterator[str]


def equivalent(flag: Flag) -> list[str]:
    if flag.name in (*READ_TOGETHER, *TIME_OUTS, *NEEDLESS):
        return []
    if flag.name in SWITCHES:
        if flag.words and (flag.name, flag.words) != ("-debug", ["all"]):
            raise flag.refusal("it takes no value here", flag.words[0])
        return SWITCHES[flag.name]
    if flag.name in RENAMED:
        return [f"{RENAMED[flag.name]}={flag.number}"]
    if flag.name in TRANSLATORS:
        return list(TRANSLATORS[flag.name](flag))
    raise flag.refusal(REFUSED.get(flag.name, "see plywise match --help for what is"))


def _openings(flag: Flag) -> Words:
    settings = flag.settings("file", "format", "order", "plies", "start", "policy")
    flag.choice(settings.get("format", "pgn"), ("epd", "pgn"), "format")  # the content decides
    flag.choice(settings.get("policy", "round"), ("default", "encounter", "round"), "policy")
    yield from _file(flag, settings, "openings")
    order = flag.choice(settings.get("order", "sequential"), ("random", "sequential"), "order")
    yield f"--order={order}"
    for name, ours in (("plies", "--plies"), ("start", "--first-opening")):
        if name in settings:
            yield f"{ours}={whole(settings[name], f'-openings {name}=')}"


def _numbers(flag: Flag, settings: dict[str, str], **defaults: int) -> list[int]:
    return [
        whole(settings[name], f"{flag.name} {name}=") if name in settings else default
        for name, default in defaults.items()
    ]


def _draw(flag: Flag) -> Words:
    settings = flag.settings("movenumber", "movecount", "score")
    numbers = _numbers(flag, settings, movenumber=0, movecount=1, score=0)
    if numbers[1]:
        yield from ("--draw", *map(str, numbers), "--draw-resets")


def _resign(flag: Flag) -> Words:
    settings = flag.settings("movecount", "score", "twosided")
    moves, score = _numbers(flag, settings, movecount=1, score=0)
    if moves:
        yield from ("--resign", str(moves), str(score))
    if moves and not _is_on(flag, settings, "twosided"):
        yield "--resign-one-sided"


def _sprt(flag: Flag) -> Words:
    settings = flag.settings("elo0", "elo1", "alpha", "beta", "model")
    if "elo0" not in settings or "elo1" not in settings:
        raise PlywiseError("-sprt needs elo0= and elo1=")
    yield from ("--sprt", settings["elo0"], settings["elo1"])
    yield from (f"--{name}={settings[name]}" for name in ("alpha", "beta") if name in settings)
    if "model" in settings:
        yield f"--sprt-model={flag.choice(settings['model'], ('normalized', 'logistic'), 'model')}"


def _pgnout(flag: Flag) -> Words:
    if flag.words and not any(word.startswith("file=") for word in flag.words):
        path, *more = flag.words  # only finished games are ever written, as `fi` asks
        is_minimal = "min" in [flag.choice(word, ("min", "fi")) for word in more]
        flag = Flag(flag.name, [f"file={path}", f"min={str(is_minimal).lower()}"])
    settings = flag.settings("file", "notation", "append", "min", "latency", "pv", *FACTS)
    for name in ("latency", "pv"):
        flag.choice(settings.get(name, "false"), ("false",), name)
    yield from _file(flag, settings, "pgn")
    yield f"--notation={flag.choice(settings.get('notation', 'san'), NOTATIONS, 'notation')}"
    facts = ",".join(name for name in FACTS if _is_on(flag, settings, name))
    yield f"--comments={'none' if _is_on(flag, settings, 'min') else facts}"


def _epdout(flag: Flag) -> Words:
    is_bare = not any(word.startswith("file=") for word in flag.words)
    return _file(flag, {"file": flag.value} if is_bare else flag.settings("file", "append"), "epd")


def _log(flag: Flag) -> Words:
    settings = flag.settings("file", "level", "engine", "realtime", "append", "compress")
    flag.choice(settings.get("compress", "false"), ("false",), "compress")
    flag.choice(settings.get("level", "warn"), ("trace", "info", "warn", "err", "fatal"), "level")
    yield from _file(flag, {"file": "-", **settings}, "log")
    if not _is_on(flag, settings, "engine") and settings.get("level") != "trace":
        yield "--log-faults-only"


def _output(flag: Flag) -> Words:
    chosen = flag.settings("format").get("format", FASTCHESS)
    yield f"--output={flag.choice(chosen, (FASTCHESS, CUTECHESS), 'format')}"


def _config(flag: Flag) -> Words:
    if "file" in flag.settings("file", "outname", "discard", "stats"):
        raise flag.refusal("every match is saved, so repeat its command, or use --resume", "file=")
    return iter(())


def _by_value(choices: dict[str, list[str]]) -> Callable[[Flag], Words]:
    return lambda flag: iter(choices[flag.choice(flag.value, choices)])


def _unless_zero(ours: str) -> Callable[[Flag], Words]:
    return lambda flag: iter([f"{ours}={flag.number}"] if flag.number else [])


def _is_on(flag: Flag, settings: dict[str, str], name: str, default: str = "false") -> bool:
    return flag.choice(settings.get(name, default), BOOLEANS, name) == "true"


def _file(flag: Flag, settings: dict[str, str], ours: str) -> Words:
    if not (path := settings.get("file")):
        raise PlywiseError(f"{flag.name} needs file=")
    yield f"--{ours}={path}"
    if not _is_on(flag, settings, "append", "true"):
        yield f"--overwrite={ours}"


TRANSLATORS: dict[str, Callable[[Flag], Words]] = {
    "-openings": _openings,
    "-draw": _draw,
    "-resign": _resign,
    "-sprt": _sprt,
    "-pgnout": _pgnout,
    "-epdout": _epdout,
    "-log": _log,
    "-tournament": _by_value({"roundrobin": [], "round-robin": [], "gauntlet": ["--gauntlet"]}),
    "-variant": _by_value({"standard": [], "fischerandom": ["--chess960"]}),
    "-output": _output,
    "-report": _by_value({"penta=true": [], "penta=false": ["--trinomial"]}),
    "-crc32": _by_value({"pgn=true": ["--crc32"], "pgn=false": []}),
    "-config": _config,
    "-tbadjudicate": _by_value({"BOTH": []}),
    "-maxmoves": _unless_zero("--max-moves"),
    "-tbpieces": _unless_zero("--syzygy-pieces"),
    "-tb": lambda flag: iter([f"--syzygy={flag.value.replace(';', os.pathsep)}"]),
    "-wait": lambda flag: iter([f"--wait={flag.number / 1000}"]),
    "-event": lambda flag: iter([f"--event={' '.join(flag.words)}"]),
    "-site": lambda flag: iter([f"--site={' '.join(flag.words)}"]),
}
