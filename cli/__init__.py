"""The `plywise` command. Each public module here is one subcommand, named `command` inside."""

from plywise.cli._group import main

__all__ = ["main"]
