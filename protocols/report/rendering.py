"""What every page shares. Each is one HTML file that needs no network, and escapes users' text.

A page's template lies in `data/`, extends `base.html`, and fills the blocks that are named there.
"""

import chess.svg
import jinja2

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "data"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals["pieces"] = tuple(chess.svg.PIECES.values())
_TEMPLATES.filters["percent"] = lambda value: "–" if value is None else f"{value:.0f}%"
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def render_page(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)
