"""Games that a teacher plays and labels.

Most of a shallow search's time goes on starting it, so one answer is made to give many labels.
It may hold several lines, and each line's score labels the quiet positions among its first few
plies. That many plies, the stride, are then played before the teacher is asked again, and
after them any number of the engine's own moves, which make successive labels less alike.
"""

import chess

from plywise.engine.board.conversion import TYPE_OFFSET
from plywise.engine.board.legality import is_legal
from plywise.engine.board.making import make_move
from plywise.engine.board.moves import (
    CASTLING,
    EN_PASSANT,
    NO_MOVE,
    ORDINARY,
    Move,
    move_of,
    origin_of,
    promotion_to,
    target_of,
)
from plywise.engine.board.pieces import KING, PAWN, PIECE_LETTERS, type_of
from plywise.engine.board.position import Position, is_quiet
from plywise.engine.board.squares import FILES, NO_SQUARE, SQUARES, rank_of, square_at
from plywise.engine.errors import PlywiseError
from plywise.engine.evaluation.weights_file import shipped_model
from plywise.engine.jit import U16, Array, array, copy_struct, entry, kernel, new, struct
from plywise.engine.jit.random import happens, random_below
from plywise.engine.learning.data.own_games import new_player, play_unlabelled
from plywise.engine.learning.data.recording import (
    Recorder,
    adjudicate,
    begin_game,
    is_full,
    occurrences,
    play,
    random_move,
    record,
)
from plywise.engine.learning.data.samples import MAX_LABEL
from plywise.engine.learning.teaching.pipe import Teacher

MAX_LINES = 32
MAX_LINE_PLIES = 12
NO_LINE = -1
# A side this far ahead explores more often, so that more games stay close into the ending.
COMFORTABLE_LEAD, BOLDNESS_WHEN_AHEAD = 100, 5
# With one line, the only other moves on offer are random ones, which mostly lose.
BOLDNESS_WITHOUT_LINES = 0.2

LETTERS = bytes.maketrans(bytes(range(len(PIECE_LETTERS) + 1)), f"{PIECE_LETTERS}1".encode())
RANK_SLICES = [slice(start, start + FILES) for start in reversed(range(0, SQUARES, FILES))]
GAPS = [(b"1" * length, b"%d" % length) for length in range(FILES, 1, -1)]
CASTLING_LETTERS = [
    (chess.BB_H1, b"K"),
    (chess.BB_A1, b"Q"),
    (chess.BB_H8, b"k"),
    (chess.BB_A8, b"q"),
]
MOVES_BY_TEXT = {
    chess.Move(origin, target, promotion).uci().encode(): move_of(
        origin, target, promotion_to(promotion - TYPE_OFFSET) if promotion else ORDINARY
    )
    for origin in chess.SQUARES
    for target in chess.SQUARES
    for promotion in (None, chess.KNIGHT, chess.BISHOP, chess.ROOK, chess.QUEEN)
    if not promotion or chess.BB_SQUARES[target] & chess.BB_BACKRANKS
}


@struct
class TeacherLines:
    stride: int
    count: int
    scores: Array[int] = array(MAX_LINES)
    lines: Array[Array[U16]] = array(MAX_LINES, MAX_LINE_PLIES + 1)  # each ends with NO_MOVE
    reached: Position


def play_taught_games(
    recorder: Recorder, teacher: Teacher, limit: str, stride: int, own_plies: int
) -> None:
    """Fill the recorder. `limit` is what follows `go`, such as "depth 2"."""
    answer, go = new(TeacherLines), limit.encode()
    answer.stride = min(stride, MAX_LINE_PLIES)
    scores, rows, position = (
        answer.scores,
        [answer.lines[n] for n in range(MAX_LINES)],
        recorder.position,
    )
    student = new_player(shipped_model("network")) if own_plies else None
    while not is_full(recorder):
        if not recorder.is_playing:
            begin_game(recorder)
        fen = _fen_of(position)
        lines = teacher.best_lines(fen, go)[:MAX_LINES]
        answer.count = len(lines)
        for index, (score, texts) in enumerate(lines):
            moves = [MOVES_BY_TEXT.get(text, NO_MOVE) for text in texts[:MAX_LINE_PLIES]]
            scores[index] = score
            rows[index][: len(moves) + 1] = [*moves, NO_MOVE]  # type: ignore[index, assignment]
        if not follow_lines(recorder, answer):
            raise PlywiseError(f"the teacher {teacher.name} gave an illegal move in {fen.decode()}")
        if student is not None:
            play_unlabelled(recorder, student, own_plies)


def _fen_of(position: Position) -> bytes:
    """With the fifty-move counter at zero: the evaluation cannot see it, so labels should not."""
    letters = bytes(position.piece_on).translate(LETTERS)  # type: ignore[call-overload]
    placement = b"/".join([letters[rank] for rank in RANK_SLICES])
    for gap, digit in GAPS:
        placement = placement.replace(gap, digit)
    rooks, passed = position.castling_rooks, position.en_passant
    castling = b"".join([letter for rook, letter in CASTLING_LETTERS if rooks & rook]) or b"-"
    en_passant = b"-" if passed == NO_SQUARE else chess.square_name(passed).encode()
    return b"%b %c %b %b 0 1" % (placement, b"wb"[position.turn], castling, en_passant)


@entry
def follow_lines(recorder: Recorder, answer: TeacherLines) -> bool:
    """Record the lines and play on. False if a line begins with an illegal move."""
    if answer.count == 0:  # some engines report no line when only one move is legal
        play(recorder, random_move(recorder))
        return True
    for index in range(answer.count):
        if _recognise(recorder.position, answer.lines[index][0]) == NO_MOVE:
            return False
        if abs(answer.scores[index]) < MAX_LABEL:
            _record_quiet_positions(recorder, answer, index)
    adjudicate(recorder, answer.scores[0])
    if recorder.is_playing:
        _play_line(recorder, answer, _choose_line(recorder, answer))
    return True


@kernel
def _play_line(recorder: Recorder, answer: TeacherLines, index: int) -> None:
    if index == NO_LINE:
        play(recorder, random_move(recorder))
        return
    for ply in range(answer.stride):
        move = _recognise(recorder.position, answer.lines[index][ply])
        if move == NO_MOVE or not recorder.is_playing:
            return
        play(recorder, move)


@kernel
def _choose_line(recorder: Recorder, answer: TeacherLines) -> int:
    """The index of the line to play, or NO_LINE for a random move."""
    boldness = BOLDNESS_WHEN_AHEAD if answer.scores[0] > COMFORTABLE_LEAD else 1.0
    if answer.count == 1 and recorder.legal.count > 1:
        boldness = BOLDNESS_WITHOUT_LINES
    first = 0
    if happens(recorder.random, boldness * recorder.exploration):
        if answer.count == 1:
            return NO_LINE
        first = random_below(recorder.random, answer.count)
    # The teacher is not told the game's history, so it would repeat positions unawares.
    for index in range(first, answer.count):
        move = _recognise(recorder.position, answer.lines[index][0])
        make_move(recorder.position, move, answer.reached)
        if not occurrences(recorder, answer.reached):
            return index
    return first


@kernel
def _record_quiet_positions(recorder: Recorder, answer: TeacherLines, index: int) -> None:
    position, score = answer.reached, answer.scores[index]
    copy_struct(position, recorder.position)
    move = _recognise(position, answer.lines[index][0])
    for ply in range(1, MAX_LINE_PLIES):
        copy_struct(recorder.scratch, position)
        make_move(recorder.scratch, move, position)
        score = -score
        move = _recognise(position, answer.lines[index][ply])
        if not position.checkers and (move == NO_MOVE or is_quiet(position, move)):
            record(recorder, position, score)
            if ply >= answer.stride:
                return
        if move == NO_MOVE:
            return


@kernel
def _recognise(position: Position, move: Move) -> Move:
    """Complete a move read from text, which marks neither castling nor en passant."""
    origin, target = origin_of(move), target_of(move)
    mover = type_of(position.piece_on[origin])
    if mover == KING and abs(target - origin) == 2:
        rook = square_at(FILES - 1 if target > origin else 0, rank_of(origin))
        move = move_of(origin, rook, CASTLING)
    elif mover == PAWN and target == position.en_passant:
        move = move_of(origin, target, EN_PASSANT)
    return move if is_legal(position, move) else NO_MOVE
