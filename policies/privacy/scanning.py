"""Rules, and one pass over a text that says which of them are worth running. Nothing here needs Presidio."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import re2

from policies.privacy.views import View

KINDS = ("SECRET", "CREDIT_CARD", "EMAIL", "PHONE", "ADDRESS", "USERNAME", "PERSON")  # the gravest first
ALWAYS_REMOVED = frozenset(KINDS[:2])

Spans = Iterable[tuple[int, int]]
Check = Callable[[bytes, Any], Spans]


class Span(NamedTuple):
    start: int
    end: int
    type: str


def _options(memory: int) -> Any:
    options = re2.Options()
    options.encoding, options.max_mem, options.log_errors = re2.Options.Encoding.LATIN1, memory, False
    return options


def compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode(), _options(8 << 20))


def words(text: str) -> frozenset[bytes]:
    return frozenset(text.encode().split())


def any_of(text: str) -> str:
    return f"(?:{'|'.join(text.split())})"


def before(data: bytes, at: int, length: int) -> bytes:
    return data[max(0, at - length) : at]


def value_of(match: Any) -> tuple[int, int]:
    """The span of the last group that took part, or else of the whole match."""
    return match.span(match.lastindex or 0)


class Rule:
    """`check` turns a match into spans, or none. `trigger` is a simpler pattern that every text with a match holds."""

    def __init__(self, pattern: str, check: Check | None = None, trigger: str = "") -> None:
        self.pattern, self.check, self.trigger = pattern, check, trigger or pattern

    @cached_property
    def _compiled(self) -> Any:
        return compiled(self.pattern)

    def spans(self, data: bytes) -> Iterator[tuple[int, int]]:
        done = 0
        for match in self._compiled.finditer(data):
            if match.end() > done:  # a check may reach past its match, and must not cover that ground again
                for span in self.check(data, match) if self.check else [value_of(match)]:
                    done = span[1]
                    yield span


Leads = dict[str, list[tuple[View, Rule]]]


class Scanner:
    def __init__(self, rules: dict[str, list[Rule]]) -> None:
        self._rules = [(kind, rule) for kind, some in rules.items() for rule in some]
        self._triggers = re2.Set.SearchSet(_options(16 << 20))
        for trigger in [*(rule.trigger for _, rule in self._rules), "$"]:
            self._triggers.Add(trigger.encode())
        self._triggers.Compile()

    def leads(self, views: list[View]) -> Leads:
        leads: Leads = {}
        for view in views:
            # RE2 reports a failed scan as one that found nothing. The last trigger always matches, to tell them apart.
            if not (found := self._triggers.Match(view.data)):
                raise RuntimeError("The text could not be scanned.")
            for index in sorted(found)[:-1]:
                kind, rule = self._rules[index]
                leads.setdefault(kind, []).append((view, rule))
        return leads


def follow(leads: list[tuple[View, Rule]]) -> set[tuple[int, int]]:
    found = {(*span, view) for view, rule in leads for span in view.places(list(rule.spans(view.data)))}
    # As it stands, `\nann@example.com` seems to begin with “n”. The view without escapes knows better.
    starts = {end: start for start, end, view in found if view.is_unescaped}
    return {(start, end) for start, end, view in found if view.is_unescaped or not 0 < starts.get(end, 0) - start <= 2}


def merged(spans: Iterable[Span]) -> list[Span]:
    """In reading order. Spans that overlap become one, of the gravest kind."""
    result: list[Span] = []
    for span in sorted(spans):
        if result and span.start < result[-1].end:
            last = result.pop()
            span = Span(last.start, max(last.end, span.end), min(last.type, span.type, key=KINDS.index))
        result.append(span)
    return result
