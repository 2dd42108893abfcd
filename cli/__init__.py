"""The `plywise` command. Each module here but `support` is a subcommand, named `command`."""

from plywise.cli.support.group import main

__all__ = ["main"]
