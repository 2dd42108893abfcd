"""`plywise prepare`."""

import shutil
import sys
import sysconfig
from pathlib import Path

import click


@click.command("prepare")
@click.option("--levels", is_flag=True, help="Also compile the levels below full strength.")
def command(levels: bool) -> None:
    """Compile the engine now, and print the path to give a chess GUI."""
    from plywise.cli.support.compiling import wait_for_kernels

    wait_for_kernels(levels=levels)
    folders = [sysconfig.get_path("scripts", scheme) for scheme in _schemes()]
    found = filter(None, (shutil.which("plywise", path=folder) for folder in folders))
    programs = (str(Path(each).absolute()) for each in found)  # Windows looks in `.` first
    click.echo("Plywise is ready. A GUI can run it as:", err=True)
    click.echo(next(programs, f'"{sys.executable}" -m plywise.cli'))


def _schemes() -> list[str]:
    """Where pip may have put the command: beside this Python, or in the user's own folder."""
    return [sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user")]
