"""Games that were found, one to a line."""

from collections.abc import Iterable, Iterator

from plywise.books.library.games import StoredGame

NAME_WIDTH = 17


def game_rows(games: Iterable[StoredGame]) -> Iterator[str]:
    name = NAME_WIDTH + len(" 1500")
    yield f"{'No.':>7} {'Date':10} {'White':{name}} {'Black':{name}} Res ECO Moves"
    for game in games:
        white, black = (
            f"{fitted(player, NAME_WIDTH)} {rating or '':>4}"
            for player, rating in ((game.white, game.white_rating), (game.black, game.black_rating))
        )
        date = game.date_text.replace(".??", "") if game.date else ""
        moves = (game.plies + 1) // 2
        yield f"{game.id:7} {date:10} {white} {black} {game.result[:3]:3} {game.eco:3} {moves:5}"


def fitted(text: str, width: int) -> str:
    """Cut or padded to so many columns.

    >>> fitted("Nepomniachtchi", 8), fitted("丁立人", 8)
    ('Nepomnia', '丁立人  ')
    """
    if text.isascii():
        return text[:width].ljust(width)
    from rich.cells import set_cell_size  # slow, for a command that is over in a moment

    return set_cell_size(text, width)
