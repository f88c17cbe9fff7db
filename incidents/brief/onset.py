"""Works out when the trouble began, which is usually some minutes before its alert."""

from bisect import bisect_left
from collections.abc import Iterable
from math import log, log2
from statistics import median

from incidents.brief import logs, metrics
from incidents.brief.ranking import WEIGHTS
from incidents.brief.telemetry import Kind, Points

EARLIEST = 30 * 60  # seconds before the alert
USUAL = 5 * 60
LEAST_BASELINE = 60
TOGETHER = 90  # signs that begin this close are of one onset

Vote = tuple[float, float]  # a start, and its weight


def onsets_of(series: dict[tuple[str, str], Points], patterns: Iterable[logs.Pattern], alerted: float) -> list[float]:
    """The times worth trying: the alert's own, if enough came after it, and the one that the signs agree on.

    Each sign of trouble that lasts until the alert votes for its own start, and the weighted median wins.
    """
    found = [_of_series(service, metric, points, alerted) for (service, metric), points in series.items()]
    patterns = list(patterns)
    first = min((pattern.times[0] for pattern in patterns), default=alerted)
    last = max((pattern.times[-1] for pattern in patterns), default=0)
    found += [_of_errors(pattern.times, first, max(last, alerted), alerted) for pattern in patterns if pattern.is_bad]
    last = max([last, *(points[-1][0] for points in series.values() if points)])
    at_alert = [alerted] if last > alerted + TOGETHER / 2 else []
    earlier = _agreed(sorted(vote for vote in found if vote), alerted)
    # An onset that leaves the logs next to nothing to be compared with would make every pattern new.
    calm = min((pattern.times[0] for pattern in patterns if not pattern.is_bad), default=alerted)
    if earlier - TOGETHER < calm < min(earlier + USUAL, alerted - LEAST_BASELINE / 2):
        return at_alert or [min(max(earlier, calm + LEAST_BASELINE), alerted)]
    return list(dict.fromkeys([*at_alert, earlier]))


def _agreed(votes: list[Vote], alerted: float) -> float:
    if not votes:
        return alerted - USUAL
    left = sum(weight for _, weight in votes) / 2
    middle = next(start for start, weight in votes if (left := left - weight) <= 0)
    return alerted if middle >= alerted else next(start for start, _ in votes if start >= middle - TOGETHER)


def _of_series(service: str, metric: str, points: Points, alerted: float) -> Vote | None:
    if WEIGHTS[metrics.kind_of(metric)] < WEIGHTS[Kind.OTHER] or len(points) <= metrics.LEAST_BEFORE:
        return None
    at = max(min(bisect_left(points, (alerted,)), len(points) - 2), 1)
    level = median([value for _, value in points[at : at + 3]])
    usual = median([value for _, value in points[: at // 2 + 1]])
    while at and points[at - 1][0] >= alerted - EARLIEST:
        if abs(points[at - 1][1] - level) >= abs(points[at - 1][1] - usual):
            break
        at -= 1
    clue = metrics.shift(service, metric, points, points[at][0])
    return (points[at][0], WEIGHTS[clue.kind] * clue.strength**2) if clue and clue.strength else None


def _of_errors(times: list[float], first: float, last: float, alerted: float) -> Vote | None:
    """Where two rates, one before and one after, are the likeliest."""
    if times[-1] < alerted - USUAL:
        return None
    fits = []
    recent = bisect_left(times, alerted - EARLIEST)
    for before in range(recent, len(times), (len(times) - recent) // 100 + 1):
        after, quiet, loud = len(times) - before, times[before] - first, max(last - times[before], 1)
        if quiet > LEAST_BASELINE / 2 and logs.surged(after, expected := before * loud / quiet):
            likelihood = after * log(after / loud) + (before * log(before / quiet) if before else 0)
            fits.append((likelihood, times[before], log2(1 + after / (1 + expected)) ** 2))
    return max(fits)[1:] if fits else None
