"""A game at the terminal: the commands that act on its state."""

import dataclasses
import random

import chess
import chess.pgn

from plywise.books import Book
from plywise.engine.analysis.analyst import for_white
from plywise.engine.errors import PlywiseError
from plywise.engine.files.pgn import pgn_text
from plywise.engine.results import Result
from plywise.engine.rules import Cause, Ending, ending_by_rules, resignation, side_name
from plywise.engine.settings import FULL_STRENGTH, LEVEL_RATINGS
from plywise.protocols.arena.players.options import whole_number
from plywise.protocols.terminal.loading import load_game
from plywise.protocols.terminal.play.manners import objection_to_a_draw
from plywise.protocols.terminal.play.saved_games import Autosave
from plywise.protocols.terminal.play.state import PlayState
from plywise.protocols.terminal.review.session import ReviewSitting
from plywise.protocols.terminal.session import COMMON_COMMANDS, Action
from plywise.protocols.terminal.wording import book_in_words, move_in_words, verdict

COLORS = ("white", "black", "random")
CHESS960_POSITIONS = 960
MOST_BOOK_MOVES, MOST_LINE_MOVES = 12, 8


def color_named(name: str, seed: int | None = None) -> chess.Color:
    return random.Random(seed).choice(chess.COLORS) if name == "random" else name == "white"


def _hint(sitting: PlayState) -> None:
    def suggest(reply: Result) -> None:
        assert reply.move
        sitting.marks = {reply.move.from_square, reply.move.to_square}
        sitting.say(f"Hint: {move_in_words(sitting.game.board, reply.move)}.")

    sitting.require_turn()
    sitting.consult(suggest)


def _eval(sitting: PlayState) -> None:
    def tell(reply: Result) -> None:
        board, line = sitting.game.board, reply.lines[0].moves
        sitting.say(f"{verdict(for_white(reply.score, board.turn))}.")
        sitting.say(f"Best line: {board.variation_san(line[:MOST_LINE_MOVES])}")

    sitting.require_turn()
    sitting.consult(tell)


def _undo(sitting: PlayState) -> None:
    game, human = sitting.game, sitting.terms.human
    plies = 2 if human == game.board.turn else 1
    if game.ending and not ending_by_rules(game.board):
        plies = 0  # only the resignation, agreement or loss on time is taken back
    if plies > len(game.names):
        raise PlywiseError("There is no move of yours to take back.")
    if game.ending:
        sitting.autosave = Autosave()  # the finished game keeps its file
    taken = " and ".join(game.names[len(game.names) - plies :])
    sitting.say(f"Took back {taken}." if plies else "The game goes on.")
    game.take_back(plies)
    sitting.unsettle()
    sitting.save()


def _redo(sitting: PlayState) -> None:
    game = sitting.game
    if not (plies := game.redo()):
        raise PlywiseError("There is nothing to play again: redo reverses undo.")
    sitting.say(f"Played {' and '.join(game.names[-plies:])} again.")
    sitting.unsettle()
    sitting.announce_ending()
    sitting.save()


def _pause(sitting: PlayState) -> None:
    game = sitting.game
    if game.ending or not game.control:
        raise PlywiseError("No clock is running.")
    if game.is_paused:
        game.go_on()
    else:
        game.pause()
        sitting.unsettle()
        sitting.say("The clocks are stopped. Press Enter to go on.")


def _review(sitting: PlayState) -> None:
    game = sitting.game
    if game.control and not game.ending and not game.is_paused:
        _pause(sitting)
    sitting.guest = ReviewSitting(sitting.record(), sitting.settings, player=sitting.terms.human)
    sitting.guest.say("Type done to come back to the game.")
    sitting.messages.clear()


def _book(sitting: PlayState) -> None:
    board = sitting.game.board
    listed = book_in_words(board, Book(sitting.settings.book_file).moves(board)[:MOST_BOOK_MOVES])
    sitting.say(f"Book moves: {listed}" if listed else "The book has no move here.")


def _bar(sitting: PlayState) -> None:
    sitting.shows_bar = not sitting.shows_bar
    sitting.say(f"The evaluation bar is {'on' if sitting.shows_bar else 'off'}.")


def _level(sitting: PlayState, argument: str) -> None:
    level = whole_number(argument)
    if sitting.terms.engine or sitting.terms.human is None:
        raise PlywiseError("Levels are for games against Plywise.")
    if argument and (level is None or not 0 <= level <= FULL_STRENGTH):
        raise PlywiseError(f"Choose a level from 0 to {FULL_STRENGTH}, as in: level 5")
    if level is not None:
        sitting.change_terms(dataclasses.replace(sitting.terms, level=level, elo=None))
        sitting.save()
    is_rated = not sitting.terms.elo and sitting.terms.level < FULL_STRENGTH
    rated = f", like a Lichess {LEVEL_RATINGS[sitting.terms.level]}" if is_rated else ""
    sitting.say(f"You face {sitting.opponent.name}{rated}. Levels run from 0 to {FULL_STRENGTH}.")


def _go(sitting: PlayState) -> None:
    if not sitting.opponent_failed:
        sitting.require_turn()
        sitting.side = not sitting.game.board.turn
        sitting.change_terms(dataclasses.replace(sitting.terms, human=sitting.side))
        sitting.say(f"You now play {side_name(sitting.side)}.")
        sitting.save()
    sitting.unsettle()


def _save(sitting: PlayState, argument: str) -> None:
    if not argument:
        if not sitting.game.names:
            raise PlywiseError("There is no move to save yet.")
        sitting.save()
        if sitting.is_saved:
            sitting.say(f"Saved in {sitting.autosave.path}")
        return
    sitting.say(f"Saved in {sitting.exports.write(argument, pgn_text(sitting.record()))}")


def _load(sitting: PlayState, argument: str) -> None:
    record = load_game(argument, sitting.complain)
    _start(sitting, record, None if sitting.terms.human is None else record.end().turn(), "Loaded.")


def _new(sitting: PlayState, argument: str) -> None:
    if argument.lower() not in ("", *COLORS):
        raise PlywiseError("Type new, new white, new black or new random.")
    board = chess.Board()
    if sitting.game.board.chess960:
        board = chess.Board.from_chess960_pos(random.randrange(CHESS960_POSITIONS))
    human = color_named(argument.lower()) if argument else sitting.terms.human
    _start(sitting, chess.pgn.Game.from_board(board), human, "New game.")


def _start(
    sitting: PlayState, record: chess.pgn.Game, human: chess.Color | None, news: str
) -> None:
    game = sitting.terms.game_from(record)
    sitting.say(news if human is None else f"{news} You play {side_name(human)}.")
    if sitting.is_saved:
        sitting.say(f"The last game is in {sitting.autosave.path}")
    sitting.change_terms(dataclasses.replace(sitting.terms, human=human))
    sitting.begin(game, Autosave())
    sitting.save()


def _draw(sitting: PlayState) -> None:
    def decide(reply: Result) -> None:
        game, lead = sitting.game, -reply.score.centipawns
        if reason := objection_to_a_draw(
            game.board, lead, game.clock(not mover), game.clock(mover)
        ):
            sitting.say(f"{sitting.short_name_of(not mover)} declines the draw: {reason}.")
        else:
            sitting.end(agreed)

    sitting.require_turn()
    agreed, mover = Ending(None, Cause.AGREEMENT, "The players agree"), sitting.game.board.turn
    if sitting.terms.human is not None:
        sitting.consult(decide)
    elif sitting.draw_offered:
        sitting.end(agreed)
    else:
        sitting.draw_offered = True
        sitting.say(
            f"{side_name(mover)} offers a draw. {side_name(not mover)}: type draw to agree."
        )


def _resign(sitting: PlayState) -> None:
    if sitting.game.ending:
        raise PlywiseError("The game is over already.")
    loser = sitting.game.board.turn if sitting.terms.human is None else sitting.terms.human
    sitting.end(resignation(loser))


COMMANDS = {
    "hint": Action(_hint, "suggest a move", waits=True),
    "undo": Action(_undo, "take back your move"),
    "redo": Action(_redo, "play it again", waits=True),
    "eval": Action(_eval, "say who is ahead", waits=True),
    "bar": Action(_bar, "evaluation bar on or off"),
    "book": Action(_book, "list the book's moves", waits=True),
    "pause": Action(_pause, "stop or restart the clocks"),
    "review": Action(_review, "go through the game"),
    "new": Action(_new, "start another game", "[black]"),
    "level": Action(_level, f"from 0 (easiest) to {FULL_STRENGTH}", "[N]", waits=True),
    "go": Action(_go, "change sides", waits=True),
    "save": Action(_save, "save the game as PGN", "[FILE]"),
    "load": Action(_load, "a PGN file, a FEN or moves", "FILE"),
    "draw": Action(_draw, "offer a draw", waits=True),
    "resign": Action(_resign, "give up"),
    **COMMON_COMMANDS,
}


class PlaySitting(PlayState):
    commands = COMMANDS
