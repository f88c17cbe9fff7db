"""Template tags that every page can use."""

import json
from datetime import datetime
from typing import Any

import re2
from django import template
from django.templatetags.static import static
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html

from policies.base import markdown, panels

register = template.Library()
register.filter("markdown", markdown.render)
register.simple_tag(panels.panels, takes_context=True)


@register.simple_tag(takes_context=True)
def here(context: Any, route: str, *args: Any) -> str:
    """The address of a page in the current project."""
    return reverse(route, args=[context["project"].slug, *args])


@register.simple_tag
def icon(name: str) -> str:
    drawing = '<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><use href="{}#{}"/></svg>'
    return format_html(drawing, static("firstwatch/icons.svg"), name)


@register.filter
def gist(text: str) -> str:
    """The first line of some Markdown, as plain text."""
    line = text.strip().partition("\n")[0][:400]
    return re2.sub(r"\*\*|`|^#+ | ?\[E\d+(, ?E\d+)*\]", "", line)


@register.filter
def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    for unit, size in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= size:
            return f"{seconds // size:.0f} {unit}"
    return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"


@register.filter
def ago(moment: datetime | None) -> str:
    if moment is None:
        return "never"
    seconds = (timezone.now() - moment).total_seconds()
    words = (
        "just now" if abs(seconds) < 60 else f"{duration(seconds)} ago" if seconds > 0 else f"in {duration(-seconds)}"
    )
    exact = f"{timezone.localtime(moment):%Y-%m-%d %H:%M:%S %Z}"
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), exact, words)


@register.filter
def badge(label: str) -> str:
    return format_html('<span class="badge {}">{}</span>', label.lower().replace(" ", "-"), label)


@register.filter
def compact(number: int) -> str:
    for letter, size in (("B", 10**9), ("M", 10**6), ("k", 10**3)):
        if number >= size:
            return f"{number / size:.1f}".removesuffix(".0") + letter
    return str(number)


@register.filter
def as_json(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)
