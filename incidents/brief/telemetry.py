"""What a brief is worked out from, and what it finds. Times are epoch seconds.

The analysis knows nothing of the database, so that it can run from files, and in a process of its own.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from enum import StrEnum
from math import tanh
from typing import NamedTuple

MOST_STRENGTH = 8

Line = tuple[float, str, str, str]  # time, service, message, level
Points = list[tuple[float, float]]
Calls = Collection[tuple[str, str]]  # caller, callee


class Change(NamedTuple):
    time: float
    service: str
    title: str
    ref: str = ""


@dataclass
class Telemetry:
    lines: list[Line] = field(default_factory=list)
    series: dict[tuple[str, str], Points] = field(default_factory=dict)  # by service and metric
    changes: list[Change] = field(default_factory=list)
    samples: list[tuple[list[Line], list[Line]]] = field(default_factory=list)  # of logs too large to read: then, now
    gaps: list[str] = field(default_factory=list)  # what could not be looked at, in sentences

    @property
    def size(self) -> int:
        """The work that it makes, in log lines."""
        sampled = sum(len(then) + len(now) for then, now in self.samples)
        return len(self.lines) + sampled + sum(map(len, self.series.values())) // 4


class Kind(StrEnum):
    """What a clue tells. Slowness and errors spread to callers, and the others stay where they are."""

    RESOURCE = "resource"
    SLOW = "slow"
    ERRORS = "errors"
    WAITING = "waiting"  # on the service's own calls to others
    TRAFFIC = "traffic"
    HOST = "host"
    OTHER = "other"
    SILENCE = "silence"
    REQUESTS = "requests"  # seen by following trace ids
    CHANGE = "change"
    GRAPH = "graph"


@dataclass
class Clue:
    """One thing that a person can check."""

    service: str
    kind: Kind
    strength: float  # about the number of doublings by which it is out of the ordinary
    words: str  # Markdown
    metric: str = ""
    rise: float = 0  # in the metric's unit
    line: str = ""  # an example of its log pattern
    points: Points = field(default_factory=list)  # for a chart

    def __post_init__(self) -> None:
        # Levels off, so that nothing outweighs all else, yet keeps the order.
        self.strength = MOST_STRENGTH * tanh(self.strength / MOST_STRENGTH)


@dataclass
class Survey:
    """What changed. It is the same for every incident of that moment."""

    alerted: float
    onset: float
    clues: list[Clue]  # the strongest first
    changes: list[Change]  # the nearest to the onset first
    measured: set[str]  # the services that have metrics
    blames: set[tuple[str, str]]  # a service, and another that its errors name
    lines: int
    series: int
    gaps: list[str]


class Precedent(NamedTuple):
    """A similar incident that is over."""

    number: int
    title: str
    opened: float
    resolved: float
    comment: str  # the last by a person
    done: str  # the last runbook or other proposal that was carried out
    note: str  # the last by an agent


@dataclass
class Suspect:
    service: str
    score: float
    clues: list[Clue]
