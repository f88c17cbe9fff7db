"""Goes through all the telemetry once. This is the long part of a brief, and what it returns is small."""

from collections import Counter
from heapq import nlargest
from operator import itemgetter
from statistics import median

from incidents.brief import logs, metrics, traces
from incidents.brief.onset import onsets_of
from incidents.brief.patterns import words_of
from incidents.brief.ranking import WEIGHTS
from incidents.brief.telemetry import Clue, Kind, Points, Survey, Telemetry

MOST_CLUES = 400
MOST_OF_A_KIND = 8
MOST_CHANGES = 50
CHART_POINTS = 48


def survey(telemetry: Telemetry, alerted: float, onset: float | None = None) -> Survey:
    """Looks for the onset, unless it is given."""
    lines = sorted(telemetry.lines, key=itemgetter(0))
    series, patterns = metrics.prepared(telemetry.series), logs.group(lines)
    requests = traces.requests_in(lines, patterns)

    def clues_at(start: float) -> list[Clue]:
        found = metrics.shifts(series, start) + logs.changed(lines, patterns, start)
        if requests:
            found += traces.broken(requests, start, lines[-1][0]) + traces.delayed(requests, start)
        return found

    onsets = onsets_of(series, dict.fromkeys(patterns), alerted) if onset is None else [onset]
    began, clues = max(((start, clues_at(start)) for start in onsets), key=lambda pair: _contrast(pair[1]))
    count = len(lines)
    for then, now in telemetry.samples:
        clues += logs.changed(then + now, logs.group(then + now), now[0][0], sampled=True)
        count += len(then) + len(now)
    clues = _strongest(clues)
    changes = sorted(telemetry.changes, key=lambda change: abs(change.time - began))[:MOST_CHANGES]
    measured = {service for service, _ in series}
    return Survey(alerted, began, clues, changes, measured, _blames(clues), count, len(series), telemetry.gaps)


def _contrast(clues: list[Clue]) -> float:
    """How sharply an onset divides before from after."""
    return sum(nlargest(3, [WEIGHTS[clue.kind] * clue.strength for clue in clues]))


def _strongest(clues: list[Clue]) -> list[Clue]:
    taken: Counter[tuple[str, Kind]] = Counter()
    kept: list[Clue] = []
    for clue in sorted(clues, key=lambda clue: (-WEIGHTS[clue.kind] * clue.strength, clue.service, clue.words)):
        taken[clue.service, clue.kind] += 1
        if clue.strength and taken[clue.service, clue.kind] <= MOST_OF_A_KIND and len(kept) < MOST_CLUES:
            clue.points = _thinned(clue.points)
            kept.append(clue)
    return kept


def _thinned(points: Points) -> Points:
    """Of each stretch, the point that is furthest from the usual, so that no peak is lost."""
    step = len(points) // (CHART_POINTS + 1) + 1
    usual = median([value for _, value in points]) if points else 0
    stretches = (points[at : at + step] for at in range(0, len(points), step))
    return [max(stretch, key=lambda point: abs(point[1] - usual)) for stretch in stretches]


def _blames(clues: list[Clue]) -> set[tuple[str, str]]:
    """An error such as "payments answered 503" shows a call, where no call graph does."""
    troubled = {clue.service.encode(errors="replace"): clue.service for clue in clues if clue.kind == Kind.ERRORS}
    return {
        (clue.service, troubled[word])
        for clue in clues
        if clue.kind == Kind.ERRORS and len(troubled) > 1
        for word in words_of(clue.line[:1000].replace(" /", " _"))  # a path is the service's own, whatever its name
        if word in troubled
    }
