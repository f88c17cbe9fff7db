"""Removes cards and credentials from our own log. Django loads this at start-up, so it does without Presidio."""

import logging
from functools import cache

from policies.privacy.recognisers import cards, settings, tokens
from policies.privacy.scanning import Scanner, Span, follow, merged
from policies.privacy.views import views_of

RULES = {"SECRET": tokens.RULES + settings.RULES, "CREDIT_CARD": cards.RULES}


@cache
def _scanner() -> Scanner:
    return Scanner(RULES)


def scrub(text: str) -> str:
    """Without cards and credentials, for text that no run's masker sees."""
    leads = _scanner().leads(views_of(text))
    pieces, done = [], 0
    spans = merged(Span(*span, kind) for kind in leads for span in follow(leads[kind]))
    for start, end, kind in spans:
        pieces.append(f"{text[done:start]}<{kind}>")
        done = end
    return "".join(pieces) + text[done:]


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        try:
            return scrub(super().format(record))
        except Exception as error:  # logging would print the message and its arguments as they are
            return f"A message from {record.pathname}:{record.lineno} was left out ({type(error).__name__})."
