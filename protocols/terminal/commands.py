"""What a typed line does."""

import dataclasses
import difflib
import os
import random
from collections.abc import Callable
from pathlib import Path

import chess

from plywise.books import Book
from plywise.engine.errors import FileError, PlywiseError
from plywise.engine.files.atomic import write_atomically
from plywise.engine.files.records import quoted
from plywise.engine.results import Result
from plywise.engine.rules import Cause, Ending, ending_by_rules, read_fen, resignation, side_name
from plywise.engine.settings import FULL_STRENGTH
from plywise.protocols.players.options import whole_number
from plywise.protocols.terminal.saved_games import Autosave, content_of, read_board
from plywise.protocols.terminal.session import Session
from plywise.protocols.terminal.typed_moves import UnreadableMoveError, read_move
from plywise.protocols.terminal.wording import line_in_san, move_in_words, verdict

LONGEST_LINE = 10_000  # characters
COLOURS = ("white", "black", "random")
CHESS960_POSITIONS = 960
# The opponent takes a draw when it is this far behind, or in a level game that is old enough.
BEHIND, LEVEL_GAME, OLD_ENOUGH = -100, 30, 30  # centipawns, centipawns, moves
HELP_COLUMN = 40
MOST_BOOK_MOVES, MOST_LINE_MOVES = 12, 8


@dataclasses.dataclass(frozen=True)
class Command:
    run: Callable[[Session, str], None]
    argument: str
    help: str
    waits: bool = False  # for a search to end, if one is under way


def must_wait(session: Session, line: str) -> bool:
    """Whether `line` is for after the search that is under way, as moves are."""
    command = _parse(line)[0]
    return bool(session.thinking and line.strip()) and (not command or command.waits)


def handle(session: Session, line: str) -> None:
    command, argument = _parse(line)
    try:
        if len(line) > LONGEST_LINE:
            raise PlywiseError(f"That line is over {LONGEST_LINE:,} characters.")
        if command and argument and not command.argument:
            raise PlywiseError(f"Type {line.split()[0]} by itself.")
        if command:
            command.run(session, argument)
        elif line.strip():
            _move(session, line)
    except PlywiseError as error:
        session.complain(error)


def colour_named(name: str, seed: int | None = None) -> chess.Color:
    return random.Random(seed).choice(chess.COLORS) if name == "random" else name == "white"


def _parse(line: str) -> tuple[Command | None, str]:
    word, _, argument = line.replace("\t", " ").strip().partition(" ")
    return COMMANDS.get(ALIASES.get(word.lower(), word.lower())), argument.strip()


def _move(session: Session, text: str) -> None:
    try:
        move = read_move(session.game.board, text)
    except UnreadableMoveError as error:
        advice = _guess(session, text)
        raise PlywiseError(f"{quoted(text)} is not a move or a command. {advice}") from error
    except PlywiseError:
        _require_humans_turn(session)
        raise
    _require_humans_turn(session)
    session.make(move)


def _guess(session: Session, text: str) -> str:
    board = session.game.board
    moves = sorted(map(board.san, board.legal_moves), reverse=True)
    known = {each.lower(): each for each in (*COMMANDS, *moves)}
    if close := difflib.get_close_matches(text.split()[0].lower()[:20], known):
        return f"Did you mean {' or '.join(known[each] for each in close)}?"
    return f"Type help{''.join(f', or a move such as {move}' for move in moves[:1])}."


def _require_humans_turn(session: Session) -> None:
    if session.game.ending:
        raise PlywiseError("The game is over. Type new for another, or undo to go back.")
    if session.is_opponents_turn:
        raise PlywiseError("It is your opponent's move. Type go, or undo.")


def _help(session: Session, _: str) -> None:
    session.say("Type a move as e4, Nf3, g1f3, exd5, O-O or e8Q. K is the king, Q the queen,")
    session.say("R a rook, B a bishop and N a knight. Ctrl-C makes the engine move now.")
    rows = [f"{f'{name} {each.argument}':<13}{each.help}" for name, each in COMMANDS.items()]
    half = (len(rows) + 1) // 2
    for left, right in zip(rows[:half], [*rows[half:], ""], strict=False):
        session.say(f"{left:<{HELP_COLUMN}}{right}")


def _hint(session: Session, _: str) -> None:
    def suggest(reply: Result) -> None:
        assert reply.move
        session.marks = {reply.move.from_square, reply.move.to_square}
        session.say(f"Hint: {move_in_words(session.game.board, reply.move)}.")

    _require_humans_turn(session)
    session.consult(suggest)


def _eval(session: Session, _: str) -> None:
    def tell(reply: Result) -> None:
        board, line = session.game.board, reply.lines[0].moves
        session.say(f"{verdict(reply.score if board.turn else -reply.score)}.")
        session.say(f"Best line: {line_in_san(board, line[:MOST_LINE_MOVES])}")

    _require_humans_turn(session)
    session.consult(tell)


def _undo(session: Session, _: str) -> None:
    game, human = session.game, session.terms.human
    plies = 2 if human == game.board.turn else 1
    if game.ending and not ending_by_rules(game.board):
        plies = 0  # only the resignation, agreement or loss on time is taken back
    if plies > len(game.names):
        raise PlywiseError("There is no move of yours to take back.")
    if game.ending:
        session.autosave = Autosave()  # the finished game keeps its file
    taken = " and ".join(game.names[len(game.names) - plies :])
    session.say(f"Took back {taken}." if plies else "The game goes on.")
    game.take_back(plies)
    session.unsettle()
    session.save()


def _moves(session: Session, argument: str) -> None:
    board = session.game.board
    if argument and argument.lower() not in chess.SQUARE_NAMES:
        raise PlywiseError("Type moves by itself, or with a square, as in: moves e2")
    origins = chess.BB_SQUARES[chess.parse_square(argument.lower())] if argument else chess.BB_ALL
    moves = list(board.generate_legal_moves(origins))
    session.marks = {move.to_square for move in moves if argument}
    names = " ".join(sorted(map(board.san, moves))) or "none"
    session.say(f"Legal moves{f' from {argument}' if argument else ''}: {names}")


def _book(session: Session, _: str) -> None:
    board = session.game.board
    moves = Book(session.settings.book_file).moves(board)[:MOST_BOOK_MOVES]
    listed = ", ".join(f"{board.san(each.move)} {each.share:.0%}" for each in moves)
    session.say(f"Book moves: {listed}" if moves else "The book has no move here.")


def _flip(session: Session, _: str) -> None:
    session.side = not session.side


def _bar(session: Session, _: str) -> None:
    session.shows_bar = not session.shows_bar
    session.say(f"The evaluation bar is {'on' if session.shows_bar else 'off'}.")


def _fen(session: Session, _: str) -> None:
    board = session.game.board
    session.say(board.fen(shredder=board.chess960))


def _level(session: Session, argument: str) -> None:
    level = whole_number(argument)
    if session.terms.engine or session.terms.human is None:
        raise PlywiseError("Levels are for games against Plywise.")
    if argument and (level is None or not 0 <= level <= FULL_STRENGTH):
        raise PlywiseError(f"Choose a level from 0 to {FULL_STRENGTH}, as in: level 5")
    if level is not None:
        session.change_terms(dataclasses.replace(session.terms, level=level, elo=None))
        session.save()
    session.say(f"You face {session.opponent.name}. Levels run from 0 to {FULL_STRENGTH}.")


def _go(session: Session, _: str) -> None:
    if not session.opponent_failed:
        _require_humans_turn(session)
        session.side = not session.game.board.turn
        session.change_terms(dataclasses.replace(session.terms, human=session.side))
        session.say(f"You now play {side_name(session.side)}.")
    session.unsettle()


def _save(session: Session, argument: str) -> None:
    if not argument:
        if not session.game.names:
            raise PlywiseError("There is no move to save yet.")
        session.save()
        if session.is_saved:
            session.say(f"Saved in {session.autosave.path}")
        return
    path = _path(argument)
    path = path if path.suffix or not path.name else path.with_suffix(".pgn")
    if os.path.lexists(path) and content_of(path) != session.exports.get(path, b""):
        raise FileError(f"{path} exists already. Choose another name.")
    session.exports[path] = session.pgn().encode()
    write_atomically(path, session.exports[path])
    session.say(f"Saved in {path}")


def _load(session: Session, argument: str) -> None:
    if not argument:
        raise PlywiseError("Type load FILE, load FILE NUMBER for a later game in it, or load FEN.")
    name, _, last = argument.rpartition(" ")
    if found := _existing(argument):
        board = read_board(found)
    elif argument.split()[0].count("/") == len(chess.RANK_NAMES) - 1 and "." not in argument:
        board = read_fen(argument.strip("\"'"))
    elif name and (number := whole_number(last)) is not None:
        board = read_board(_existing(name) or _path(name), number)
    else:
        board = read_board(_path(argument))
    _start(session, board, None if session.terms.human is None else board.turn, "Loaded.")


def _path(text: str) -> Path:
    if "\0" in text:
        raise FileError(f"{quoted(text)} is not a file's name")
    return Path(os.path.expanduser(text.strip("\"'")))  # noqa: PTH111 (Path's version can raise)


def _existing(text: str) -> Path | None:
    return next(filter(os.path.isfile, (_path(text), Path(f"{_path(text)}.pgn"))), None)


def _new(session: Session, argument: str) -> None:
    if argument.lower() not in ("", *COLOURS):
        raise PlywiseError("Type new, new white, new black or new random.")
    board = chess.Board()
    if session.game.board.chess960:
        board = chess.Board.from_chess960_pos(random.randrange(CHESS960_POSITIONS))
    human = colour_named(argument.lower()) if argument else session.terms.human
    _start(session, board, human, "New game.")


def _start(session: Session, board: chess.Board, human: chess.Color | None, news: str) -> None:
    session.say(news if human is None else f"{news} You play {side_name(human)}.")
    if session.is_saved:
        session.say(f"The last game is in {session.autosave.path}")
    session.change_terms(dataclasses.replace(session.terms, human=human))
    session.begin(session.terms.game_from(board), Autosave())
    session.save()


def _draw(session: Session, _: str) -> None:
    def decide(reply: Result) -> None:
        lead = -reply.score.centipawns
        is_old = session.game.board.fullmove_number >= OLD_ENOUGH
        if lead <= (LEVEL_GAME if is_old else BEHIND):
            session.end(agreed)
        else:
            reason = "it likes its position" if lead > LEVEL_GAME else "there is much play left"
            session.say(f"{session.short_name_of(not mover)} declines the draw: {reason}.")

    _require_humans_turn(session)
    agreed, mover = Ending(None, Cause.AGREEMENT, "The players agree"), session.game.board.turn
    if session.terms.human is not None:
        session.consult(decide)
    elif session.draw_offered:
        session.end(agreed)
    else:
        session.draw_offered = True
        session.say(
            f"{side_name(mover)} offers a draw. {side_name(not mover)}: type draw to agree."
        )


def _resign(session: Session, _: str) -> None:
    if session.game.ending:
        raise PlywiseError("The game is over already.")
    loser = session.game.board.turn if session.terms.human is None else session.terms.human
    session.end(resignation(loser))


def _quit(session: Session, _: str) -> None:
    session.has_quit = True


COMMANDS = {
    "hint": Command(_hint, "", "suggest a move", waits=True),
    "undo": Command(_undo, "", "take back your move"),
    "moves": Command(_moves, "[e2]", "list the legal moves", waits=True),
    "eval": Command(_eval, "", "say who is ahead", waits=True),
    "bar": Command(_bar, "", "evaluation bar on or off"),
    "book": Command(_book, "", "list the book's moves", waits=True),
    "flip": Command(_flip, "", "turn the board round"),
    "fen": Command(_fen, "", "show the position as FEN"),
    "help": Command(_help, "", "show this"),
    "new": Command(_new, "[black]", "start another game"),
    "level": Command(_level, "[N]", f"from 0 (easiest) to {FULL_STRENGTH}", waits=True),
    "go": Command(_go, "", "change sides", waits=True),
    "save": Command(_save, "[FILE]", "save the game as PGN"),
    "load": Command(_load, "FILE", "continue a PGN, or a FEN"),
    "draw": Command(_draw, "", "offer a draw", waits=True),
    "resign": Command(_resign, "", "give up"),
    "quit": Command(_quit, "", "leave; the game is saved"),
}
ALIASES = {"?": "help", "h": "help", "exit": "quit", "q": "quit", "takeback": "undo"}
