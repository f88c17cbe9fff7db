"""Turns clues into suspects. A cause counts where it is seen, and a symptom is passed down the call graph."""

from collections import defaultdict

from incidents.brief import words
from incidents.brief.telemetry import Calls, Change, Clue, Kind, Survey, Suspect

WEIGHTS = {
    Kind.REQUESTS: 2.0,
    Kind.RESOURCE: 1.5,
    Kind.ERRORS: 1.0,
    Kind.SLOW: 1.0,
    Kind.OTHER: 0.7,
    Kind.GRAPH: 0.7,
    Kind.SILENCE: 0.5,
    # These move for many reasons. They break ties, and make no suspect.
    Kind.WAITING: 0.1,
    Kind.TRAFFIC: 0.1,
    Kind.HOST: 0.1,
}
PASSED_ON = 0.7  # of a symptom that a callee accounts for
ELSEWHERE = 0.5  # for a service that the one which alerted does not depend on
CHANGED = 1.5  # for a service in trouble that was changed just before
JUST_BEFORE = 30 * 60
MOST_SUSPECTS = 10


def rank(survey: Survey, calls: Calls, alerting: str) -> list[Suspect]:
    """The likeliest first."""
    ranking = _Ranking(survey, calls)
    ranking.follow_waits()
    ranking.pass_down(Kind.ERRORS, "errors")
    ranking.pass_down(Kind.SLOW, "slowness")
    relied_on = ranking.below(alerting) if any(caller == alerting for caller, _ in calls) else None
    suspects = []
    for service, scores in ranking.scores.items():
        if max(WEIGHTS[kind] for kind in scores) < WEIGHTS[Kind.SILENCE]:
            continue
        score = sum(WEIGHTS[kind] * strength for kind, strength in scores.items())
        score *= ELSEWHERE if relied_on and service not in relied_on else 1
        clues = _worth_telling(list(ranking.clues[service].values()), ranking.notes[service][:1])
        if change := next((one for one in survey.changes if one.service == service and _leads(one, survey)), None):
            score *= CHANGED
            clues.insert(1, Clue(service, Kind.CHANGE, 0, told(change, survey.onset)))
        suspects.append(Suspect(service, score, clues))
    return sorted(suspects, key=lambda suspect: (-suspect.score, suspect.service))[:MOST_SUSPECTS]


def _worth_telling(groups: list[list[Clue]], notes: list[Clue]) -> list[Clue]:
    """One metric of each kind, as five percentiles of one latency say no more than one, and a log line early on."""
    strong = [own for own in groups if WEIGHTS[own[0].kind] >= WEIGHTS[Kind.SILENCE]]
    quoted = [clue for own in strong for clue in own if clue.line]
    others = [clue for own in strong for clue in [clue for clue in own if not clue.line][:1]]
    first = strong[0][0]
    best = [first, *(others if first.line else quoted)[:1], *notes]
    rest = [*others, *quoted, *(own[0] for own in groups if own not in strong)]
    return best + [clue for clue in rest if clue not in best]


def told(change: Change, onset: float) -> str:
    lead = onset - change.time
    when = f"{words.duration(abs(lead))} {'before' if lead > 0 else 'after'}" if abs(lead) >= 1 else "at"
    ref = f" ({words.code(change.ref, 80)})" if change.ref else ""
    return f"Changed at {words.clock(change.time)} UTC, {when} the onset: {words.code(change.title, 200)}{ref}"


def _leads(change: Change, survey: Survey) -> bool:
    """A deploy is often reported when it is done, a little after its first effects."""
    return survey.onset - JUST_BEFORE <= change.time <= survey.onset + 120


class _Ranking:
    def __init__(self, survey: Survey, calls: Calls) -> None:
        self.measured = survey.measured
        self.callees: dict[str, list[str]] = defaultdict(list)
        self.callers: dict[str, list[str]] = defaultdict(list)
        known = set(calls) if survey.clues else set()
        for caller, callee in sorted(known | {call for call in survey.blames if call[::-1] not in known}):
            if caller != callee:
                self.callees[caller].append(callee)
                self.callers[callee].append(caller)
        self.clues: dict[str, dict[Kind, list[Clue]]] = defaultdict(dict)
        self.scores: dict[str, dict[Kind, float]] = defaultdict(dict)
        self.notes: dict[str, list[Clue]] = defaultdict(list)
        for clue in survey.clues:
            self.clues[clue.service].setdefault(clue.kind, []).append(clue)
            self.scores[clue.service].setdefault(clue.kind, clue.strength)

    def below(self, service: str) -> set[str]:
        found, todo = {service}, [service]
        while todo:
            todo += (new := [callee for callee in self.callees[todo.pop()] if callee not in found])
            found.update(new)
        return found

    def having(self, kind: Kind) -> dict[str, float]:
        return {service: scores[kind] for service, scores in self.scores.items() if kind in scores}

    def follow_waits(self) -> None:
        """A delay on the network shows only in the callers. The callee that just those have in common is suspect."""
        waits = self.having(Kind.WAITING)
        for callee, all_callers in self.callers.items():
            callers = [caller for caller in all_callers if caller in self.measured]
            if callee in self.measured and (waiting := [caller for caller in callers if caller in waits]):
                strength = sum(waits[caller] for caller in waiting) * len(waiting) / len(callers)
                strength /= 2 if callee in waits else 1  # it may only be waiting in its turn
                evidence = self.clues[waiting[0]][Kind.WAITING][0]
                who = f"{len(waiting)} of its {len(callers)} callers" if len(callers) > 1 else "its only caller"
                text = f"Outgoing calls are slower at {who}: at {words.name(waiting[0])}, {evidence.words}"
                clue = Clue(callee, Kind.GRAPH, strength, text, evidence.metric, points=evidence.points)
                self.clues[callee][Kind.GRAPH], self.scores[callee][Kind.GRAPH] = [clue], strength

    def pass_down(self, kind: Kind, noun: str) -> None:
        """From the top of the graph, so that the deepest service in trouble gathers the most."""
        left = self.having(kind)
        for caller in sorted(left, key=lambda service: -len(self.below(service))):
            del left[caller]
            callees = [callee for callee in self.callees[caller] if callee in left]
            shares = {callee: _share(self.clues[callee][kind], self.clues[caller][kind]) for callee in callees}
            if (most := max(shares.values(), default=0)) <= 0:
                continue
            passed = self.scores[caller][kind] * PASSED_ON * most
            self.scores[caller][kind] -= passed
            for callee, share in shares.items():
                self.scores[callee][kind] += passed * share / sum(shares.values())
                if share == most >= 0.5:
                    self._note(callee, f"It can account for the {noun} of {words.name(caller)}, which calls it")
                    self._note(caller, f"Its {noun} may come from {words.name(callee)}, which it calls")

    def _note(self, service: str, text: str) -> None:
        self.notes[service].insert(0, Clue(service, Kind.GRAPH, 0, text))


def _share(callee: list[Clue], caller: list[Clue]) -> float:
    """How much of a caller's symptom a callee can account for. 20 ms more does not explain a second."""
    rises = {clue.metric: clue.rise for clue in caller if clue.metric}
    if shares := [abs(clue.rise / rises[clue.metric]) for clue in callee if rises.get(clue.metric)]:
        return min(max(shares), 1)

    return min(callee[0].strength / caller[0].strength, 1) * (0.5 if rises else 1)
