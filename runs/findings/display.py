"""An answer whose citations open their evidence."""

from dataclasses import dataclass
from typing import Any

import re2
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from policies.base import markdown
from runs.findings.citations import LABELS, places_of

_CITED = re2.compile(LABELS)


@dataclass(frozen=True)
class Shown:
    html: SafeString
    evidence: list[dict[str, Any]]


def shown(text: str, evidence: list[dict[str, Any]], anchor: str) -> Shown:
    """`anchor` keeps the ids of several answers on one page apart."""
    known = {item["label"] for item in evidence}

    def link(label: str) -> str:
        if label in known:
            return format_html('<a class="cite" href="#{}-{}">{}</a>', anchor, label, label)
        return format_html('<span class="cite unknown" title="There is no such evidence">{}</span>', label)

    html = _CITED.sub(
        lambda match: "".join(map(link, re2.findall(r"E\d+", match[1]))), str.__str__(markdown.render(text))
    )
    return Shown(
        mark_safe(html), [item | {"id": f"{anchor}-{item['label']}", "html": _marked(item)} for item in evidence]
    )


def _marked(item: dict[str, Any]) -> SafeString:
    text, pieces, done = item["text"], [], 0
    for start, end in places_of(item["quotes"], text):
        if start >= done:
            pieces += [escape(text[done:start]), format_html("<mark>{}</mark>", text[start:end])]
            done = end
    return mark_safe("".join(pieces) + escape(text[done:]))
