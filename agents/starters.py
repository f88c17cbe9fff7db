"""Agents to begin from."""

from typing import Any

from agents.built_in import prompt_of

_STARTERS: dict[str, dict[str, Any]] = {
    "alarm-note": {
        "name": "Alarm note",
        "description": "A short note on each alarm: what fired, what changed, what to check first.",
        "max_turns": 6,
        "max_seconds": 120,
        "detection_items": 10,
    },
    "deploy-check": {"name": "Deploy check", "description": "Says whether a recent change caused the incident."},
    "post-mortem": {
        "name": "Post-mortem draft",
        "description": "Drafts a review of an incident that has been resolved.",
        "related_items": 5,
    },
    "daily-report": {
        "name": "Daily report",
        "description": "Sums up the last day for whoever takes over.",
        "lookups": ["incidents"],
    },
}
STARTERS = tuple(_STARTERS)


def starter(slug: str) -> dict[str, Any]:
    """Values for an `Agent`'s fields."""
    return {"slug": slug, "prompt": prompt_of(slug), **_STARTERS[slug]}
