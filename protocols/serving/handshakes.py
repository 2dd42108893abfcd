"""How the engine introduces itself. Hosts time this, so it imports nothing heavy."""

from plywise.engine.version import VERSION
from plywise.protocols.serving.options import EMPTY, OPTIONS, HostOption

NAME = f"Plywise {VERSION}"
AUTHOR = "the Plywise developers"


def uci_greeting() -> list[str]:
    return [f"id name {NAME}", f"id author {AUTHOR}", *map(_uci_option, OPTIONS), "uciok"]


def xboard_features() -> list[str]:
    """All but `done=1`, which waits for the engine."""
    return [
        "feature done=0",
        f'feature myname="{NAME}" variants="normal,fischerandom" egt="syzygy"',
        "feature ping=1 setboard=1 usermove=1 playother=1 analyze=1 exclude=1 debug=1",
        "feature memory=1 smp=1 nps=1 colors=0 sigint=0 sigterm=0",
        *(f'feature option="{_xboard_option(each)}"' for each in OPTIONS if not each.uci_only),
    ]


def _uci_option(option: HostOption) -> str:
    default = option.default("uci")
    line = f"option name {option.name} type {option.kind}"
    match option.kind:
        case "button":
            return line
        case "check":
            return f"{line} default {str(default).lower()}"
        case "spin":
            return f"{line} default {default} min {option.range[0]} max {option.range[1]}"
    return " var ".join([f"{line} default {default or EMPTY}", *option.choices])


def _xboard_option(option: HostOption) -> str:
    default = option.default("xboard")
    name = option.name.replace(" ", "")  # python-chess ends a name at its first space
    match option.kind:
        case "button":
            return f"{name} -button"
        case "check":
            return f"{name} -check {int(default)}"
        case "spin":
            return f"{name} -spin {default} {option.range[0]} {option.range[1]}"
        case "combo":
            choices = [f"*{each}" if each == default else each for each in option.choices]
            return f"{name} -combo {' /// '.join(choices)}"
    return f"{name} -{option.names_a or 'string'} {default}"
