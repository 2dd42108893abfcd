"""Who the player is: said once, and used wherever a command needs a side or a level."""

import contextlib
import dataclasses
import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import chess

from plywise.engine.errors import FileError, PlywiseError
from plywise.engine.rules import side_name
from plywise.engine.storage.folders import data_folder

FORMAT_VERSION = 1
HUMAN = "Player"
"""The player's name in games at the terminal, until a profile gives a better one."""
RATINGS = range(100, 3501)


@dataclass(frozen=True, kw_only=True)
class Profile:
    name: str = ""
    rating: int | None = None
    aliases: tuple[str, ...] = ()
    lichess: str = ""
    chesscom: str = ""

    @property
    def names(self) -> list[str]:
        return [each for each in (self.name, *self.aliases, self.lichess, self.chesscom) if each]

    def names_among(self, tags: Collection[str]) -> frozenset[str]:
        """The White and Black tags that are the player's.

        Part of a name will do if no name fits whole, or if it stands in games itself, as `play`
        writes it. It may fit several people, which raises `PlywiseError`.

        >>> Profile(name="Mihail Tal").names_among(["Tal, M.", "Shaked, Tal"])
        frozenset({'Tal, M.'})
        """
        from plywise.engine.files.pgn.players import names_meant, whole_names

        found = {tag for name in self.names for tag in whole_names(name, tags)}
        spellings = filter(None, (self.name, *self.aliases))
        parts = [name for name in spellings if name in found or not found]
        found |= {tag for name in parts for tag in names_meant(name, tags)}
        return frozenset(found | ({HUMAN} if HUMAN in tags else set()))

    def side_in(self, tags: Mapping[str, str]) -> chess.Color | None:
        """None if the game is not the player's, or both sides are."""
        players = {color: tags.get(side_name(color), "?") for color in chess.COLORS}
        with contextlib.suppress(PlywiseError):
            own = self.names_among(set(players.values()))
            if len(sides := [color for color, name in players.items() if name in own]) == 1:
                return sides[0]
        return None


def profile_path() -> Path:
    return data_folder() / "profile.json"


def read_profile() -> Profile:
    """An empty one, if the player has given none."""
    path = profile_path()
    try:
        fields = json.loads(path.read_bytes())
        if fields.pop("version") > FORMAT_VERSION:
            raise FileError(f"{path} was written by a newer Plywise")
        aliases = fields.pop("aliases", [])
        profile = Profile(**fields, aliases=tuple(aliases))
        texts = [profile.name, profile.lichess, profile.chesscom, *aliases]
        is_sound = isinstance(aliases, list) and all(isinstance(each, str) for each in texts)
        if is_sound and (profile.rating is None or profile.rating in RATINGS):
            return profile
    except (FileNotFoundError, NotADirectoryError):
        return Profile()
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        pass
    raise FileError(f"{path} is damaged. `plywise profile --clear` removes it")


def write_profile(profile: Profile) -> None:
    from plywise.engine.storage.atomic import write_atomically

    fields = {"version": FORMAT_VERSION, **dataclasses.asdict(profile)}
    write_atomically(profile_path(), json.dumps(fields, indent=2) + "\n")
