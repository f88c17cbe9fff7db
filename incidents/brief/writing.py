"""Writes a brief out: as Markdown that fits its budget, and as data for the page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from incidents.brief import words
from incidents.brief.ranking import told
from incidents.brief.telemetry import Clue, Kind, Precedent, Survey, Suspect

MOST_TOKENS = 1400
REASONS = (6, 3, 3, 2, 2)  # for the first suspect, the second, and so on
CHARTS = (3, 2, 1, 0, 0)
NOTHING = "**Nothing stands out** in the logs and metrics around this incident."


@dataclass(frozen=True)
class Brief:
    text: str  # Markdown, for the model and for the note
    data: dict[str, Any]  # JSON, for the incident's page


def write(survey: Survey, suspects: list[Suspect], precedents: Sequence[Precedent] = ()) -> Brief:
    named = [(suspect, suspect.clues[:most]) for suspect, most in zip(suspects, REASONS, strict=False)]
    rows = list(_rows(survey, named, precedents))
    room, kept = MOST_TOKENS, set()
    for at in sorted(range(len(rows)), key=lambda at: rows[at][0]):
        if (cost := _tokens(rows[at][2])) <= room:
            room -= cost
            kept.add(at)
    lines, heading = [], ""
    for at, (_, section, line) in enumerate(rows):
        if at in kept:
            lines += [section, line] if section != heading else [line]
            heading = section
    return Brief("\n".join(lines).strip(), _data(survey, named))


def _rows(
    survey: Survey, named: list[tuple[Suspect, list[Clue]]], precedents: Sequence[Precedent]
) -> Iterator[tuple[int, str, str]]:
    """Each line with its heading, and with its turn: where room is short, the later turns are left out."""
    yield 0, "", _opening(survey, [suspect for suspect, _ in named])
    for place, (suspect, clues) in enumerate(named):
        heading = ("" if place else "\n") + f"{place + 1}. **{words.name(suspect.service)}**"
        for at, clue in enumerate(clues):
            yield 1 + place + at, heading, f"   - {clue.words}"
    services = {suspect.service for suspect, _ in named}
    others = {clue.service: clue for clue in survey.clues[::-1] if clue.service not in services}
    for at, clue in enumerate(sorted(others.values(), key=survey.clues.index)[:3]):
        yield 6 + at, "\n**Also changed**", f"- {words.name(clue.service)}: {clue.words}"
    cited = {(clue.service, clue.words) for _, clues in named for clue in clues if clue.kind == Kind.CHANGE}
    changes = [(change.service, told(change, survey.onset)) for change in survey.changes[:6]]
    for at, (service, text) in enumerate(change for change in changes if change not in cited):
        yield 2 + at, f"\n**{'Other recent' if cited else 'Recent'} changes**", f"- {words.name(service)}: {text}"
    for at, precedent in enumerate(precedents):
        yield 2 + 2 * at, "\n**Similar past incidents**", f"- {_precedent(precedent)}"
    for at, gap in enumerate(survey.gaps[:6]):
        yield at // 2, "\n**Not looked at**", f"- {gap}"
    if survey.lines or survey.series:
        read = f"{words.count(survey.lines, 'log line')} and {survey.series:,} series"
        yield 0, "", f"Compared {read}, before and after {words.moment(survey.onset)}."


def _opening(survey: Survey, suspects: list[Suspect]) -> str:
    if not suspects:
        if not survey.lines and not survey.series:
            return "**Nothing stands out:** there are no logs or metrics from around this incident."
        return "**No service stands out** as the cause." if survey.clues else NOTHING
    first = words.name(suspects[0].service)
    close = len(suspects) > 1 and suspects[1].score > 0.8 * suspects[0].score
    doubt = " The signs are weak." if suspects[0].score < 2 else " The next is close behind." if close else ""
    lead = survey.alerted - survey.onset
    early = f", {words.duration(lead)} before the alert" if lead >= 60 else ""
    return f"**The first suspect is {first}.**{doubt} The onset was at about {words.clock(survey.onset)} UTC{early}."


def _precedent(one: Precedent) -> str:
    day = f"{datetime.fromtimestamp(one.opened, UTC):%Y-%m-%d}"
    took = words.duration(max(one.resolved - one.opened, 0))
    text = f"#{one.number} {words.code(one.title, 120)}, {day}, resolved after {took}."
    said = [
        ("Carried out", one.done.removeprefix("Succeeded: ")),
        ("Last comment", one.comment),
        ("An agent's note", "" if one.comment else one.note),
    ]
    return " ".join([text, *(f"{label}: {words.code(what, 240)}" for label, what in said if what)])


def _tokens(line: str) -> int:
    """On the high side: ids and numbers take far more tokens than words do. A few are added for a heading."""
    text = line.encode(errors="replace")
    return 4 + (len(text) + 3 * (len(text) - len(text.translate(None, b"0123456789")))) // 3


def _data(survey: Survey, named: list[tuple[Suspect, list[Clue]]]) -> dict[str, Any]:
    suspects = []
    for (suspect, clues), most in zip(named, CHARTS, strict=False):
        charted = [clue for clue in clues if len(clue.points) > 2][:most]
        reasons = [{"text": clue.words} | ({"chart": _chart(clue)} if clue in charted else {}) for clue in clues]
        suspects.append({"service": suspect.service[:255], "score": round(suspect.score, 1), "reasons": reasons})
    return {"onset": round(survey.onset), "suspects": suspects} if suspects else {}


def _chart(clue: Clue) -> dict[str, Any]:
    return {
        "of": words.code(clue.metric or clue.line, 160),
        "bars": not clue.metric,
        "times": [round(time) for time, _ in clue.points],
        "values": [float(f"{value:.3g}") for _, value in clue.points],
    }
