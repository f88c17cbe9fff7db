"""The brief's suspects and charts, under an incident's lead finding."""

from itertools import dropwhile
from typing import Any

from policies.base.panels import panel
from runs.briefs.charts import drawn
from runs.findings.models import Finding


def opening_of(finding: Finding) -> str:
    """What stands above the suspects: a model's whole answer, or a brief's first line, since the panel has the rest."""
    is_drawn = not finding.by_model and (finding.brief.get("data") or {}).get("suspects")
    return finding.text.partition("\n")[0] if is_drawn else finding.text


def _after_the_suspects(brief: str) -> str:
    lines = dropwhile(lambda line: not line or line[0] in " 123456789", brief.split("\n")[1:])
    return "\n".join(lines)


@panel("finding", 20, "runs/brief.html")
def suspects(request: Any, finding: Finding) -> dict[str, Any] | None:
    data = finding.brief.get("data") or {}
    if not data.get("suspects"):
        return None
    top, shown = data["suspects"][0]["score"] or 1, []
    for suspect in data["suspects"]:
        reasons = [
            {"text": reason["text"], "chart": drawn(reason["chart"], data["onset"]) if "chart" in reason else None}
            for reason in suspect["reasons"]
        ]
        shown.append(suspect | {"share": round(100 * suspect["score"] / top), "reasons": reasons})
    return {"suspects": shown, "rest": "" if finding.by_model else _after_the_suspects(finding.text)}
