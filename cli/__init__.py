"""The `plywise` command. Each module or package here but `support` is a subcommand."""

from plywise.cli.support.group import main

__all__ = ["main"]
