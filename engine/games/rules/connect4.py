"""Connect Four. `shape` gives the constants for a board, and this module is specialised to them.

Cells are numbered up each column in turn, with a spare one on top of each so that lines cannot
wrap around. A set of cells is one word, or on a large board two, each of whole columns. Shifting
a set moves every cell one step along a line.
"""

from typing import Any

from plywise.engine.games.boards import point_set
from plywise.engine.games.rules.common import (
    EMPTY_KEY,
    NOBODY,
    drop_ranks,
    has,
    insert_ranked,
    mixed,
    reward,
)
from plywise.engine.jit import (
    F32,
    Array,
    array,
    inline,
    kernel,
    popcount,
    shl,
    shr,
    struct,
    table,
    without_lowest_bit,
)
from plywise.engine.jit.random import random_below
from plywise.engine.strategies.kernels.scratch import GameScratch, utility_of

WORD_BITS = 63  # the sign bit stays clear
MOST_PLAYERS, MOST_WORDS = 3, 2
MIDDLE_COLUMNS = 3
PLAYER_INPUTS, PLANES = 13, 7


def shape(players: int, columns: int, rows: int) -> dict[str, Any]:
    height = rows + 1
    per_word = min(WORD_BITS // height, columns)
    centre_first = sorted(range(columns), key=lambda column: abs(2 * column + 1 - columns))

    def words(of_columns: Any, of_rows: Any) -> Array[int]:
        cells = point_set(column * height + row for column in of_columns for row in of_rows)
        return table(reversed(divmod(cells, 2 ** (per_word * height))))

    every = range(columns)
    return {
        "PLAYERS": players,
        "COLUMNS": columns,
        "HEIGHT": height,
        "WORD_COLUMNS": per_word,
        "WORDS": 1 if per_word == columns else 2,
        "CENTRE_FIRST": table(centre_first),
        "CELLS": words(every, range(rows)),
        "BOTTOM": words(every, [0]),
        "ODD_ROWS": words(every, range(0, rows, 2)),
        "MIDDLE": words(centre_first[:MIDDLE_COLUMNS], range(rows)),
        "CENTRE": words(centre_first[:1], range(rows)),
        "HEART": words(centre_first[:-2], range(1, rows - 2)),
    }


PLAYERS = COLUMNS = HEIGHT = WORD_COLUMNS = WORDS = 0
CENTRE_FIRST = CELLS = BOTTOM = ODD_ROWS = MIDDLE = CENTRE = HEART = table([0])


@struct
class ConnectFourBoard:
    discs: Array[Array[int]] = array(MOST_PLAYERS, MOST_WORDS)
    filled: Array[int] = array(MOST_WORDS)
    player: int
    is_won: bool  # by the player who moved last


@inline
def mover(board: ConnectFourBoard) -> int:
    return board.player


@inline
def is_over(board: ConnectFourBoard) -> bool:
    is_full = board.filled[0] == CELLS[0] and (WORDS == 1 or board.filled[1] == CELLS[1])
    return board.is_won or is_full


@inline
def list_moves(board: ConnectFourBoard, moves: Array[int]) -> int:
    return list_columns(playable(board, 0), playable(board, 1), moves)


@inline
def play(board: ConnectFourBoard, move: int) -> None:
    word, discs = word_of(move), board.discs[board.player]
    cell = in_column(playable(board, 0), playable(board, 1), move)
    board.is_won = completions(discs[0], discs[1], word) & cell != 0
    discs[word] |= cell
    board.filled[word] |= cell
    board.player = after(board.player)


@inline
def utility(board: ConnectFourBoard, player: int) -> float:
    return reward((board.player + PLAYERS - 1) % PLAYERS if board.is_won else NOBODY, player)


@inline
def key_of(board: ConnectFourBoard) -> int:
    """With two players and one word, a sum that differs for every position is enough."""
    key = mixed(EMPTY_KEY, board.discs[0][0] + board.filled[0])
    if WORDS > 1 or PLAYERS > 2:
        key = mixed(mixed(key, board.discs[0][1] + board.filled[1]), board.discs[1][0])
        key = mixed(key, board.discs[1][1])
    return key


@kernel
def evaluate(board: ConnectFourBoard, player: int) -> float:
    """Empty cells that would complete a four count most, then discs in the middle."""
    lead = 0.0
    for each in range(PLAYERS):
        score = 0.0
        for word in range(WORDS):
            score += popcount(threats(board, each, word)) / 4
            score += popcount(board.discs[each][word] & MIDDLE[word]) / 16
        lead += (score if each == player else 0.0) - score / PLAYERS
    return utility_of(2 * lead)


@kernel
def list_features(board: ConnectFourBoard, features: Array[int]) -> int:
    """Whose turn it is; each player's threats; and those of them that can be played now."""
    features[0] = board.player
    for player in range(PLAYERS):
        low, high = threats(board, player, 0), threats(board, player, 1)
        features[1 + player] = popcount(low) + popcount(high)
        urgent = popcount(low & playable(board, 0)) + popcount(high & playable(board, 1))
        features[1 + PLAYERS + player] = urgent
    return 1 + 2 * PLAYERS


@kernel
def list_inputs(board: ConnectFourBoard, player: int, inputs: Array[F32]) -> int:
    """For each player, starting with this one: kinds of threat, of pair, and of disc."""
    for index in range(PLAYERS * PLAYER_INPUTS):
        inputs[index] = 0.0
    for turn in range(PLAYERS):
        for word in range(WORDS):
            add_inputs(board, player, word, inputs, turn * PLAYER_INPUTS)
        player = after(player)
    return PLAYERS * PLAYER_INPUTS


@inline
def add_inputs(
    board: ConnectFourBoard, player: int, word: int, inputs: Array[F32], at: int
) -> None:
    """As the board fills, odd rows fall to the first player and even rows to the second."""
    own, now, discs = threats(board, player, word), playable(board, word), board.discs[player][word]
    rival = threats(board, after(player), word)
    later = own & ~now & ~shl(rival, 1)
    due = ODD_ROWS[word] if player == 0 else ~ODD_ROWS[word]
    room = CELLS[word] & ~board.filled[word] | discs
    inputs[at] += own & now != 0
    inputs[at + 1] += popcount(own & now) > 1
    inputs[at + 2] += popcount(later & due)
    inputs[at + 3] += popcount(later & ~due)
    inputs[at + 4] += later & due != 0
    inputs[at + 5] += player == 0 and later & due != 0
    inputs[at + 6] += popcount(own & shl(own, 1))
    inputs[at + 7] += popcount(discs & CENTRE[word])
    inputs[at + 8] += popcount(discs & HEART[word])
    inputs[at + 9] += popcount(discs & due)
    for way in range(3):
        step = HEIGHT - 1 + way
        fours = room & shr(room, step) & shr(room, 2 * step) & shr(room, 3 * step)
        first, second = discs | shr(discs, step), shr(discs, 2 * step) | shr(discs, 3 * step)
        pairs = (
            first & second | discs & shr(discs, step) | shr(discs, 2 * step) & shr(discs, 3 * step)
        )
        inputs[at + 10] += popcount(fours & (first | second)) / 4
        inputs[at + 11 + way % 2] += popcount(fours & pairs) / 2


@kernel
def list_planes(board: ConnectFourBoard, scratch: GameScratch, planes: Array[F32]) -> int:
    """The mover's discs, the next player's, the cells that can be played, and both sides' threats.

    What a threat's row is worth depends on who began, so the threats have a place for each case.
    """
    rows, rival = HEIGHT - 1, after(board.player)
    size = COLUMNS * rows
    used, unused = (3 * size, 5 * size) if board.player == 0 else (5 * size, 3 * size)
    for word in range(WORDS):
        own, theirs = threats(board, board.player, word), threats(board, rival, word)
        for column in range(word * WORD_COLUMNS, min((word + 1) * WORD_COLUMNS, COLUMNS)):
            for row in range(rows):
                at, cell = column * rows + row, (column - word * WORD_COLUMNS) * HEIGHT + row
                planes[at] = has(board.discs[board.player][word], cell)
                planes[at + size] = has(board.discs[rival][word], cell)
                planes[at + 2 * size] = has(playable(board, word), cell)
                planes[at + used], planes[at + used + size] = has(own, cell), has(theirs, cell)
                planes[at + unused] = planes[at + unused + size] = 0
    planes[PLANES * size] = board.player == 0
    return PLANES * size + 1


@kernel
def promising_moves(board: ConnectFourBoard, moves: Array[int]) -> int:
    """The sensible moves, those that make the most threats first."""
    # With three players, letting the next one win is no worse than letting the other.
    low = sensible(board, 0) if PLAYERS == 2 else playable(board, 0)
    high = sensible(board, 1) if PLAYERS == 2 else playable(board, 1)
    count = 0
    for place in range(COLUMNS):
        column = CENTRE_FIRST[place]
        cell = in_column(low, high, column)
        if cell:
            is_forced = popcount(low) + popcount(high) == 1
            insert_ranked(moves, count, column, 0 if is_forced else priority(board, column, cell))
            count += 1
    return drop_ranks(moves, count)


@inline
def priority(board: ConnectFourBoard, column: int, cell: int) -> int:
    """The threats after a move, and once more those that must be answered at once.

    Finer distinctions make searches larger: one fixed order of columns meets more transpositions.
    """
    word, discs = word_of(column), board.discs[board.player]
    low, high = (discs[0], discs[1] | cell) if word else (discs[0] | cell, discs[1])
    made = completions(low, high, word) & ~(board.filled[word] | cell)
    return popcount(made) + popcount(made & (playable(board, word) | shl(cell, 1)))


@inline
def least_plies(board: ConnectFourBoard, for_mover: bool, enough: int) -> int:
    if PLAYERS > 2 or WORDS > 1:
        return 1
    choices, own = playable(board, 0), board.discs[board.player][0]
    if not for_mover:
        return 4 if can_defend(choices, threats(board, after(board.player), 0)) else 2
    if threats(board, board.player, 0) & choices:
        return 1
    if enough <= 3 or enough > 5:
        return 3
    while choices:
        cell, choices = choices & -choices, without_lowest_bit(choices)
        filled = board.filled[0] | cell
        if not can_defend((filled + BOTTOM[0]) & CELLS[0], completions(own | cell, 0, 0) & ~filled):
            return 3
    return 5


@inline
def can_defend(choices: int, dangers: int) -> bool:
    """Whether one of the playable cells leaves none of the dangers playable."""
    forced = choices & dangers
    return popcount(forced) < 2 and (forced or choices) & ~shr(dangers, 1) != 0


@kernel
def playout_move(board: ConnectFourBoard, scratch: GameScratch) -> int:
    count = list_columns(sensible(board, 0), sensible(board, 1), scratch.moves)
    return scratch.moves[random_below(scratch.random, count)]


@inline
def sensible(board: ConnectFourBoard, word: int) -> int:
    """Win, or else block the next player, or else do not open a winning cell for it."""
    if word >= WORDS:
        return 0
    wins = blocks = safe = 0
    any_win = any_block = any_safe = 0
    for each in range(WORDS):
        cells, dangers = playable(board, each), threats(board, after(board.player), each)
        winning = cells & threats(board, board.player, each)
        any_win, any_block = any_win | winning, any_block | cells & dangers
        any_safe |= cells & ~shr(dangers, 1)
        if each == word:
            wins, blocks, safe = winning, cells & dangers, cells & ~shr(dangers, 1)
    return wins if any_win else blocks if any_block else safe if any_safe else playable(board, word)


@inline
def after(player: int) -> int:
    return player + 1 if player + 1 < PLAYERS else 0


@inline
def word_of(column: int) -> int:
    return 1 if WORDS > 1 and column >= WORD_COLUMNS else 0


@inline
def playable(board: ConnectFourBoard, word: int) -> int:
    """The lowest empty cell of each column: adding one to a stack carries to just above it."""
    return (board.filled[word] + BOTTOM[word]) & CELLS[word] if word < WORDS else 0


@inline
def in_column(low: int, high: int, column: int) -> int:
    word = word_of(column)
    return (high if word else low) & shl((1 << HEIGHT) - 1, (column - word * WORD_COLUMNS) * HEIGHT)


@inline
def list_columns(low: int, high: int, moves: Array[int]) -> int:
    count = 0
    for column in range(COLUMNS):
        moves[count] = column
        count += in_column(low, high, column) != 0
    return count


@inline
def threats(board: ConnectFourBoard, player: int, word: int) -> int:
    """The empty cells that would complete a four."""
    discs = board.discs[player]
    return completions(discs[0], discs[1], word) & ~board.filled[word] if word < WORDS else 0


@inline
def completions(low: int, high: int, word: int) -> int:
    """One word of the cells that make a four with three of these discs."""
    own = high if word else low
    before, beyond = low if word else 0, high if word + 1 < WORDS else 0
    cells = shl(own, 1) & shl(own, 2) & shl(own, 3) | along(before, own, beyond, HEIGHT)
    cells |= along(before, own, beyond, HEIGHT - 1) | along(before, own, beyond, HEIGHT + 1)
    return cells & CELLS[word]


@inline
def along(before: int, own: int, beyond: int, step: int) -> int:
    behind, ahead = raised(before, own, step), lowered(own, beyond, step)
    two_behind = behind & raised(before, own, 2 * step)
    two_ahead = ahead & lowered(own, beyond, 2 * step)
    return two_behind & (raised(before, own, 3 * step) | ahead) | two_ahead & (
        lowered(own, beyond, 3 * step) | behind
    )


@inline
def raised(before: int, own: int, cells: int) -> int:
    return shl(own, cells) | (shr(before, WORD_COLUMNS * HEIGHT - cells) if WORDS > 1 else 0)


@inline
def lowered(own: int, beyond: int, cells: int) -> int:
    return shr(own, cells) | (shl(beyond, WORD_COLUMNS * HEIGHT - cells) if WORDS > 1 else 0)
