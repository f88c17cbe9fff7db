"""Follows requests from line to line by their trace ids, to see where they now break off or wait."""

from collections import Counter, defaultdict
from itertools import pairwise, zip_longest
from math import log2
from statistics import median, median_low

from incidents.brief import words
from incidents.brief.logs import Pattern
from incidents.brief.telemetry import Clue, Kind, Line

HABIT = 0.9  # the share of requests that must have gone one way, for that way to be expected
LEAST_REQUESTS = 3
LEAST_DELAY = 0.1
SLOWER = 4
MOST_DELAYED = 10
CUT_OFF = 5  # seconds before the logs end, in which a request may simply be unfinished

_KEYS = ("traceid", "trace_id", "trace-id", "trace.id", "request_id", "requestid", "request-id", "correlation_id")
_PUNCTUATION = bytes.maketrans(b"\"'=:,;[](){}", b" " * 12)

Request = list[tuple[float, Pattern]]


def requests_in(lines: list[Line], patterns: list[Pattern]) -> list[Request]:
    sample = "\n".join([line[2][:1000] for line in lines[:: len(lines) // 200 + 1]]).lower()
    if not sample.count(key := max(_KEYS, key=sample.count)):
        return []
    requests: dict[bytes, Request] = defaultdict(list)
    marker = key.encode()
    for (time, _, message, _), pattern in zip(lines, patterns, strict=True):
        text = message.encode(errors="replace")
        if (at := text.lower().find(marker)) >= 0:
            at += len(marker)
            value = text[at : at + 72].translate(_PUNCTUATION).split(None, 1)
            if value and not value[0].isalpha() and value[0].strip(b"0-"):
                requests[value[0]].append((time, pattern))
    return list(requests.values())


def broken(requests: list[Request], onset: float, last: float) -> list[Clue]:
    """Blames the service whose line is the first to be missing from requests that always had it."""
    following: dict[Pattern, Counter[Pattern | None]] = defaultdict(Counter)
    for request in requests:
        if request[-1][0] < onset - CUT_OFF:
            path = [pattern for _, pattern in request]
            for one, then in dict.fromkeys(zip_longest(path, path[1:])):
                following[one][then] += 1
    habits = {}
    for one, counts in following.items():
        usual, times = counts.most_common(1)[0]
        if usual and not usual.is_bad and times >= max(LEAST_REQUESTS, HABIT * counts.total()):
            habits[one] = usual
    kept: Counter[Pattern] = Counter()
    missed: Counter[Pattern] = Counter()
    for request in requests:
        if request[0][0] >= onset and request[-1][0] < last - CUT_OFF:
            seen = {pattern for _, pattern in request}
            for one in dict.fromkeys(pattern for _, pattern in request):
                if due := habits.get(one):
                    if due not in seen:
                        missed[due] += 1
                        break
                    kept[due] += 1
    clues = []
    for due, times in missed.items():
        if times >= LEAST_REQUESTS and (share := times / (times + kept[due])) > 2 * (1 - HABIT):
            text = f"{times:,} of {times + kept[due]:,} requests no longer reach its line {words.code(due.example)}"
            clues.append(Clue(due.service, Kind.REQUESTS, log2(1 + times) * share**0.5, text, line=due.example))
    return clues


def _calls_in(requests: list[Request]) -> set[tuple[str, str]]:
    """A service is taken to be called by the one that wrote the line before its first."""
    calls: Counter[tuple[str, str]] = Counter()
    for request in requests:
        seen = {request[0][1].service}
        for (_, one), (_, then) in pairwise(request):
            if then.service not in seen:
                seen.add(then.service)
                calls[one.service, then.service] += 1
    return {call for call, times in calls.items() if times > calls[call[::-1]]}


def delayed(requests: list[Request], onset: float) -> list[Clue]:
    """Blames the service that the slowed hops have in common, and of two that share them all, the callee."""
    slow = _slow_hops(requests, onset)
    calls = _calls_in(requests) if slow else set()
    clues: list[Clue] = []
    while slow and len(clues) < MOST_DELAYED:
        blame: dict[str, float] = defaultdict(float)
        for hop, (strength, _, _) in slow.items():
            for service, other in (hop, hop[::-1]):
                blame[service] += strength * (1.1 if (other, service) in calls else 1)
        service = max(blame, key=blame.__getitem__)
        own = {hop: slow.pop(hop) for hop in list(slow) if service in hop}
        source, target = worst = max(own, key=own.__getitem__)
        _, was, now = own[worst]
        text = (
            f"Requests wait on their way to or from it: {words.duration(now)} from {words.name(source)} "
            f"to {words.name(target)}, where {words.duration(was)} is usual"
        )
        clues.append(Clue(service, Kind.REQUESTS, blame[service], text))
    return clues


def _slow_hops(requests: list[Request], onset: float) -> dict[tuple[str, str], tuple[float, float, float]]:
    """For each hop between two services that has slowed: how surely, and its seconds before and after."""
    gaps: dict[tuple[str, str], tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    for request in requests:
        for (start, one), (end, then) in pairwise(request):
            if one.service != then.service and (start >= onset or end < onset):
                gaps[one.service, then.service][start >= onset].append(end - start)
    if not (everywhere := [gap for before, _ in gaps.values() for gap in before]):
        return {}
    typical, slow = median(everywhere), {}
    for hop, (before, after) in gaps.items():
        was, now = median(before) if before else typical, median_low(after) if after else 0
        if now > (least := max(SLOWER * was, LEAST_DELAY)):
            slow[hop] = (log2(now / least) * min(len(after) / LEAST_REQUESTS, 1), was, now)
    return slow
