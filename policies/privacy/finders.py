"""Finds personal data and credentials. Each finder yields (start, end) in the text."""

import re
from collections.abc import Callable, Iterator

import re2

Spans = Iterator[tuple[int, int]]

_EMAIL = re2.compile(r"[\w.+-]{1,64}(?:@|%40)[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,}")
_PHONE = re2.compile(r"(?:^|[\s(:=\"'])(\+\d[\d ().-]{7,18}\d|\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4})\b")
_CARD = re2.compile(r"\b[2-6]\d{3}(?:[ -]?\d){9,15}\b")
_SECRET = re2.compile(
    r"(-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(?:-----END [A-Z ]*PRIVATE KEY-----)?)"
    r"|\b((?:AKIA|ASIA)[A-Z0-9]{16}|gh[pousr]_\w{30,}|sk-[\w-]{20,}|xox[a-z]-[\w-]{10,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"
    r"|(?i:bearer|basic) ([\w.~+/=-]{16,})"
    r"|://[^\s:/@]*:([^\s/@]+)@"
    r"|(?i:password|passwd|secret|token|api[_-]?key)[\"']?\s?[=:]\s?[\"']?([^\s\"',;&<]{4,})"
)


def _spans(pattern: re.Pattern[str], text: str) -> Spans:
    return (match.span(match.lastindex or 0) for match in pattern.finditer(text))


def _luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


FINDERS: dict[str, Callable[[str], Spans]] = {
    "SECRET": lambda text: _spans(_SECRET, text),
    "CREDIT_CARD": lambda text: (span for span in _spans(_CARD, text) if _luhn(text[slice(*span)])),
    "EMAIL": lambda text: _spans(_EMAIL, text),
    "PHONE": lambda text: _spans(_PHONE, text),
}
