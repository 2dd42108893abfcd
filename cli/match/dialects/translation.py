"""A whole command line of fastchess or cutechess-cli, as one of ours with their defaults."""

from collections.abc import Sequence

from plywise.cli.match.dialects.engines import engine_from, shared_book
from plywise.cli.match.dialects.equivalents import TIME_OUTS, equivalent
from plywise.cli.match.dialects.flags import CUTECHESS, FASTCHESS, Flag, dialect_of, split
from plywise.cli.match.ranking import CUTECHESS_COLUMNS
from plywise.engine.errors import PlywiseError
from plywise.protocols.arena.tournament import MOST_GAMES


def translate(arguments: Sequence[str]) -> tuple[list[str], str]:
    """Our arguments, and a line that says how theirs were read. Flags of ours among them win.

    >>> translate("-engine cmd=a -engine cmd=b -each st=1 -rounds 3 -recover".split())[0][:3]
    ['cmd=a st=1', 'cmd=b st=1', '--games=6']
    """
    flags, ours = split(arguments)
    dialect = _asked_dialect(ours) or dialect_of(flags)
    last = {flag.name: flag for flag in flags}
    translated = [word for flag in flags for word in equivalent(flag)]
    each = [flag for flag in flags if flag.name == "-each"]
    translated += [] if "-openings" in last else shared_book(each)
    engines = [engine_from([flag, *each]) for flag in flags if flag.name == "-engine"]
    games, is_paired = _games(flags, dialect)
    is_paired &= "-noswap" not in last
    words = [*engines, f"--games={games}", *([] if is_paired else ["--no-repeat"])]
    words += ["--margin=0", "--order=sequential", "--skip-unknown-options", f"--output={dialect}"]
    if "-recover" not in last:
        words.append("--stop-on-crash")
    if not any(word.startswith("--openings") for word in [*translated, *ours]):
        words.append("--plies=0")
    if "-seeds" in last and "--gauntlet" in translated:
        words.append(f"--gauntlet-seeds={max(last['-seeds'].number, 1)}")
    if len(engines) > 2 and (flag := last.get("-resultformat")):  # two have no ranking
        words.append(f"--result-format={flag.choice(flag.value, CUTECHESS_COLUMNS)}")
    if time_outs := [last[name].number / 1000 for name in TIME_OUTS if name in last]:
        words.append(f"--timeout={max(time_outs)}")
    if dialect == CUTECHESS:
        words.append("--sprt-model=logistic")
    words += [*translated, *ours]
    remark = f"Read as {dialect}'s flags: "
    remark += "no limit of games" if games == MOST_GAMES else f"{games:,} games for each pairing"
    remark += ", each opening with both colors" if is_paired else ", each opening once"
    if "-sprt" in last:
        models = (word for word in reversed(words) if word.startswith("--sprt-model="))
        remark += f", SPRT in {next(models, 'normalized').rpartition('=')[2]} Elo"
    other = CUTECHESS if dialect == FASTCHESS else FASTCHESS
    return words, f"{remark}. For {other}'s defaults, add --dialect {other}."


def _asked_dialect(ours: Sequence[str]) -> str | None:
    words = [part for word in ours for part in word.split("=", 1)]
    return "".join(words[words.index("--dialect") + 1 :][:1]) if "--dialect" in words else None


def _games(flags: Sequence[Flag], dialect: str) -> tuple[int, bool]:
    """How many each pairing plays, and whether each opening is played twice."""
    games = rounds = 2 if dialect == FASTCHESS else 1
    repeats, named = 1, {flag.name for flag in flags}
    for flag in flags:
        if flag.name == "-rounds":
            rounds = flag.number
        elif flag.name == "-games":
            games = flag.number
        elif flag.name == "-repeat":
            repeats = int(flag.choice(flag.value, ("1", "2"))) if flag.words else 2
            games = repeats if dialect == FASTCHESS else games
    total = min(games * rounds, MOST_GAMES)
    if "-sprt" in named and (not rounds or named.isdisjoint(("-rounds", "-games"))):
        total = MOST_GAMES
    if not total:
        raise PlywiseError("-rounds and -games must be at least 1")
    if dialect == FASTCHESS:  # which takes more than two games to be the rounds
        return total, (rounds if games > 2 else games) != 1
    if any(word in ("policy=round", "policy=encounter") for flag in flags for word in flag.words):
        if games > 2:
            raise Flag("-openings").refusal("an opening is played at most twice", "policy=")
        repeats = max(repeats, games)
    return total, repeats == 2
