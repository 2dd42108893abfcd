"""A sitting at the board: whose turn it is, what is being thought about, and what to say."""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import chess

from plywise.engine import Engine, Result, Score
from plywise.engine.errors import FileError, PlywiseError
from plywise.engine.files.pgn import pgn_text
from plywise.engine.files.text import one_line
from plywise.engine.rules import Ending, resignation, side_name
from plywise.engine.settings import Settings
from plywise.protocols.players.clock import MoveLimits
from plywise.protocols.players.player import Turn
from plywise.protocols.terminal.game import Game
from plywise.protocols.terminal.opponents import Analyst, opponent_for
from plywise.protocols.terminal.saved_games import Autosave, Terms
from plywise.protocols.terminal.thinking import Thinking
from plywise.protocols.terminal.wording import control_in_words, ending_in_words, move_in_words

ADVICE = MoveLimits(move_time=2, nodes=300_000)
GLANCE = MoveLimits(move_time=1, nodes=50_000)  # for the evaluation bar
MOST_PAUSE_OF_CLOCK = 0.005
PLAIN, STRONG, PROBLEM = "", "bold", "color(167)"


class Message(NamedTuple):
    text: str
    style: str = PLAIN


class Session:
    """No method waits for a search. Call `advance` regularly to move things on."""

    def __init__(self, game: Game, terms: Terms, autosave: Autosave, settings: Settings) -> None:
        self.terms, self.settings = terms, settings
        self.messages: list[Message] = []
        self.opponent = opponent_for(terms, settings, game.board.chess960, self.complain)
        self.thinking: Thinking | None = None
        self.pause = 0.0
        """The least that the opponent takes over a move, so that the eye can follow."""
        self.shows_bar = self.has_quit = False
        self.score: Score | None = None
        """For White and the evaluation bar. It may lag a move behind."""
        self._analyst = Analyst(Engine(**dataclasses.asdict(settings)))
        self._glance: Thinking | None = None
        self._glanced_at: str | None = None
        self.begin(game, autosave)

    def begin(self, game: Game, autosave: Autosave) -> None:
        self.game, self.autosave = game, autosave
        self.side = self.terms.human != chess.BLACK
        self.exports: dict[Path, bytes] = {}
        """What `save` has written of this game, and so may replace."""
        self.is_saved = autosave.path is not None
        self.unsettle()
        if game.ending:
            self._announce(game.ending)

    def unsettle(self) -> None:
        """Drop all that belonged to the position as it was."""
        if self.thinking:
            self.thinking.abandon()
        self.marks: set[chess.Square] = set()
        self.draw_offered = self.opponent_failed = False

    @property
    def is_opponents_turn(self) -> bool:
        return self.terms.human == (not self.game.board.turn) and not self.game.ending

    def name_of(self, colour: chess.Color) -> str:
        if self.terms.human is None:
            return side_name(colour)
        return "You" if colour == self.terms.human else self.opponent.name

    def short_name_of(self, colour: chess.Color) -> str:
        """Without the level."""
        return self.name_of(colour).partition(",")[0]

    def say(self, text: str, style: str = PLAIN) -> None:
        self.messages.append(Message(one_line(text), style))

    def complain(self, problem: object) -> None:
        text = str(problem)
        self.say(text[:1].upper() + text[1:] if text.split(" ")[0].isalpha() else text, PROBLEM)

    def greet(self) -> None:
        if self.game.ending:
            return
        human, control = self.terms.human, self.game.control
        news = f"Welcome back to the game of {self.game.date}." if self.is_saved else "Welcome!"
        if human is not None:
            news += f" You play {side_name(human)} against {self.opponent.name}."
        self.say(news, STRONG)
        if control:
            self.say(f"{control_in_words(control)}. The clocks start with the first move.")
        self.say("Type a move such as e4, Nf3 or g1f3 and press Enter, or type help.")

    def take_leave(self) -> None:
        if self.is_saved:
            self.say(f"The game is saved in {self.autosave.path}")
            if not self.game.ending:
                self.say("To continue it: plywise play --resume")

    def advance(self) -> None:
        if self.thinking and self.thinking.is_done():
            finished, self.thinking = self.thinking, None
            if finished.then:
                self._act_on(finished, finished.then)
        if not self.game.ending and (ending := self.game.ending_by_time()):
            self.end(ending)
        if self.is_opponents_turn and not (self.thinking or self.opponent_failed or self.has_quit):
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
        if game.ending:
            self._announce(game.ending)
        return self.save()

    def end(self, ending: Ending) -> None:
        self.unsettle()
        self.game.end(ending)
        self._announce(ending)
        self.save()

    def consult(self, then: Callable[[Result], None]) -> None:
        """Search the position at full strength."""
        self.thinking = Thinking(self._analyst, Turn(self.game.board.copy(), ADVICE), then)

    def change_terms(self, terms: Terms) -> None:
        if (terms.level, terms.elo) != (self.terms.level, self.terms.elo):
            self.opponent = opponent_for(terms, self.settings, False, self.complain)
        self.terms = terms

    def pgn(self) -> str:
        white, black = (
            "Player" if colour == self.terms.human else self.name_of(colour)
            for colour in (chess.WHITE, chess.BLACK)
        )
        return pgn_text(self.game.record(white, black))

    def save(self) -> None:
        if self.game.names or self.autosave.path:
            try:
                self.autosave.write(self.pgn(), self.terms)
                self.is_saved = True
            except FileError as error:
                self.is_saved = False
                self.complain(f"The game is not being saved: {error}")

    def close(self) -> None:
        self.opponent.close()
        for search in filter(None, (self.thinking, self._glance)):
            search.abandon()
            while not search.is_done():
                search.wait(0.05)

    def _announce(self, ending: Ending) -> None:
        self.say(ending_in_words(ending, self.terms.human), STRONG)

    def _act_on(self, finished: Thinking, then: Callable[[Result], None]) -> None:
        try:
            then(finished.reply.result())
        except PlywiseError as error:
            self.opponent_failed = self.is_opponents_turn
            self.complain(f"{error}." + " Type go to try again." * self.opponent_failed)

    def _ask_opponent(self) -> None:
        game, board = self.game, self.game.board.copy()
        clock = game.clock(board.turn)
        limits = MoveLimits(game.control, None if clock else self.terms.move_time)
        pause = min(self.pause, clock.remaining * MOST_PAUSE_OF_CLOCK) if clock else self.pause
        turn = Turn(board, limits, clock, game.clock(not board.turn))
        self.thinking = Thinking(self.opponent, turn, self._take_reply, pause)

    def _take_reply(self, reply: Result) -> None:
        if reply.move:
            self.make(reply.move)
        else:
            self.end(resignation(not self.terms.human, self.opponent.name))

    def _update_score(self) -> None:
        if self._glance and self._glance.is_done():
            self.score, self._glance = self._glance.score_for_white, None
        if not self._glance and self._glanced_at != (fen := self.game.board.fen()):
            self._glanced_at = fen
            self._glance = Thinking(self._analyst, Turn(self.game.board.copy(), GLANCE), None)
