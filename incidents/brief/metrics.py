"""Finds the metrics that shifted, each measured against its own noise and its own size."""

from bisect import bisect_left
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import pairwise
from math import log2

from incidents.brief import words
from incidents.brief.telemetry import Clue, Kind, Points

LEAST_BEFORE = 3
NOISE_QUANTILE = 0.7  # so that an earlier fault is not taken for noise
LEAST_NOISES = 3
LEAST_DOUBLINGS = 0.25
MOST_DOUBLINGS = 6
LEAST_CROWD = 4
TINY, HUGE = 1e-100, 1e100  # beyond these it is no measurement, and the sums would overflow
FLAT = 32  # in noises, any move of a series that never moved

_GOOD = "availab success health _up_"
# The first row with a stem that is in the metric's name says what it measures. `_` stands for the edge of a word.
_VOCABULARY = [
    (
        Kind.RESOURCE,
        "cpu mem heap rss disk pool queue backlog thread restart throttl oom satura _gc_ _lag descriptor _fds",
    ),
    (Kind.ERRORS, f"_err error fail _fault 5xx timeout exception {_GOOD}"),
    (Kind.SLOW, "latenc _lat_ duration delay elapsed response_time responsetime _rt_ p50 p90 p95 p99"),
    (Kind.TRAFFIC, "request _req load ops qps rps throughput traffic byte packet network call count"),
]
_OUTBOUND = "client outbound upstream egress"
_SHARED = ("node", "host", "machine")
_COUNTERS = ("_total", "_count", "_sum")


def prepared(series: dict[tuple[str, str], Points]) -> dict[tuple[str, str], Points]:
    """In order of time, and with each counter turned into its rate."""
    ready = {}
    for (service, metric), points in series.items():
        points.sort()
        if metric.partition("{")[0].endswith(_COUNTERS) and (rates := _rates(points)):
            ready[service, f"{metric} per second"] = rates
        else:
            ready[service, metric] = points
    return ready


def _rates(points: Points) -> Points:
    """Empty unless it only ever rises, but for a restart or two."""
    steps = [(end, (then - one) / (end - start)) for (start, one), (end, then) in pairwise(points) if end > start]
    rates = [step for step in steps if step[1] >= 0]
    falls = len(steps) - len(rates)
    restarts = sum(then < one / 2 for (_, one), (_, then) in pairwise(points))
    return rates if falls == restarts <= 2 and sum(rate > 0 for _, rate in rates) > 2 * falls + 1 else []


def shifts(series: dict[tuple[str, str], Points], onset: float) -> list[Clue]:
    found = (shift(service, metric, points, onset) for (service, metric), points in series.items())
    clues = [clue for clue in found if clue]
    services = Counter(metric for _, metric in series)
    moved = defaultdict(list)
    for clue in clues:
        moved[clue.metric, clue.rise > 0].append(clue)
    # What moved for most services at once says little about any one of them.
    for (metric, _), alike in moved.items():
        if len(alike) > (half := services[metric] // 2) and len(alike) >= LEAST_CROWD:
            common = sorted([clue.strength for clue in alike], reverse=True)[half]
            for clue in alike:
                clue.strength = max(clue.strength - common, clue.strength / 4)
    return clues


def shift(service: str, metric: str, points: Points, onset: float) -> Clue | None:
    split = bisect_left(points, (onset,))
    if split < LEAST_BEFORE or split == len(points):
        return None
    values = [value for _, value in points]
    before, after = sorted(values[:split]), sorted(values[split:])
    usual = before[split // 2]
    # The level that a third of the later points reach, and two at least, so that one stray point is no shift.
    reached = min(max(2, len(after) // 3), len(after))
    rise, fall = max(after[-reached] - usual, 0), max(usual - after[reached - 1], 0)
    now = usual + rise if rise >= fall else usual - fall
    if not TINY < abs(now - usual) < HUGE or max(after[-1], before[-1], -after[0], -before[0]) > HUGE:
        return None
    kind, ceiling = kind_of(metric), _ceiling(metric, usual)
    noise = sorted([abs(value - usual) for value in before])[int(NOISE_QUANTILE * (split - 1) + 0.5)]
    was, is_now = (ceiling - usual, ceiling - now) if ceiling else (usual, now)
    floor = ceiling / 1000 or max(abs(was), abs(is_now)) / 2**MOST_DOUBLINGS
    size = abs(log2((abs(is_now) + floor) / (abs(was) + floor))) if was * is_now >= 0 else 1
    noises = abs(now - usual) / noise if noise else FLAT
    if noises < LEAST_NOISES or size < LEAST_DOUBLINGS:
        return None
    if is_now < was and kind != Kind.OTHER:
        # Less work, less delay and fewer errors all follow from less traffic. Less room does not.
        kind = kind if _has(_spelt(metric), f"{_GOOD} free idle") and not ceiling else Kind.TRAFFIC
    seen_before = sum((value - now) * (now - usual) >= 0 for value in before) / split
    strength = min(log2(noises / 2), 1 + 2 * size) * (1 - seen_before)
    verb = "rose" if now > usual else "fell"
    text = f"{words.code(metric, 160)} {verb} from {words.number(usual)} to {words.number(now)}"
    return Clue(service, kind, strength, text, metric, is_now - was, points=points)


@lru_cache(maxsize=4096)
def kind_of(metric: str) -> Kind:
    name = _spelt(metric)
    kind = next((kind for kind, stems in _VOCABULARY if _has(name, stems)), Kind.OTHER)
    if kind == Kind.SLOW and _has(name, _OUTBOUND):
        return Kind.WAITING
    return Kind.HOST if name.startswith(_SHARED, 1) else kind


def _ceiling(metric: str, usual: float) -> float:
    """A share that should be whole is judged by what it lacks: from 100% to 97% is no small shift."""
    if kind_of(metric) != Kind.ERRORS or not _has(_spelt(metric), _GOOD):
        return 0
    return next((whole for whole in (1, 100) if 0.9 * whole <= usual <= whole), 0)


def _spelt(metric: str) -> str:
    return f"_{''.join(letter if letter.isalnum() else '_' for letter in metric.partition('{')[0][:200].lower())}_"


def _has(name: str, stems: str) -> bool:
    return any(stem in name for stem in stems.split())
