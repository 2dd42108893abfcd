"""A game at the terminal: the commands that act on its state."""

import dataclasses
import random

import chess
import chess.pgn

from plywise.books import Book
from plywise.books.profile import read_profile
from plywise.engine.analysis.analyst import for_white
from plywise.engine.errors import PlywiseError
from plywise.engine.files.pgn import pgn_text
from plywise.engine.results import Result
from plywise.engine.rules import Cause, Ending, ending_by_rules, resignation, side_name
from plywise.engine.settings import FULL_STRENGTH, LEVEL_RATINGS
from plywise.protocols.arena.players.options import whole_number
from plywise.protocols.terminal.chess_session import COMMON_COMMANDS
from plywise.protocols.terminal.loading import load_game
from plywise.protocols.terminal.play.behaviour import reason_to_decline_draw
from plywise.protocols.terminal.play.saved_games import Autosave
from plywise.protocols.terminal.play.state import PlayState
from plywise.protocols.terminal.review.session import ReviewSession
from plywise.protocols.terminal.session import Command
from plywise.protocols.terminal.wording import book_in_words, move_in_words, verdict

COLORS = ("white", "black", "random")
CHESS960_POSITIONS = 960
MOST_BOOK_MOVES, MOST_LINE_MOVES = 12, 8


def color_named(name: str, seed: int | None = None) -> chess.Color:
    return random.Random(seed).choice(chess.COLORS) if name == "random" else name == "white"


def own_side(record: chess.pgn.Game) -> chess.Color:
    """The profile's, if the game names the player, or else the side to move."""
    profile = read_profile()
    side = profile.side_in(record.headers) if profile.names else None
    return record.end().turn() if side is None else side


def _hint(session: PlayState) -> None:
    def suggest(reply: Result) -> None:
        assert reply.move
        session.marks = {reply.move.from_square, reply.move.to_square}
        session.say(f"Hint: {move_in_words(session.game.board, reply.move)}.")

    session.require_turn()
    session.consult(suggest)


def _eval(session: PlayState) -> None:
    def tell(reply: Result) -> None:
        board, line = session.game.board, reply.lines[0].moves
        session.say(f"{verdict(for_white(reply.score, board.turn))}.")
        session.say(f"Best line: {board.variation_san(line[:MOST_LINE_MOVES])}")

    session.require_turn()
    session.consult(tell)


def _undo(session: PlayState) -> None:
    game, human = session.game, session.setup.human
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


def _redo(session: PlayState) -> None:
    game = session.game
    if not (plies := game.redo()):
        raise PlywiseError("There is nothing to play again: redo reverses undo.")
    session.say(f"Played {' and '.join(game.names[-plies:])} again.")
    session.unsettle()
    session.announce_ending()
    session.save()


def _pause(session: PlayState) -> None:
    game = session.game
    if game.ending or not game.control:
        raise PlywiseError("No clock is running.")
    if game.is_paused:
        game.go_on()
    else:
        game.pause()
        session.unsettle()
        session.say("The clocks are stopped. Press Enter to go on.")


def _review(session: PlayState) -> None:
    game = session.game
    if game.control and not game.ending and not game.is_paused:
        _pause(session)
    session.child = ReviewSession(session.record(), session.settings, player=session.setup.human)
    session.child.say("Type done to come back to the game.")
    session.messages.clear()


def _book(session: PlayState) -> None:
    board = session.game.board
    listed = book_in_words(board, Book(session.settings.book_file).moves(board)[:MOST_BOOK_MOVES])
    session.say(f"Book moves: {listed}" if listed else "The book has no move here.")


def _bar(session: PlayState) -> None:
    session.shows_bar = not session.shows_bar
    session.say(f"The evaluation bar is {'on' if session.shows_bar else 'off'}.")


def _level(session: PlayState, argument: str) -> None:
    level = whole_number(argument)
    if session.setup.engine or session.setup.human is None:
        raise PlywiseError("Levels are for games against Plywise.")
    if argument and (level is None or not 0 <= level <= FULL_STRENGTH):
        raise PlywiseError(f"Choose a level from 0 to {FULL_STRENGTH}, as in: level 5")
    if level is not None:
        session.change_terms(dataclasses.replace(session.setup, level=level, elo=None))
        session.save()
    is_rated = not session.setup.elo and session.setup.level < FULL_STRENGTH
    rated = f", like a Lichess {LEVEL_RATINGS[session.setup.level]}" if is_rated else ""
    session.say(f"You face {session.opponent.name}{rated}. Levels run from 0 to {FULL_STRENGTH}.")


def _go(session: PlayState) -> None:
    if not session.opponent_failed:
        session.require_turn()
        session.side = not session.game.board.turn
        session.change_terms(dataclasses.replace(session.setup, human=session.side))
        session.say(f"You now play {side_name(session.side)}.")
        session.save()
    session.unsettle()


def _save(session: PlayState, argument: str) -> None:
    if not argument:
        if not session.game.names:
            raise PlywiseError("There is no move to save yet.")
        session.save()
        if session.is_saved:
            session.say(f"Saved in {session.autosave.path}")
        return
    session.say(f"Saved in {session.exports.write(argument, pgn_text(session.record()))}")


def _load(session: PlayState, argument: str) -> None:
    record = load_game(argument, session.complain)
    _start(session, record, None if session.setup.human is None else own_side(record), "Loaded.")


def _new(session: PlayState, argument: str) -> None:
    if argument.lower() not in ("", *COLORS):
        raise PlywiseError("Type new, new white, new black or new random.")
    board = chess.Board()
    if session.game.board.chess960:
        board = chess.Board.from_chess960_pos(random.randrange(CHESS960_POSITIONS))
    human = color_named(argument.lower()) if argument else session.setup.human
    _start(session, chess.pgn.Game.from_board(board), human, "New game.")


def _start(
    session: PlayState, record: chess.pgn.Game, human: chess.Color | None, news: str
) -> None:
    game = session.setup.game_from(record)
    session.say(news if human is None else f"{news} You play {side_name(human)}.")
    if session.is_saved:
        session.say(f"The last game is in {session.autosave.path}")
    session.change_terms(dataclasses.replace(session.setup, human=human))
    session.begin(game, Autosave())
    session.save()


def _draw(session: PlayState) -> None:
    def decide(reply: Result) -> None:
        game, lead = session.game, -reply.score.centipawns
        if reason := reason_to_decline_draw(
            game.board, lead, game.clock(not mover), game.clock(mover)
        ):
            session.say(f"{session.short_name_of(not mover)} declines the draw: {reason}.")
        else:
            session.end(agreed)

    session.require_turn()
    agreed, mover = Ending(None, Cause.AGREEMENT, "The players agree"), session.game.board.turn
    if session.setup.human is not None:
        session.consult(decide)
    elif session.draw_offered:
        session.end(agreed)
    else:
        session.draw_offered = True
        session.say(
            f"{side_name(mover)} offers a draw. {side_name(not mover)}: type draw to agree."
        )


def _resign(session: PlayState) -> None:
    if session.game.ending:
        raise PlywiseError("The game is over already.")
    loser = session.game.board.turn if session.setup.human is None else session.setup.human
    session.end(resignation(loser))


COMMANDS = {
    "hint": Command(_hint, "suggest a move", waits=True),
    "undo": Command(_undo, "take back your move"),
    "redo": Command(_redo, "play it again", waits=True),
    "eval": Command(_eval, "say who is ahead", waits=True),
    "bar": Command(_bar, "evaluation bar on or off"),
    "book": Command(_book, "list the book's moves", waits=True),
    "pause": Command(_pause, "stop or restart the clocks"),
    "review": Command(_review, "go through the game"),
    "new": Command(_new, "start another game", "[black]"),
    "level": Command(_level, f"from 0 (easiest) to {FULL_STRENGTH}", "[N]", waits=True),
    "go": Command(_go, "change sides", waits=True),
    "save": Command(_save, "save the game as PGN", "[FILE]"),
    "load": Command(_load, "a PGN file, a FEN or moves", "FILE"),
    "draw": Command(_draw, "offer a draw", waits=True),
    "resign": Command(_resign, "give up"),
    **COMMON_COMMANDS,
}


class PlaySession(PlayState):
    commands = COMMANDS
