"""Learning with no teacher: play, fit, match the candidate against the champion, repeat."""

import dataclasses
import json
import math
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path

from plywise.engine.errors import FileError, PlywiseError
from plywise.engine.evaluation.weights_file import Model, read_model, write_model
from plywise.engine.files.resuming import digest_of
from plywise.engine.learning.data.dataset import Dataset
from plywise.engine.learning.data.generation import generate
from plywise.engine.learning.data.labellers import Recipe, SelfPlay
from plywise.engine.learning.data.shards import find_shards
from plywise.engine.learning.fitting import Fit, FitSettings, learner_for
from plywise.engine.storage.atomic import write_atomically
from plywise.engine.storage.container import WRONG_CONTENTS

FORMAT_VERSION = 2  # 1 has no checksum
SHARDS_PER_ROUND = 8
REPLAY_WINDOW = 3  # a fit also uses the games of this many rounds, its own among them
FIT_SETTINGS = FitSettings(epochs=12, batch_size=1024, result_weight=0.5)


@dataclass(frozen=True)
class SelfPlaySettings:
    positions: int  # each round
    nodes: int  # each move
    games: int  # each match
    seed: int


@dataclass(frozen=True)
class Round:
    number: int
    score: float  # the candidate's share of the points against the champion
    elo: str

    @property
    def is_promoted(self) -> bool:
        return self.score > 0.5


# Given a candidate's and a champion's file and a seed: the candidate's score, and its Elo as text.
PlayMatch = Callable[[Path, Path, int], tuple[float, str]]
# Given a stage's name, how much of it is done and how much there is.
Report = Callable[[str, int, int], None]


class SelfPlayLoop:
    """All state is in `folder`, so a stopped run goes on from where it was."""

    def __init__(self, folder: Path, start: Model, settings: SelfPlaySettings) -> None:
        self.folder, self.settings = folder, settings
        self.champion_path = folder / "champion.weights"
        self._log = folder / "rounds.json"
        self.rounds: list[Round] = []
        if self._log.exists():
            self._resume()
        elif self._is_taken():
            raise FileError(f"{folder} has weights but no rounds.json: choose another folder")
        else:
            write_model(self._weights(0), start)
            self._save()

    def play_round(self, executor: Executor, slots: int, match: PlayMatch, report: Report) -> Round:
        number, settings = len(self.rounds) + 1, self.settings
        champion, candidate = self._best(), self._weights(number)
        seed = settings.seed * 1000 + number
        shard_size = math.ceil(settings.positions / SHARDS_PER_ROUND)
        generate(
            self._games(number),
            Recipe(seed=seed, shard_size=shard_size, nodes=settings.nodes),
            SelfPlay(read_model(champion)),
            SHARDS_PER_ROUND,
            executor,
            slots,
            lambda done: report("playing", done, settings.positions),
        )
        if not candidate.exists():
            recent = map(self._games, range(max(number - REPLAY_WINDOW, 0) + 1, number + 1))
            fit = Fit(
                learner_for(read_model(champion)),
                Dataset(find_shards(recent)),
                FIT_SETTINGS,
                candidate,
            )
            fit.run(1, lambda fit: report("fitting", fit.step, fit.steps))
        self.rounds.append(Round(number, *match(candidate, champion, seed)))
        self._save()
        return self.rounds[-1]

    def _is_taken(self) -> bool:
        """A kill before the first `_save` was whole leaves a champion that is round 0's copy."""
        is_foreign = self.champion_path.exists() and not self._weights(0).exists()
        return is_foreign or self._weights(1).exists()

    def _best(self) -> Path:
        return self._weights(
            max((each.number for each in self.rounds if each.is_promoted), default=0)
        )

    def _weights(self, number: int) -> Path:
        return self.folder / f"round-{number:03}.weights"

    def _games(self, number: int) -> Path:
        return self.folder / f"round-{number:03}"

    def _save(self) -> None:
        write_model(self.champion_path, read_model(self._best()))
        rounds = [dataclasses.asdict(each) for each in self.rounds]
        state = {
            "version": FORMAT_VERSION,
            "regimen": dataclasses.asdict(self.settings),
            "rounds": rounds,
        }
        write_atomically(
            self._log, json.dumps(state | {"checksum": digest_of(state)}, indent=2) + "\n"
        )

    def _resume(self) -> None:
        try:
            state = json.loads(self._log.read_bytes())
            if state["version"] > FORMAT_VERSION:
                raise FileError(f"{self._log} was written by a later release")
            checksum = state.pop("checksum", None)
            if (checksum or state["version"] > 1) and checksum != digest_of(state):
                raise FileError(f"{self._log} is damaged: its checksum does not match")
            settings = SelfPlaySettings(**state["regimen"])
            self.rounds = [
                Round(int(each["number"]), float(each["score"]), str(each["elo"]))
                for each in state["rounds"]
            ]
        except (OSError, *WRONG_CONTENTS) as error:
            raise FileError(f"{self._log} cannot be read: {error}") from error
        if settings != self.settings:
            flags = " ".join(
                f"--{name} {value}" for name, value in dataclasses.asdict(settings).items()
            )
            raise PlywiseError(f"{self.folder} was begun with {flags}: repeat them to resume")
