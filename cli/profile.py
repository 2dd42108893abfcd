"""`plywise profile`"""

import dataclasses
import json
from typing import Any

import click

LONGEST_NAME = 200  # characters
LABELS = {
    "name": "Name",
    "rating": "Rating",
    "aliases": "Also",
    "lichess": "lichess",
    "chesscom": "chess.com",
}


@click.command()
@click.option("--name", metavar="NAME", help="As it stands in your games.")
@click.option("--rating", type=click.IntRange(100, 3500), metavar="N", help="Best, a Lichess one.")
@click.option(
    "--alias", "--also", "aliases", multiple=True, metavar="NAME", help="Add another spelling."
)
@click.option("--lichess", metavar="NAME", help="Your account there.")
@click.option("--chesscom", metavar="NAME", help="Your account there.")
@click.option("--clear", is_flag=True, help="Forget what was said before.")
@click.option("--json", "as_json", is_flag=True, help="Print it as JSON.")
def command(aliases: tuple[str, ...], clear: bool, as_json: bool, **given: Any) -> None:
    """Say once who you are, so that no command has to ask for your side or level.

    What you leave out stays as it was. With no options, show the profile.
    """
    from plywise.books.profile import Profile, read_profile, write_profile
    from plywise.cli.support.printing import say

    changes = {field: value for field, value in given.items() if value is not None}
    changes |= {field: _name(value) for field, value in changes.items() if field != "rating"}
    profile = Profile() if clear else read_profile()
    if changes or aliases or clear:
        spellings = dict.fromkeys(filter(None, [*profile.aliases, *map(_name, aliases)]))
        profile = dataclasses.replace(profile, **changes, aliases=tuple(spellings))
        write_profile(profile)
    fields = dataclasses.asdict(profile)
    if as_json:
        say(json.dumps(fields))
    elif profile == Profile():
        say("There is no profile. Begin one: plywise profile --name NAME --rating N")
    else:
        fields["aliases"] = "; ".join(profile.aliases)
        say(*(f"{label:10} {fields[field]}" for field, label in LABELS.items() if fields[field]))


def _name(text: str) -> str:
    from plywise.engine.files.text import one_line

    if len(text) > LONGEST_NAME:
        raise click.UsageError(f"a name has at most {LONGEST_NAME} characters.")
    return one_line(text)
