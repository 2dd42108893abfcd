"""Runs the checks on one engine, which is started again after each that it fails."""

import enum
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from plywise.engine.files.text import one_line
from plywise.protocols.arena.checking import uci_checks, xboard_checks
from plywise.protocols.arena.checking.probe import (
    EVERY_HOST,
    AdviceError,
    Check,
    CheckFailedError,
    EngineProbe,
    NotApplicableError,
)
from plywise.protocols.arena.clock import MoveLimits
from plywise.protocols.arena.engine_spec import EngineSpec
from plywise.protocols.arena.players.faults import ForfeitError, HandshakeError
from plywise.protocols.arena.players.launch import launch
from plywise.protocols.arena.players.process import EngineProcess
from plywise.protocols.arena.players.transcript import ANSWER, ERROR, HEARD, SENT

HANDSHAKE = "handshake"
HANDSHAKE_SECONDS = 10  # as fastchess and python-chess allow
LAST_START = 35  # seconds; after that, an engine that has failed already gets no further check
SPIN_SECONDS, MOST_SLOWNESS = 0.1, 2.5
MOST_SHOWN, MOST_OTHER_OUTPUT, MOST_ERRORS = 32, 2, 3  # lines


class CheckOutcome(enum.StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    ADVICE = "advice"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class CheckResult:
    name: str
    outcome: CheckOutcome
    hosts: str
    detail: str = ""
    lines: Sequence[str] = ()  # that reproduce it


class Examination:
    def __init__(self, spec: EngineSpec) -> None:
        self.name, self.protocol = spec.label, spec.protocol
        self._spec = replace(spec, limits=MoveLimits(), ponder=False)
        self._probe: EngineProbe | None = None
        self._process: EngineProcess | None = None

    def results(self, only: Sequence[str] = ()) -> Iterator[CheckResult]:
        """`only` are parts of the names of the checks to run, which then have no limit in all."""
        try:
            yield (result := self._shake_hands())
            if result.outcome == CheckOutcome.FAILED:
                return
            deadline, has_failed = time.monotonic() + LAST_START, False
            for check in uci_checks.CHECKS if self.protocol == "uci" else xboard_checks.CHECKS:
                if only and not any(part.lower() in check.name.lower() for part in only):
                    continue
                if only or not has_failed or time.monotonic() < deadline:
                    yield (result := self._result_of(check))
                    has_failed |= result.outcome == CheckOutcome.FAILED
                else:
                    detail = "the minute is over; --only runs it"
                    yield CheckResult(check.name, CheckOutcome.SKIPPED, check.hosts, detail)
        finally:
            self._end()

    def _shake_hands(self) -> CheckResult:
        try:
            player = self._start().player
        except HandshakeError as error:
            return CheckResult(HANDSHAKE, CheckOutcome.FAILED, EVERY_HOST, str(error), self._end())
        self.name, self.protocol = player.name, player.protocol
        self._spec = replace(self._spec, protocol=player.protocol)
        return CheckResult(HANDSHAKE, CheckOutcome.PASSED, EVERY_HOST)

    def _start(self) -> EngineProbe:
        stretch = slowness()
        player = launch(self._spec, timeout=HANDSHAKE_SECONDS * stretch, on_process=self._adopt)
        self._probe = EngineProbe(player, stretch)
        return self._probe

    def _adopt(self, process: EngineProcess) -> None:
        self._process = process

    def _result_of(self, check: Check) -> CheckResult:
        try:
            probe = self._probe or self._start()
            probe.run(check)
            if probe.is_spent:
                self._end()
            else:
                probe.player.end_game("*")
        except NotApplicableError as error:
            return CheckResult(check.name, CheckOutcome.SKIPPED, check.hosts, str(error))
        except (CheckFailedError, ForfeitError, HandshakeError) as error:
            is_grave = check.is_required and not isinstance(error, AdviceError)
            detail = error.deed if isinstance(error, ForfeitError) else str(error)
            detail = one_line(detail if isinstance(error, HandshakeError) else f"it {detail}", 400)
            outcome = CheckOutcome.FAILED if is_grave else CheckOutcome.ADVICE
            return CheckResult(check.name, outcome, check.hosts, detail, self._end())
        return CheckResult(check.name, CheckOutcome.PASSED, check.hosts)

    def _end(self) -> list[str]:
        """End the engine, and return the last that passed between it and the host."""
        process, self._process, self._probe = self._process, None, None
        if not process:
            return []
        process.kill()
        exchanges = process.transcript.game
        others = [
            each for each in exchanges if each.direction != SENT and not ANSWER.match(each.text)
        ]
        hidden = set(others[:-MOST_OTHER_OUTPUT])
        lines = [f"{each.direction} {each.text}" for each in exchanges if each not in hidden]
        lines = [line for line in lines if line != f"{HEARD} "]
        errors = [f"{ERROR} {line}" for line in process.errors.splitlines()[-MOST_ERRORS:]]
        return [one_line(line, 200) for line in (*lines[-MOST_SHOWN:], *errors)]


def slowness() -> float:
    """How many times longer work takes now than on an idle machine, within a limit."""
    began, worked = time.perf_counter(), time.thread_time()
    while time.perf_counter() - began < SPIN_SECONDS:
        pass
    share = (time.thread_time() - worked) / (time.perf_counter() - began)
    return max(1 / max(share, 1 / MOST_SLOWNESS), 1)
