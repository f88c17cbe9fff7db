"""Time series, and how they are told to a model: in a line each, with the change marked."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import accumulate, pairwise
from statistics import fmean, median
from typing import Any

MOST_SERIES = 20


@dataclass(frozen=True)
class Series:
    labels: dict[str, str]
    points: list[tuple[float, float]]  # epoch seconds and finite values, oldest first


def from_matrix(result: list[dict[str, Any]]) -> list[Series]:
    """From the `matrix` of Prometheus, which Loki also answers with."""
    return [Series(dict(one["metric"]), finite(one.get("values", ()))) for one in result]


def finite(pairs: Any) -> list[tuple[float, float]]:
    return [(float(at), number) for at, value in pairs if math.isfinite(number := float(value))]


def summary(found: list[Series], start: datetime, end: datetime, step: float, slack: float = 0) -> str:
    """A series is new, or has stopped, if it lacks points for over two steps and `slack` seconds at that end."""
    edges = start.timestamp() + 2 * step + slack, end.timestamp() - 2 * step - slack
    shared = dict(set.intersection(*(set(one.labels.items()) for one in found))) if len(found) > 1 else {}
    told = [(*_told(one.points, *edges), one) for one in found]
    told.sort(key=lambda row: (-row[0], -abs(row[2].points[-1][1]) if row[2].points else 0))
    head = f"{len(found)} series, {clock(start.timestamp())} to {clock(end.timestamp())} UTC, every {step:g}s."
    lines = [f"{head} All are {named(shared)}" if shared else head]
    for _, words, one in told[:MOST_SERIES]:
        lines.append(f"{named({k: v for k, v in one.labels.items() if k not in shared})}: {words}")
    if rest := told[MOST_SERIES:]:
        changed = sum(score > 0 for score, *_ in rest)
        lines.append(f"({len(rest)} more are left out, of which {changed} changed. Aggregate or filter to see them.)")
    return "\n".join(lines)


def named(labels: dict[str, str]) -> str:
    pairs = ",".join(f'{name}="{value}"' for name, value in sorted(labels.items()) if name != "__name__")
    return f"{labels.get('__name__', '')}{{{pairs}}}"


def clock(at: float) -> str:
    return f"{datetime.fromtimestamp(at, UTC):%m-%d %H:%M:%S}"


def _told(points: list[tuple[float, float]], start: float, end: float) -> tuple[float, str]:
    """How much it changed, from 0, and the words for it."""
    if not points:
        return 0, "no numeric value (NaN, as from 0/0)"
    values = [value for _, value in points]
    score, words = _course(points, values)
    if min(values) != max(values):
        words += f"; min {_number(min(values))}, max {_number(max(values))}, last {_number(values[-1])}"
    if points[0][0] > start:
        score, words = score + 0.1, f"{words}; first seen {clock(points[0][0])}"
    if points[-1][0] < end:
        score, words = score + 0.5, f"{words}; STOPPED after {clock(points[-1][0])}"
    return score, words


def _course(points: list[tuple[float, float]], values: list[float]) -> tuple[float, str]:
    if min(values) == max(values):
        return 0, f"constant at {_number(values[0])}"
    scale = max(map(abs, values))
    moves = [(later - earlier) / scale for earlier, later in pairwise(values)]
    whole = (values[-1] - values[0]) / scale
    if abs(whole) > 0.6 * sum(map(abs, moves)) and max(map(abs, moves)) < abs(whole) / 4:
        way = "RISING" if whole > 0 else "FALLING"
        return abs(whole), f"{way} from {_number(values[0])} to {_number(values[-1])}"
    split = _best_split([value / scale for value in values])
    before, after = median(values[:split]), median(values[split:])
    noise = fmean(abs(value - (before if at < split else after)) / scale for at, value in enumerate(values))
    shift = abs(after - before) / scale
    if shift > max(5 * noise, 0.02):
        times = f" (x{after / before:.3g})" if before and after / before > 0 else ""
        return shift, f"CHANGED at {clock(points[split][0])} from {_number(before)} to {_number(after)}{times}"
    usual = median(values)
    at, peak = max(points, key=lambda point: abs(point[1] - usual))
    if abs(peak - usual) > max(10 * median(abs(value - usual) for value in values), 0.25 * scale):
        word = "SPIKE" if peak > usual else "DIP"
        return abs(peak - usual) / scale / 2, f"{word} to {_number(peak)} at {clock(at)}, otherwise {_number(usual)}"
    thirds = (values[: len(values) // 3 or 1], values[-(len(values) // 3 or 1) :])
    return 0, "no clear change, about {} at first and {} at the end".format(*(_number(median(one)) for one in thirds))


def _best_split(values: list[float]) -> int:
    """Where two levels fit the values best."""
    count, sums = len(values), list(accumulate(values))
    return max(range(1, count), key=lambda at: sums[at - 1] ** 2 / at + (sums[-1] - sums[at - 1]) ** 2 / (count - at))


def _number(value: float) -> str:
    return f"{value:.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"
