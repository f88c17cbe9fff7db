"""What people call the columns, states and grades of a register."""

from typing import Any

from incidents.register.models import Control, Evidence, PolicyDocument, RegulationText, Risk

# For each field, its headings: the likeliest first.
_EVERY_KIND = {
    "ref": "ref, reference, id, code, identifier, key, number, no, nr",
    "title": "title, name",
    "text": "text, description, content, details, summary, notes",
    "status": "status, state",
    "category": "category, domain, family, theme, area, type",
    "owner": "owner, responsible, assignee",
    "review_due": "review due, next review, next review date, review date, review by, due date, due",
}
_HEADINGS: dict[Any, dict[str, str]] = {
    Control: {
        "ref": "clause, article",
        "title": "control, measure, requirement",
        "framework": "framework, standard",
        "status": "implementation status, implementation, implemented",
    },
    Risk: {
        "title": "risk",
        "likelihood": "likelihood, probability",
        "impact": "impact, consequence, severity",
        "loss": "loss, possible loss, expected loss, potential loss, exposure, cost",
        "treatment": "treatment, mitigation, treatment plan",
    },
    Evidence: {
        "title": "evidence",
        "review_due": "valid until, expires, expiry date",
        "collected_on": "collected on, collected, date collected, collection date, date",
        "location": "location, link, url",
        "controls": "controls, control, control id, control ids, control ref, linked controls",
    },
    PolicyDocument: {"title": "policy, document", "version": "version, revision"},
    RegulationText: {
        "ref": "article, section, clause, paragraph",
        "title": "heading",
        "regulation": "regulation, law, act, directive, source",
    },
}
_NOUNS = {Control: "control", Risk: "risk", Evidence: "evidence", PolicyDocument: "policy", RegulationText: "article"}
_STATES: dict[Any, dict[str, str]] = {
    Control: {
        "implemented": "yes, y, true, done, complete, completed, fully implemented, in place",
        "partial": "partially implemented, partially, partly, in progress",
        "not_implemented": "no, n, false, not started, missing, to do, open",
        "not_applicable": "n a, excluded",
        "not_assessed": "unknown, tbd",
    },
    Risk: {"open": "new, identified", "mitigating": "in progress, in treatment", "mitigated": "treated"},
    Evidence: {"valid": "approved, current, accepted", "draft": "pending, in review", "expired": "outdated"},
    PolicyDocument: {"approved": "published, active", "draft": "in review", "retired": "archived, withdrawn"},
    RegulationText: {"in_force": "active, current"},
}
_GRADES = (
    "very low, rare, very unlikely, negligible, insignificant",
    "low, unlikely, minor",
    "medium, possible, moderate",
    "high, likely, major",
    "very high, almost certain, very likely, critical, severe, catastrophic",
)


def plain(text: str) -> str:
    """Without case, spaces or punctuation."""
    return "".join(filter(str.isalnum, text.casefold()))


def _each(names: str) -> list[str]:
    return [plain(name) for name in names.split(",") if name]


GRADES = {name: grade for grade, names in enumerate(_GRADES, 1) for name in _each(names)}


def headings_of(model: Any) -> dict[str, list[str]]:
    own = _HEADINGS[model]
    headings = {}
    for field in _EVERY_KIND | own:
        names = _each(f"{_EVERY_KIND.get(field, '')},{own.get(field, '')}")
        headings[field] = [spelt for name in names for spelt in (name, _NOUNS[model] + name)]
    return headings


def states_of(model: Any) -> dict[str, str]:
    known = {plain(name): value for value, label in model.Status.choices for name in (value, label)}
    return known | {name: value for value, names in _STATES[model].items() for name in _each(names)}
