"""Reduces a log line to its pattern: the same words, with whatever varies taken out."""

import re2

_VARYING = re2.compile(r"[\w.:-]*\d[\w.:-]*")
MAX_PATTERN = 200


def pattern_of(message: str) -> str:
    return _VARYING.sub("*", message[: 2 * MAX_PATTERN])[:MAX_PATTERN]
