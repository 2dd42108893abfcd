"""Speaks whichever protocol the host begins in."""

import itertools

from plywise.protocols.channel import Channel
from plywise.protocols.handshakes import uci_greeting


def serve(channel: Channel) -> None:
    """Until `quit` or the end of the input. A handshake is answered before the slow imports."""
    commands = channel.commands()
    first = next(commands, None)
    if first is None or first.text == "quit":
        return
    if first.text == "uci":
        channel.send(*uci_greeting())
    else:
        commands = itertools.chain([first], commands)
    from plywise.protocols.uci.session import UciSession

    UciSession(channel).serve(commands)
