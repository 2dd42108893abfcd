"""The kernel that reads plain games, as programs export them, and stops at any other.

It decides nothing that is in doubt: `engine.files.pgn` reads every game that it stops at.
"""

import string

from plywise.engine.board.making import make_move
from plywise.engine.board.moves import NO_MOVE, Move
from plywise.engine.board.position import Position
from plywise.engine.files.pgn.main_lines.san import (
    BYTES,
    DASH,
    ZERO,
    move_from_san,
    polyglot_key,
    polyglot_move,
)
from plywise.engine.files.pgn.scanner import LONGEST_GAME
from plywise.engine.jit import U8, Array, array, copy_struct, entry, inline, kernel, struct, table

WHITE_WON, DRAWN, BLACK_WON, UNFINISHED, NO_RESULT = range(5)
LONGEST_RATING = 5  # digits
FIRST_NUMBER = len("1.")
END, NEWLINE, SPACE, QUOTE, BACKSLASH, PERCENT, DOT, ONE, STAR = b'\0\n "\\%.1*'
OPEN_TAG, CLOSE_TAG, OPEN_COMMENT, CLOSE_COMMENT, OPEN_LINE, CLOSE_LINE, DOLLAR = b"[]{}()$"


def _among(characters: str) -> Array[int]:
    return table([chr(byte) in characters for byte in BYTES], U8)


IS_BLANK, IS_DIGIT, IS_SIGN = _among(" \t\n"), _among(string.digits), _among("+#!?")
BEGINS_A_MOVE, IS_IN_A_MOVE = _among("abcdefghKQRBNO"), _among("abcdefghKQRBNO012345678x=-")
IS_IN_A_NAME = _among(string.ascii_letters + string.digits + "_")
MAY_MARK_A_MISTAKE = _among("?$")
SMALL = table(bytes(BYTES).lower(), U8)
WIN, DRAW, LOSS = (table(text, U8) for text in (b"1-0", b"1/2-1/2", b"0-1"))
RESULT, WHITE_ELO, BLACK_ELO, FEN, VARIANT, STANDARD = (
    table(text, U8)
    for text in (b"result ", b"whiteelo ", b"blackelo ", b"fen ", b"variant ", b'standard"')
)


@struct
class GameRow:
    number: int
    line: int
    result: int
    white_rating: int  # 0 if there is none
    black_rating: int
    first_ply: int
    moves: int  # how many rows of moves are this game's
    has_variations: int  # that were not read
    last_key: int  # after the last move, if the game is read whole


@struct
class MoveRow:
    key: int
    move: int
    ply: int


@struct
class Skimmer:
    text: Array[U8]  # whole lines, then END
    at: int
    line: int
    number: int  # of the last game read
    skip: int  # games that are only counted
    plies: int
    reads_repertoires: bool  # an unfinished game is one
    reads_whole_games: bool
    games: Array[GameRow]
    moves: Array[MoveRow]
    game_count: int
    move_count: int
    start: Position
    positions: Array[Position] = array(2)  # by the parity of the ply
    ply: int
    last_move: Move


@entry
def skim(skimmer: Skimmer) -> None:
    """Read games until `at` is on the end, or on the beginning of a game that is not plain."""
    text = skimmer.text
    while text[skimmer.at] == OPEN_TAG:
        start, game = skimmer.at, skimmer.games[skimmer.game_count]
        game.number, game.line, game.result = skimmer.number + 1, skimmer.line, NO_RESULT
        game.white_rating = game.black_rating = game.first_ply = game.moves = 0
        game.has_variations = game.last_key = 0
        is_plain = _read_tags(skimmer, game) and _read_moves(skimmer, game)
        end = _after(text, skimmer.at, IS_BLANK)
        if not is_plain or not _is_between_games(text, end) or end - start > LONGEST_GAME:
            skimmer.at = start
            return
        if skimmer.reads_whole_games:
            game.last_key = polyglot_key(skimmer.positions[skimmer.ply % 2], skimmer.last_move)
        newlines = 0
        for at in range(start, end):
            newlines += int(text[at] == NEWLINE)
        skimmer.at, skimmer.line, skimmer.number = end, skimmer.line + newlines, game.number
        if game.number > skimmer.skip:
            skimmer.game_count += 1
            skimmer.move_count += game.moves


@kernel
def _read_tags(skimmer: Skimmer, game: GameRow) -> bool:
    """Each is `[Name "value"]` on a line of its own."""
    text, at, first = skimmer.text, skimmer.at, skimmer.at + 1
    while text[at] == OPEN_TAG:
        name, gap = at + 1, _after(text, at + 1, IS_IN_A_NAME)
        if gap == name or text[gap] != SPACE or text[gap + 1] != QUOTE:
            return False
        if name != first and _is_same_name(text, first, name):
            return False
        value = at = gap + 2
        while text[at] != QUOTE:
            if text[at] == NEWLINE or text[at] == BACKSLASH:
                return False
            at += 1
        if text[at + 1] != CLOSE_TAG or text[at + 2] != NEWLINE:
            return False
        if not _note_tag(text, name, value, at, game):
            return False
        at = _after(text, at + 2, IS_BLANK)
    skimmer.at = at
    return True


@kernel
def _note_tag(text: Array[U8], name: int, value: int, end: int, game: GameRow) -> bool:
    if _reads(text, name, RESULT):
        game.result = _result_at(text, value)
        return game.result != NO_RESULT and value + _length_of(game.result) == end
    if _reads(text, name, WHITE_ELO):
        game.white_rating = _rating(text, value)
    elif _reads(text, name, BLACK_ELO):
        game.black_rating = _rating(text, value)
    elif _reads(text, name, VARIANT):
        return _reads(text, value, STANDARD)
    return not _reads(text, name, FEN)


@kernel
def _read_moves(skimmer: Skimmer, game: GameRow) -> bool:
    """Up to and including the result. Moves in variations or past `plies` are not checked."""
    text, at, depth, has_moves = skimmer.text, skimmer.at, 0, False
    plies = skimmer.plies if game.number > skimmer.skip else 0
    copy_struct(skimmer.positions[0], skimmer.start)
    skimmer.ply, skimmer.last_move = 0, NO_MOVE
    is_all_read = True  # no move is passed over, and none may be marked as a mistake
    while at:  # 0 stands for whatever is not plain
        byte = text[at]
        if MAY_MARK_A_MISTAKE[byte]:
            is_all_read = False
        if IS_BLANK[byte] or IS_SIGN[byte]:
            at += 1
        elif BEGINS_A_MOVE[byte] or (byte == ZERO and _is_castling(text, at)):
            start, at, has_moves = at, _after(text, at, IS_IN_A_MOVE), True
            if depth:
                game.has_variations = 1
            if depth or skimmer.ply >= plies:
                is_all_read = False
            elif not _play(skimmer, game, start, at):
                return False
        elif _result_at(text, at) != NO_RESULT:
            result = _result_at(text, at)
            is_agreed = game.result == result or game.result == NO_RESULT
            game.result, skimmer.at = result, at + _length_of(result)
            is_repertoire = skimmer.reads_repertoires and result == UNFINISHED
            return is_agreed and not depth and (is_all_read or not is_repertoire)
        elif IS_DIGIT[byte]:
            at = _after_number(text, at, has_moves and not depth)
        elif byte == OPEN_COMMENT:
            at = _after_comment(text, at)
        elif byte == DOLLAR and IS_DIGIT[text[at + 1]]:
            at = _after(text, at + 1, IS_DIGIT)
        elif byte == OPEN_LINE or (byte == CLOSE_LINE and depth > 0):
            depth += 1 if byte == OPEN_LINE else -1
            at += 1
        else:
            return False
    return False


@kernel
def _play(skimmer: Skimmer, game: GameRow, start: int, end: int) -> bool:
    position = skimmer.positions[skimmer.ply % 2]
    move = move_from_san(position, skimmer.text, start, end)
    if move == NO_MOVE:
        return False
    index = skimmer.move_count + game.moves
    row = skimmer.moves[index]
    row.key = polyglot_key(position, skimmer.last_move)
    row.move, row.ply = polyglot_move(move), skimmer.ply
    is_new = True
    for earlier in range(index - min(position.halfmove_clock, game.moves), index):
        if skimmer.moves[earlier].key == row.key and skimmer.moves[earlier].move == row.move:
            is_new = False
    if is_new or skimmer.reads_whole_games:
        game.moves += 1
    skimmer.ply, skimmer.last_move = skimmer.ply + 1, move
    make_move(position, move, skimmer.positions[skimmer.ply % 2])
    return True


@inline
def _after(text: Array[U8], at: int, belongs: Array[U8]) -> int:
    while belongs[text[at]]:
        at += 1
    return at


@inline
def _after_number(text: Array[U8], start: int, is_under_way: bool) -> int:
    """A second `1.` may begin another game."""
    dots = at = _after(text, start, IS_DIGIT)
    while text[at] == DOT:
        at += 1
    begins_again = is_under_way and text[start] == ONE and at == start + FIRST_NUMBER
    return 0 if at == dots or begins_again else at


@kernel
def _after_comment(text: Array[U8], at: int) -> int:
    """A tag on a later line shows that the comment was never closed."""
    is_later_line = False
    while text[at] != CLOSE_COMMENT:
        is_later_line = is_later_line or text[at] == NEWLINE
        if text[at] == END or (is_later_line and text[at] == OPEN_TAG and text[at + 1] != PERCENT):
            return 0
        at += 1
    return at + 1


@inline
def _is_between_games(text: Array[U8], at: int) -> bool:
    return at == len(text) - 1 or (text[at] == OPEN_TAG and text[at - 1] == NEWLINE)


@inline
def _is_castling(text: Array[U8], at: int) -> bool:
    return text[at + 1] == DASH and text[at + 2] == ZERO


@inline
def _reads(text: Array[U8], at: int, word: Array[U8]) -> bool:
    matched = 0
    while matched < len(word) and SMALL[text[at + matched]] == word[matched]:
        matched += 1
    return matched == len(word)


@inline
def _is_same_name(text: Array[U8], one: int, other: int) -> bool:
    while text[one] == text[other] and text[one] != SPACE:
        one, other = one + 1, other + 1
    return text[one] == text[other]


@kernel
def _result_at(text: Array[U8], at: int) -> int:
    if _reads(text, at, WIN):
        return WHITE_WON
    if _reads(text, at, LOSS):
        return BLACK_WON
    if _reads(text, at, DRAW):
        return DRAWN
    return UNFINISHED if text[at] == STAR else NO_RESULT


@inline
def _length_of(result: int) -> int:
    return 1 if result == UNFINISHED else len(DRAW) if result == DRAWN else len(WIN)


@kernel
def _rating(text: Array[U8], start: int) -> int:
    """The number that the value begins with."""
    end, rating = _after(text, start, IS_DIGIT), 0
    for at in range(start, end if end - start <= LONGEST_RATING else start):
        rating = rating * 10 + text[at] - ZERO
    return rating
