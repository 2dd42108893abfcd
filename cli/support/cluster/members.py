"""A cluster's workers, and which of them are fit for a run."""

import threading
from dataclasses import dataclass, field
from typing import Any


@dataclass(eq=False)
class Member:
    """One of the cluster's workers."""

    address: str
    label: str
    threads: int
    busy: int = 0
    tasks: set[Any] = field(default_factory=set)
    has_left: threading.Event = field(default_factory=threading.Event)


@dataclass(eq=False)
class Requirement:
    """A call that every worker must get through, and with `expected` as its answer if `compare`."""

    call: bytes
    compare: bool
    expected: Any = None
    is_settled: bool = False
    asked: set[Member] = field(default_factory=set)
    answers: dict[Member, Any] = field(default_factory=dict)
    problems: dict[Member, str] = field(default_factory=dict)

    def objection(self, member: Member) -> str | None:
        if member in self.answers and self.compare and self.answers[member] != self.expected:
            return f"it has {self.answers[member]}, not {self.expected}"
        return self.problems.get(member)

    def admits(self, member: Member) -> bool:
        return self.is_settled and member in self.answers and not self.objection(member)
