"""Games to fill a library with."""


def game(moves="1. e4 e5", result="1-0", **tags):
    tags = {"Event": "?", "White": "Anna", "Black": "Ben", "Result": result, **tags}
    lines = (f'[{name} "{value}"]\n' for name, value in tags.items())
    return f"{''.join(lines)}\n{moves} {result}\n\n"
