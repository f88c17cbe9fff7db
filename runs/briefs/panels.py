"""The brief's suspects and charts, under an incident's lead finding."""

from typing import Any

from policies.base.panels import panel
from runs.briefs.charts import drawn
from runs.findings.models import Finding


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
        charts = [reason["chart"] for reason in reasons if reason["chart"]]
        shown.append(suspect | {"share": round(100 * suspect["score"] / top), "reasons": reasons, "charts": charts})
    charted = any(suspect["charts"] for suspect in shown)
    return {"suspects": shown, "with_reasons": finding.by_model} if finding.by_model or charted else None
