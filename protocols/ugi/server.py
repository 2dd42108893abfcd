"""The engine's side of the Universal Game Interface, for any game and strategy."""

import math
import re
import sys
import threading
import traceback
from collections.abc import Callable
from itertools import pairwise
from random import Random
from typing import Any, NamedTuple

from plywise.engine.errors import PlywiseError
from plywise.engine.files.text import one_line
from plywise.engine.strategies.algorithms.deepening import MAX_DEPTH
from plywise.engine.strategies.algorithms.flat_monte_carlo import FlatMonteCarlo
from plywise.engine.strategies.authors.agents import IllegalChoiceError
from plywise.engine.strategies.authors.loading import in_users_code
from plywise.engine.strategies.catalogue import make_strategy, unwrapped
from plywise.engine.strategies.game import CHANCE, AnyGame, GameError, require
from plywise.engine.strategies.matches import steps_from, winners
from plywise.engine.strategies.specs import split_spec
from plywise.engine.version import VERSION
from plywise.protocols.serving.channel import LONGEST_MESSAGE, Channel

MOVES_TO_PLAN_FOR = 25
LAG = 0.03  # seconds kept back from a clock, for the way to the host
AT_ONCE = 1e-6  # seconds
LARGEST_NUMBER = 10**12
NUMBERS = ("p1time", "p2time", "p1inc", "p2inc", "movetime", "depth", "nodes")
LIMITS = ("seconds", "max_depth", "iterations")  # a strategy's attributes, where it has them
NEEDS = {"depth": "max_depth", "nodes": "iterations"}  # and any limit of time needs `seconds`
# A host waits for these answers, even to a command that is refused.
NO_ANSWERS = {"go": "bestmove (none)", "query": "response none"}


class HostPosition(NamedTuple):
    start: list[str]  # the words before `moves`
    moves: list[str]
    state: Any


class UgiEngine:
    """Each `do_` method is a command. A search runs in a thread, so that `stop` is heard."""

    def __init__(
        self, game: AnyGame, spec: str, rng: Random, channel: Channel, die: Callable[[], object]
    ) -> None:
        self.game, self.rng, self.channel, self._die = game, rng, channel, die
        self.strategy = make_strategy(game, spec, rng)
        self._name, self._chooser = f"Plywise {VERSION} {one_line(spec)}", unwrapped(self.strategy)
        # No depth ends flat Monte Carlo, and an agent's other attributes are its own business.
        name, settings = split_spec(spec)
        is_timed_only = ":" in name or isinstance(self._chooser, FlatMonteCarlo)
        limits = ["seconds"] if is_timed_only else LIMITS
        self._usual = {k: getattr(self._chooser, k) for k in limits if hasattr(self._chooser, k)}
        # A depth or a node count lifts the default time, but not one that the user has set.
        self._longest = self._usual.get("seconds", math.inf) if "seconds" in settings else math.inf
        self._position: HostPosition | None = HostPosition(["startpos"], [], game.initial_state())
        """None after one that was refused."""
        self._search: threading.Thread | None = None
        self._may_answer = threading.Event()

    def serve(self) -> None:
        for command in self.channel.commands():
            name, *words = command.text.split()
            if name == "quit":
                self._show_unfinished_choice()
                return
            try:
                require(command.is_whole, "the line is too long")
                require(hasattr(self, f"do_{name}"), f"unknown command {name[:40]!r}")
                getattr(self, f"do_{name}")(words)
            except PlywiseError as error:
                self._refuse(name, error)
        self._finish_search()

    def do_ugi(self, words: list[str]) -> None:
        seed = f"option name Seed type spin default 0 min 0 max {LARGEST_NUMBER}"
        self.channel.send(f"id name {self._name}", "id author the Plywise authors", seed, "ugiok")

    def do_isready(self, words: list[str]) -> None:
        self.game.prepare()
        self.channel.send("readyok")

    def do_setoption(self, words: list[str]) -> None:
        is_seed = [word.lower() for word in words[:3]] == ["name", "seed", "value"]
        require(is_seed and len(words) == 4, "the only option is Seed")
        self.rng.seed(_number(words[3]))

    def do_uginewgame(self, words: list[str]) -> None:
        self.do_position(["startpos"])

    def do_position(self, words: list[str]) -> None:
        """A host sends the whole game each time, and only the new moves are played."""
        self._finish_search()
        at = words.index("moves") if "moves" in words else len(words)
        known, start, moves = self._position, words[:at], words[at + 1 :]
        if not known or (start, moves[: len(known.moves)]) != (known.start, known.moves):
            known = HostPosition(start, [], self._start_state(start))
        steps = steps_from(self.game, known.state, " ".join(moves[len(known.moves) :]))
        self._position = HostPosition(start, moves, steps[-1].after if steps else known.state)

    def do_query(self, words: list[str]) -> None:
        game, state = self.game, self._state()
        is_over = game.is_terminal(state)
        best = winners(game.utilities(state)) if is_over else []
        answers = {
            "gameover": str(bool(is_over)).lower(),
            "p1turn": str(game.to_move(state) == 0).lower(),
            "result": f"p{best[0] + 1}win" if len(best) == 1 else "draw" if best else "none",
        }
        require(" ".join(words) in answers, f"the queries are {', '.join(answers)}")
        self.channel.send(f"response {answers[words[0]]}")

    def do_go(self, words: list[str]) -> None:
        self._finish_search()
        state = self._state()
        require(not self.game.is_terminal(state), "the game is over")
        limits = self._limits(words, self.game.to_move(state))
        if unheeded := [word for word in words if word[0].isalpha() and not self._heeds(word)]:
            self._inform(f"this strategy has no such limit, and ignores: {' '.join(unheeded)}")
        for key in self._usual:
            setattr(self._chooser, key, limits[key])
        self._may_answer = threading.Event()
        if "infinite" not in words:
            self._may_answer.set()
        self._search = threading.Thread(target=self._think, args=[state], daemon=True)
        self._search.start()

    def do_stop(self, words: list[str]) -> None:
        if "seconds" in self._usual:
            self._chooser.seconds = AT_ONCE
        self._may_answer.set()

    def _refuse(self, name: str, error: PlywiseError) -> None:
        self._inform(error)
        if name == "position":
            self._position = None
        if name in NO_ANSWERS:
            self.channel.send(NO_ANSWERS[name])

    def _start_state(self, words: list[str]) -> Any:
        if words in (["startpos"], ["fen", "startpos"]):
            return self.game.initial_state()
        require(words[:1] == ["fen"], "a position must begin with startpos or fen")
        return self.game.parse_state(" ".join(words[1:]))

    def _state(self) -> Any:
        if self._position is None:
            raise GameError("the last position was refused")
        return self._position.state

    def _heeds(self, word: str) -> bool:
        return word == "infinite" or (word in NUMBERS and NEEDS.get(word, "seconds") in self._usual)

    def _limits(self, words: list[str], player: int) -> dict[str, float]:
        """Each of the host's limits replaces the strategy's own of that kind."""
        given = {key: _number(text) for key, text in pairwise(words) if key in NUMBERS}
        limits = dict(self._usual)
        if "depth" in given and "max_depth" in limits:
            depth = min(max(given["depth"], 1), MAX_DEPTH)
            limits["max_depth"], limits["seconds"] = depth, self._longest
        if "nodes" in given and "iterations" in limits:
            limits["iterations"], limits["seconds"] = max(given["nodes"], 1), self._longest
        if "infinite" in words:
            limits["seconds"] = math.inf
        elif "movetime" in given:
            limits["seconds"] = max(given["movetime"] / 1000, AT_ONCE)
        elif (clock := given.get(f"p{player + 1}time")) is not None:
            share = clock / MOVES_TO_PLAN_FOR + given.get(f"p{player + 1}inc", 0)
            limits["seconds"] = max(min(share / 1000, clock / 2000 - LAG), AT_ONCE)
        return limits

    def _think(self, state: Any) -> None:
        game = self.game
        try:
            is_chance = game.to_move(state) == CHANCE
            action = game.roll(state, self.rng) if is_chance else self.strategy.choose(state)
            name = game.protocol_name(state, action)
        except IllegalChoiceError as error:
            self._inform(error)
            name = f"illegal({''.join(one_line(error.choice).split())})"
        except Exception as error:  # an agent's author wants the traceback, and a host the exit
            traceback.print_exception(error.__cause__ or error)
            self._die()
            return
        self._may_answer.wait()
        self.channel.send(f"bestmove {name}")

    def _finish_search(self) -> None:
        if self._search:
            if not self._may_answer.is_set():
                self.do_stop([])
            self._search.join()

    def _show_unfinished_choice(self) -> None:
        """Where a user's code has got to, for the author of an agent that overran."""
        frame = self._search and sys._current_frames().get(self._search.ident or 0)
        if frame and (places := in_users_code(traceback.extract_stack(frame))):
            sys.stderr.writelines(["Still choosing, at:\n", *traceback.format_list(places)])

    def _inform(self, problem: object) -> None:
        self.channel.send(f"info string {one_line(str(problem), LONGEST_MESSAGE)}")


def _number(text: str) -> int:
    require(bool(re.fullmatch("-?[0-9]{1,13}", text)), f"{text[:40]!r} is not a whole number")
    return int(text)
