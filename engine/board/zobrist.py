"""The random numbers that hash a position. They are Polyglot's, as python-chess holds them."""

from chess.polyglot import POLYGLOT_RANDOM_ARRAY

from plywise.engine.board.pieces import PIECES
from plywise.engine.board.squares import FILES, SQUARES
from plywise.engine.jit import grid, signed, table

_numbers = iter(POLYGLOT_RANDOM_ARRAY)
_black_first = [[next(_numbers) for _ in range(SQUARES)] for _ in range(PIECES)]

PIECE_KEYS = grid([_black_first[piece ^ 1] for piece in range(PIECES)])
# By colour, then king's side or queen's side.
CASTLING_KEYS = grid([[next(_numbers), next(_numbers)], [next(_numbers), next(_numbers)]])
EN_PASSANT_KEYS = table([next(_numbers) for _ in range(FILES)])
WHITE_TO_MOVE_KEY = signed(next(_numbers))
