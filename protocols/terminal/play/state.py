"""A game in progress: whose turn it is, what is being thought about, and what to say."""

import dataclasses
import functools
import math
from collections.abc import Callable

import chess
import chess.pgn
from rich.text import Text

from plywise.books.profile import HUMAN, read_profile
from plywise.engine import Engine, Limits, Result, Score
from plywise.engine.analysis.analyst import for_white
from plywise.engine.analysis.time_use import clock_text
from plywise.engine.errors import FileError, PlywiseError
from plywise.engine.files.pgn import pgn_text
from plywise.engine.rules import Ending, resignation, side_name
from plywise.engine.settings import Settings
from plywise.protocols.arena.clock import MoveLimits
from plywise.protocols.arena.players.player import Turn
from plywise.protocols.terminal.chess_session import ChessSession
from plywise.protocols.terminal.drawing.board import Look
from plywise.protocols.terminal.loading import Exports
from plywise.protocols.terminal.play.behaviour import should_resign
from plywise.protocols.terminal.play.game import PlayedGame
from plywise.protocols.terminal.play.level_advice import advice
from plywise.protocols.terminal.play.opponents import Imitator, OwnEngine, opponent_for
from plywise.protocols.terminal.play.panel import game_panel
from plywise.protocols.terminal.play.record import record_of_game
from plywise.protocols.terminal.play.saved_games import Autosave, GameSetup
from plywise.protocols.terminal.session import STRONG
from plywise.protocols.terminal.thinking import OnUpdate, Thinking, analysing
from plywise.protocols.terminal.wording import (
    control_in_words,
    counted,
    ending_in_words,
    move_in_words,
)

ADVICE = Limits(seconds=2, nodes=300_000)
GLANCE = Limits(seconds=1, nodes=50_000)  # for the evaluation bar
PAUSE_SECONDS = 0.5  # the least that the opponent takes on a live screen, so the eye can follow
MOST_PAUSE_OF_CLOCK = 0.005
CENTIPAWNS_PER_LOGIT = 200  # how quickly the bar fills


class PlayState(ChessSession):
    def __init__(
        self, game: PlayedGame, setup: GameSetup, autosave: Autosave, settings: Settings
    ) -> None:
        super().__init__()
        self.setup, self.settings = setup, settings
        self.opponent = opponent_for(setup, settings, game.board.chess960, self.complain)
        self.shows_bar = False
        self.is_instant = self.plays_to_mate = False
        """Whether the opponent never pauses, and never resigns."""
        self.score: Score | None = None
        """For White and the evaluation bar. It may lag a move behind."""
        self._own_name = read_profile().name or HUMAN
        self._analyst = Engine(**dataclasses.asdict(settings))
        self._glance: Thinking | None = None
        self._glanced_at: chess.Board | None = None
        self.begin(game, autosave)

    @property
    def board(self) -> chess.Board:
        return self.game.board

    @property
    def prompt(self) -> str:
        if self.game.ending:
            return "Game over > "
        if self.game.is_paused:
            return "Paused > "
        if self.setup.human is None:
            return f"{side_name(self.board.turn)} to move > "
        return "Waiting > " if self.is_opponents_turn else "Your move > "

    @property
    def footer(self) -> str:
        if self.game.ending:
            return "Type review to go through the game, new for another, undo, or quit"
        return "help  hint  undo  new  quit      Type a move, click it, or press Space"

    def panel(self, look: Look, width: int, height: int) -> list[Text]:
        names = {color: self.name_of(color) for color in chess.COLORS}
        score = self.score if self.shows_bar else None
        return game_panel(self.game, names, self.side, score, look, width, height)

    def whites_share(self) -> float | None:
        if not self.shows_bar:
            return None
        if ending := self.game.ending:
            return 0.5 if ending.winner is None else float(ending.winner)
        lead = 0 if self.score is None else self.score.centipawns
        return (1 + math.tanh(lead / CENTIPAWNS_PER_LOGIT / 2)) / 2

    def changing_state(self) -> object:
        clock = self.game.clock(self.board.turn)
        return super().changing_state(), clock and clock_text(clock.remaining), self.score

    def view(self) -> object:
        return super().view(), self.shows_bar

    def why_no_move(self) -> str | None:
        if self.game.ending:
            return "The game is over. Type new for another, or undo to go back."
        if self.game.is_paused:
            return "The game is paused. Press Enter to go on."
        return "It is your opponent's move. Type go, or undo." if self.is_opponents_turn else None

    def handle_enter(self) -> None:
        if self.game.is_paused:
            self.game.go_on()

    def begin(self, game: PlayedGame, autosave: Autosave) -> None:
        self.game, self.autosave = game, autosave
        self.side = self.setup.human != chess.BLACK
        self.exports = Exports()
        self._has_resigned = False  # after an undo, it plays on
        self.is_saved = autosave.path is not None
        self.unsettle()
        self.announce_ending()

    def unsettle(self) -> None:
        """Drop all that belonged to the position as it was."""
        if self.thinking:
            self.thinking.abandon()
        self.marks = set()
        self.draw_offered = self.opponent_failed = False

    @property
    def is_opponents_turn(self) -> bool:
        return self.setup.human == (not self.game.board.turn) and not self.game.ending

    def name_of(self, color: chess.Color) -> str:
        if self.setup.human is None:
            return side_name(color)
        return "You" if color == self.setup.human else self.opponent.name

    def short_name_of(self, color: chess.Color) -> str:
        """Without the level."""
        return self.name_of(color).partition(",")[0]

    def greet(self) -> None:
        if self.game.ending:
            return
        human, control = self.setup.human, self.game.control
        news = f"Welcome back to the game of {self.game.date}." if self.is_saved else "Welcome!"
        if human is not None:
            news += f" You play {side_name(human)} against {self.opponent.name}."
        self.say(news, STRONG)
        if human is not None and isinstance(self.opponent, Imitator):
            model, side = self.opponent.imitation, side_name(not human)
            if games := model.games_with(not human):
                self.say(f"It opens as {model.name} did, in {counted(games, 'game')} with {side}.")
            else:
                self.say(f"Your library has no game of {model.name} with {side} to imitate.")
        if control:
            self.say(f"{control_in_words(control)}. The clocks start with the first move.")
        if not self.game.names:
            self._advise()
        self.say("Type a move such as e4, Nf3 or g1f3 and press Enter, or type help.")

    def on_exit(self) -> None:
        if self.is_saved:
            self.say(f"The game is saved in {self.autosave.path}")
            if not self.game.ending:
                self.say("To continue it: plywise play --resume")

    def advance(self) -> None:
        super().advance()
        if not self.game.ending and (ending := self.game.ending_by_time()):
            self.end(ending)
        is_held_up = self.opponent_failed or self.has_quit or self.game.is_paused
        if self.is_opponents_turn and not (self.thinking or is_held_up):
            self._ask_opponent()
        if self.shows_bar:
            self._update_score()

    def make(self, move: chess.Move) -> None:
        game, mover = self.game, self.short_name_of(self.game.board.turn)
        if ending := game.ending_by_time():
            return self.end(ending)
        words = (
            f"{mover} {'play' if mover == 'You' else 'plays'} {move_in_words(game.board, move)}."
        )
        self.unsettle()
        game.play(move)
        self.say(words + " Check!" * (game.board.is_check() and not game.ending))
        return self.conclude()

    def end(self, ending: Ending) -> None:
        self.unsettle()
        self.game.end(ending)
        self.conclude()

    def conclude(self) -> None:
        """After any move or ending."""
        self.announce_ending()
        self.save()
        if self.game.ending and self.game.names:
            self._advise()

    def consult(self, then: Callable[[Result], None]) -> None:
        """Search the position at full strength. Only `then` decides what the player is told."""
        self.thinking = analysing(self._analyst, self.board, ADVICE, then)

    def change_terms(self, setup: GameSetup) -> None:
        if (setup.level, setup.elo) != (self.setup.level, self.setup.elo):
            self.opponent = opponent_for(setup, self.settings, False, self.complain)
        self.setup = setup

    def record(self) -> chess.pgn.Game:
        names = {color: self.name_of(color) for color in chess.COLORS}
        if self.setup.human is not None:
            names[self.setup.human] = self._own_name
        return record_of_game(self.game, names, self.opponent.name)

    def save(self) -> None:
        if self.game.names or self.autosave.path:
            try:
                self.autosave.write(pgn_text(self.record()), self.setup)
                self.is_saved = True
            except FileError as error:
                self.is_saved = False
                self.complain(f"The game is not being saved: {error}")

    def close(self) -> None:
        self.opponent.close()
        super().close()
        if self._glance:
            self._glance.end()

    def on_failure(self, error: PlywiseError) -> None:
        self.opponent_failed = self.is_opponents_turn
        self.complain(f"{error}." + " Type go to try again." * self.opponent_failed)

    def announce_ending(self) -> None:
        if ending := self.game.ending:
            self.say(ending_in_words(ending, self.setup.human), STRONG)
        if ending and self.game.names:
            self.say("Type review to go through the game, and try your mistakes again.")

    def _advise(self) -> None:
        setup = self.setup
        is_ours = setup.human is not None and not setup.engine and not setup.imitate
        if is_ours and (words := advice(None if setup.elo else setup.level)):
            self.say(words)

    def _ask_opponent(self) -> None:
        game, board = self.game, self.game.board.copy()
        clock = game.clock(board.turn)
        limits = MoveLimits(game.control, None if clock else self.setup.move_time)
        is_paced = self.is_live and not self.is_instant
        pause = PAUSE_SECONDS if is_paced else 0
        pause = min(pause, clock.remaining * MOST_PAUSE_OF_CLOCK) if clock else pause
        turn, opponent = Turn(board, limits, clock, game.clock(not board.turn)), self.opponent
        if isinstance(opponent, OwnEngine):
            opponent.takes_its_time = is_paced

        def play(on_update: OnUpdate) -> Result:
            on_update("Thinking (Ctrl-C: move now)")
            return opponent.play(turn)

        then = functools.partial(self._take_reply, turn)
        self.thinking = Thinking(play, opponent.move_now, then, pause)

    def _take_reply(self, turn: Turn, reply: Result) -> None:
        rating = self.opponent.rating if isinstance(self.opponent, OwnEngine) else None
        may_resign = not (self.plays_to_mate or self._has_resigned)
        if reply.move and not (may_resign and rating and should_resign(turn, reply.score, rating)):
            self.make(reply.move)
        else:
            self._has_resigned = True
            self.end(resignation(not self.setup.human, self.opponent.name))

    def _update_score(self) -> None:
        if self._glance and self._glanced_at and self._glance.is_done():
            self.score = for_white(self._glance.answer.result().score, self._glanced_at.turn)
            self._glance = None
        if not self._glance and self._glanced_at != self.board:
            self._glanced_at = self.board.copy(stack=False)
            self._glance = analysing(self._analyst, self.board, GLANCE)
