"""Old and new, side by side, for the page and the API alike."""

from dataclasses import dataclass
from typing import Any

from incidents.models import Incident
from runs.backtests.models import Backtest, Grade, Replay
from runs.findings.citations import citations_in, confidence_of
from runs.models import Run


@dataclass(frozen=True)
class Side:
    run: int | None
    status: str
    reason: str
    answer: str
    confidence: str
    citations: int
    turns: int
    tokens: int
    evidence: list[dict[str, Any]]


@dataclass(frozen=True)
class Pair:
    incident: Incident | None
    grade: Grade | None
    old: Side
    new: Side
    not_recorded: int


def pairs_of(backtest: Backtest) -> list[Pair]:
    replays = backtest.replays.select_related("original__incident", "original__finding__grade")
    return [_pair(replay) for replay in replays.defer("original__definition", "original__placeholders")]


def _pair(replay: Replay) -> Pair:
    original = replay.original
    finding = getattr(original, "finding", None)
    old = _side(original, original.pk, finding.evidence if finding else [])
    new = _side(replay, replay.run_id, replay.evidence)
    return Pair(original.incident, getattr(finding, "grade", None), old, new, replay.not_recorded)


def _side(of: Run | Replay, run: int | None, evidence: list[dict[str, Any]]) -> Side:
    confidence, citations = confidence_of(of.answer), len(citations_in(of.answer))
    return Side(run, of.status, of.reason, of.answer, confidence, citations, of.turns, of.tokens, evidence)
