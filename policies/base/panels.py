"""Parts of a page that another subject provides, from its `panels.py`."""

from collections.abc import Callable
from functools import cache
from typing import Any

from django.template import Context
from django.utils.safestring import SafeString, mark_safe

from policies.base.discovery import discover

Source = Callable[[Any, Any], dict[str, Any] | None]
_panels: list[tuple[str, int, str, Source]] = []


def panel(slot: str, position: int, template: str) -> Callable[[Source], Source]:
    """The function gets the request and the page's item, and returns the template's values, or None to show nothing."""

    def register(source: Source) -> Source:
        _panels.append((slot, position, template, source))
        return source

    return register


@cache
def _in(slot: str) -> list[tuple[str, int, str, Source]]:
    discover("panels")
    return sorted((found for found in _panels if found[0] == slot), key=lambda found: found[1])


def panels(context: Context, slot: str, item: Any = None) -> SafeString:
    parts = []
    for _, _, template, source in _in(slot):
        if (values := source(context["request"], item)) is not None:
            with context.push(values):
                parts.append(context.template.engine.get_template(template).render(context))  # type: ignore[union-attr]
    return mark_safe("".join(parts))
