"""An `Executor` over workers that come and go.

Dask would give a call to any worker, fit for it or not. So each call is sent to one worker that has
passed the run's requirement, and to another if that one is lost.
"""

import contextlib
import pickle
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future, InvalidStateError
from typing import Any, TypeVar

from plywise.cli.support.cluster.calls import own_version, packed
from plywise.cli.support.cluster.members import Member, Requirement
from plywise.cli.support.printing import warn
from plywise.engine.errors import PlywiseError
from plywise.engine.files.text import one_line

POLL_SECONDS = 0.5
ANSWER_SECONDS = 60  # for the scheduler
FIRST_WORKER_SECONDS = 20
SECONDS_TO_LEAVE = 3  # a call that fails this soon before its worker leaves is not to blame
MOST_LOST_WORKERS = 4  # under one call, which may be what kills them

T = TypeVar("T")


class Cluster(Executor):
    """Runs picklable calls. They fail with `PlywiseError`, which names the worker."""

    def __init__(self, client: Any, address: str, most_slots: int | None) -> None:
        self._client, self._address, self._most_slots = client, address, most_slots
        self._members: dict[str, Member] = {}
        self._requirement = Requirement(b"", False)
        self._futures: set[Future[Any]] = set()
        self._failure: PlywiseError | None = None
        self._news = threading.Condition()
        self._said: set[str] = set()
        _in_background(self._watch)

    @property
    def slots(self) -> int:
        """How many calls to keep submitted now. One waits even for a cluster with no workers."""
        with self._news:
            return self._most_slots or max(sum(each.threads for each in self._admitted()), 1)

    def require(
        self, fn: Callable[..., T], *args: Any, compare: bool = True, expected: T | None = None
    ) -> T:
        """From now on, use only workers on which this call succeeds, and return its answer.

        If `compare`, the workers must all give the `expected` answer, or else the same one.
        """
        needed = Requirement(packed(fn, *args), compare, expected)
        deadline = time.monotonic() + FIRST_WORKER_SECONDS
        with self._news:
            self._requirement = needed
            self._examine_newcomers()
            while not self._members or any(
                each not in needed.answers | needed.problems for each in self._members.values()
            ):
                if not self._members and time.monotonic() > deadline:
                    raise PlywiseError(f"the Dask scheduler at {self._address!r} has no workers")
                self._await_news()
            self._settle(needed)
        answer: T = needed.expected
        return answer

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        future, call = Future[T](), packed(fn, *args, **kwargs)
        with self._news:
            self._futures.add(future)
        _in_background(self._see_through, call, future)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._fail(PlywiseError("the connection to the cluster is closed"))

    def _settle(self, needed: Requirement) -> None:
        if needed.answers and needed.expected is None:
            (first, needed.expected), *others = needed.answers.items()
            for other, answer in others:
                if needed.objection(other):
                    raise PlywiseError(
                        f"the workers differ: {first.label} has {needed.expected}, "
                        f"and {other.label} has {answer}"
                    )
        needed.is_settled = True
        if not self._admitted():
            member = next(iter(self._members.values()))
            raise PlywiseError(f"no worker can be used. {member.label}: {needed.objection(member)}")
        self._report_unfit()

    def _admitted(self) -> list[Member]:
        return list(filter(self._requirement.admits, self._members.values()))

    def _await_news(self) -> None:
        if self._failure:
            raise self._failure
        self._news.wait(POLL_SECONDS)

    def _see_through(self, call: bytes, future: Future[Any]) -> None:
        with contextlib.suppress(InvalidStateError):  # it was cancelled, or failed with the rest
            try:
                future.set_result(self._run_somewhere(call))
            except PlywiseError as error:
                future.set_exception(error)
        with self._news:
            self._futures.discard(future)

    def _run_somewhere(self, call: bytes) -> Any:
        for _ in range(MOST_LOST_WORKERS):
            with self._news:
                while not (free := [each for each in self._admitted() if each.busy < each.threads]):
                    self._await_news()
                member = min(free, key=lambda each: each.busy / each.threads)
                member.busy += 1
            try:
                return self._run_on(member, call)
            except Exception as error:
                is_lost = member.has_left.wait(SECONDS_TO_LEAVE)
                if not is_lost and not self._is_cut_off():
                    raise PlywiseError(f"{member.label}: {_cause(error)}") from error
            finally:
                with self._news:
                    member.busy -= 1
                    self._news.notify_all()
        raise self._failure or PlywiseError(
            f"{MOST_LOST_WORKERS} workers died on one piece of work, the last being {member.label}"
        )

    def _run_on(self, member: Member, call: bytes) -> Any:
        task = self._client.submit(pickle.loads, call, workers=[member.address], pure=False)
        with self._news:
            member.tasks.add(task)
        try:
            if member.has_left.is_set():
                task.cancel()
            answer = task.result()
            if task.cancelled():  # some versions of Dask return the error
                raise ConnectionError("its work was cancelled")
            return answer
        finally:
            with self._news:
                member.tasks.discard(task)

    def _is_cut_off(self) -> bool:
        if self._client.status != "running":
            self._lose_scheduler()
        return self._failure is not None

    def _watch(self) -> None:
        try:
            while not self._is_cut_off():
                self._take_roll()
                time.sleep(POLL_SECONDS)
        except Exception:  # Dask has many, and each means the same here
            self._lose_scheduler()

    def _take_roll(self) -> None:
        ask, scheduler = self._client.sync, self._client.scheduler
        if ask(scheduler.ncores, callback_timeout=ANSWER_SECONDS).keys() == self._members.keys():
            return
        present = ask(scheduler.identity, callback_timeout=ANSWER_SECONDS)["workers"]
        with self._news:
            working = self._admitted()
            gone = [self._members.pop(address) for address in self._members.keys() - present.keys()]
            for address in present.keys() - self._members.keys():
                name = present[address].get("name", address)
                label = one_line(f"worker {address}" + ("" if name == address else f" ({name})"))
                self._members[address] = Member(address, label, present[address]["nthreads"])
            self._examine_newcomers()
            for member in gone:
                member.has_left.set()
                if member in working and not self._failure:
                    warn(f"Lost {member.label}; its work goes to another.")
            if working and not self._admitted() and not self._failure:
                warn("The cluster has no workers left. Waiting for one; Ctrl-C stops.")
            orphans = [task for member in gone for task in member.tasks]
            self._news.notify_all()
        for task in orphans:
            task.cancel()

    def _examine_newcomers(self) -> None:
        needed = self._requirement
        for member in set(self._members.values()) - needed.asked if needed.call else ():
            needed.asked.add(member)
            _in_background(self._examine, member, needed)

    def _examine(self, member: Member, needed: Requirement) -> None:
        try:
            if (version := self._run_on(member, packed(own_version))) != own_version():
                raise PlywiseError(f"it has {version}, not {own_version()}")
            answer, problem = self._run_on(member, needed.call), None
        except Exception as error:
            answer, problem = None, _cause(error)
        with self._news:
            if problem:
                needed.problems[member] = problem
            else:
                needed.answers[member] = answer
            if needed.is_settled:
                self._report_unfit()
                if needed.admits(member):
                    warn(f"Joined by {member.label}.")
            self._news.notify_all()

    def _report_unfit(self) -> None:
        for member in self._members.values():
            objection = self._requirement.objection(member)
            if objection and member.address not in self._said and not self._failure:
                self._said.add(member.address)
                warn(f"Not using {member.label}: {objection}")

    def _lose_scheduler(self) -> None:
        self._fail(PlywiseError(f"lost the Dask scheduler at {self._address!r}"))

    def _fail(self, error: PlywiseError) -> None:
        with self._news:
            self._failure = self._failure or error
            for future in self._futures:
                with contextlib.suppress(InvalidStateError):
                    future.set_exception(self._failure)
            self._news.notify_all()


def _in_background(fn: Callable[..., None], *args: object) -> None:
    threading.Thread(target=fn, args=args, daemon=True).start()


def _cause(error: Exception) -> str:
    if isinstance(error, ImportError):
        return one_line(f"it cannot import this version of Plywise ({error})", 300)
    kind = "" if isinstance(error, PlywiseError) else f"{type(error).__name__} "
    return one_line(f"{kind}{error}", 1000)
