"""Speaks whichever protocol the host begins in.

A handshake is answered before the session is imported, because that import takes time.
"""

import itertools
from collections.abc import Iterator

from plywise.protocols.serving.channel import Channel, HostCommand
from plywise.protocols.serving.handshakes import uci_greeting, xboard_features


def serve(channel: Channel) -> None:
    """Until `quit` or the end of the input."""
    commands, said_xboard = channel.commands(), False
    for command in commands:
        word = command.text.split()[0]
        if word == "xboard":  # a host that tries both protocols may yet say `uci`
            said_xboard = True
            continue
        if word == "protover" or (said_xboard and word != "uci"):
            _serve_xboard(channel, command, commands)
        elif word != "quit":
            _serve_uci(channel, command, commands)
        return


def _serve_uci(channel: Channel, first: HostCommand, rest: Iterator[HostCommand]) -> None:
    if is_handshake := first.text == "uci":
        channel.send(*uci_greeting())
    from plywise.protocols.uci.session import UciSession

    UciSession(channel).serve(rest if is_handshake else itertools.chain([first], rest))


def _serve_xboard(channel: Channel, first: HostCommand, rest: Iterator[HostCommand]) -> None:
    if is_handshake := first.text.startswith("protover"):
        channel.send(*xboard_features())
    from plywise.protocols.xboard.session import XBoardSession

    session = XBoardSession(channel)
    if is_handshake:
        session.end_handshake(first.received)
    session.serve(rest if is_handshake else itertools.chain([first], rest))
