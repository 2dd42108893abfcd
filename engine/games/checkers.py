"""English checkers (American checkers, draughts).

Captures are compulsory, though any may be chosen, and go on while they can. Men move and capture
forwards only, kings one step either way, and crowning ends the move. A player who cannot move
loses. A third repetition draws, and so do 40 moves each without a capture or a man's move.
"""

from collections.abc import Iterator
from itertools import pairwise
from random import Random
from typing import NamedTuple

from plywise.engine.games.boards import holds, members, point_set
from plywise.engine.strategies.game import Game, Utilities, from_lead

BLACK, WHITE = 0, 1
QUIET_PLIES = 80
KING_WORTH = 1.4  # men

# Squares have their standard numbers, 1 to 32 from Black's side, which is drawn at the top.
SQUARE_AT = {(n // 4, n % 4 * 2 + (n // 4 + 1) % 2): n + 1 for n in range(32)}
CROWN_ROWS = (point_set(range(29, 33)), point_set(range(1, 5)))

Move = tuple[int, ...]  # the squares that the piece stands on, in order
Directions = dict[int, list[tuple[int, int]]]


def _directions(*row_steps: int) -> Directions:
    """For each square, its neighbours and the squares beyond them (0 off the board)."""
    return {
        square: [
            (SQUARE_AT[row + down, column + right], SQUARE_AT.get(beyond, 0))
            for down in row_steps
            for right in (-1, 1)
            if (row + down, column + right) in SQUARE_AT
            for beyond in [(row + 2 * down, column + 2 * right)]
        ]
        for (row, column), square in SQUARE_AT.items()
    }


MAN_DIRECTIONS = (_directions(1), _directions(-1))
KING_DIRECTIONS = _directions(1, -1)
JUMPED = {(start, to): over for start, ways in KING_DIRECTIONS.items() for over, to in ways if to}


class CheckersPosition(NamedTuple):
    pieces: tuple[int, int]
    kings: int = 0
    player: int = BLACK
    earlier: tuple[tuple[tuple[int, int], int], ...] = ()  # since the last capture or man's move


class Checkers(Game[CheckersPosition, Move]):
    """English checkers: capture or block all of your opponent's pieces."""

    player_names = ("Black (b)", "White (w)")
    state_count = 5e20

    def initial_state(self) -> CheckersPosition:
        return CheckersPosition((point_set(range(1, 13)), point_set(range(21, 33))))

    def to_move(self, state: CheckersPosition) -> int:
        return state.player

    def actions(self, state: CheckersPosition) -> list[Move]:
        return list(_captures(state)) or list(_steps(state))

    def result(self, state: CheckersPosition, action: Move) -> CheckersPosition:
        pieces, kings, player, earlier = state
        start, end = 1 << action[0], 1 << action[-1]
        taken = point_set(JUMPED[hop] for hop in pairwise(action) if hop in JUMPED)
        earlier = (*earlier, (pieces, kings)) if start & kings and not taken else ()
        crowned = end if start & kings else end & CROWN_ROWS[player]
        own, other = pieces[player] & ~start | end, pieces[1 - player] & ~taken
        pieces = (own, other) if player == BLACK else (other, own)
        return CheckersPosition(pieces, kings & ~start & ~taken | crowned, 1 - player, earlier)

    def is_terminal(self, state: CheckersPosition) -> bool:
        repetitions = state.earlier[-2::-2].count((state.pieces, state.kings))
        return _is_stuck(state) or repetitions >= 2 or len(state.earlier) >= QUIET_PLIES

    def utilities(self, state: CheckersPosition) -> Utilities:
        return self.won_by(1 - state.player) if _is_stuck(state) else self.drawn()

    def evaluate(self, state: CheckersPosition) -> Utilities:
        """Material, which counts for more as the board empties, so that the leader trades."""
        black_men, black_kings, white_men, white_kings = _material(state)
        black, white = black_men + KING_WORTH * black_kings, white_men + KING_WORTH * white_kings
        return from_lead(8 * (black - white) / (black + white))

    def is_quiet(self, state: CheckersPosition) -> bool:
        return not any(_captures(state))

    def features(self, state: CheckersPosition) -> tuple[int, ...]:
        """Whose turn it is, whether it can capture, and Black's lead in men and in kings."""
        black_men, black_kings, white_men, white_kings = _material(state)
        return state.player, self.is_quiet(state), black_men - white_men, black_kings - white_kings

    def promising_actions(self, state: CheckersPosition) -> list[Move]:
        return sorted(self.actions(state), key=len, reverse=True)

    def playout_action(self, state: CheckersPosition, rng: Random) -> Move:
        """Take the most; otherwise prefer a move that offers no capture."""
        moves = self.actions(state)
        rng.shuffle(moves)
        if moves[0][:2] in JUMPED:
            return max(moves, key=len)
        return next((move for move in moves if self.is_quiet(self.result(state, move))), moves[0])

    def action_name(self, state: CheckersPosition, action: Move) -> str:
        return ("x" if action[:2] in JUMPED else "-").join(map(str, action))

    def render(self, state: CheckersPosition) -> str:
        def mark(square: int) -> str:
            letter = "".join(
                c for c, side in zip("bw", state.pieces, strict=True) if holds(side, square)
            )
            return letter.upper() if holds(state.kings, square) else letter or "."

        rows = []
        for row in range(8):
            squares = [SQUARE_AT.get((row, column)) for column in range(8)]
            board = " ".join(mark(square) if square else " " for square in squares)
            rows.append(f"    {board}    " + "".join(f"{square or '':>2}" for square in squares))
        return "\n".join(row.rstrip() for row in rows)


def _material(state: CheckersPosition) -> list[int]:
    kinds = ~state.kings, state.kings
    return [(side & kind).bit_count() for side in state.pieces for kind in kinds]


def _movers(state: CheckersPosition) -> Iterator[tuple[int, Directions]]:
    for square in members(state.pieces[state.player]):
        yield (
            square,
            KING_DIRECTIONS if holds(state.kings, square) else MAN_DIRECTIONS[state.player],
        )


def _steps(state: CheckersPosition) -> Iterator[Move]:
    occupied = state.pieces[BLACK] | state.pieces[WHITE]
    for square, directions in _movers(state):
        for neighbour, _ in directions[square]:
            if not holds(occupied, neighbour):
                yield square, neighbour


def _captures(state: CheckersPosition) -> Iterator[Move]:
    occupied = state.pieces[BLACK] | state.pieces[WHITE]
    for square, directions in _movers(state):
        prey = state.pieces[1 - state.player]
        yield from _jumps((square,), directions, prey, occupied & ~(1 << square))


def _jumps(path: Move, directions: Directions, prey: int, occupied: int) -> Iterator[Move]:
    """Every way to go on jumping from the end of `path` until no jump is left."""
    finished = len(path) > 1
    for over, to in directions[path[-1]]:
        if to and holds(prey, over) and not holds(occupied, to):
            finished = False
            yield from _jumps((*path, to), directions, prey & ~(1 << over), occupied)
    if finished:
        yield path


def _is_stuck(state: CheckersPosition) -> bool:
    return not any(_steps(state)) and not any(_captures(state))
