"""Reduces a log line to its pattern: the same words, with whatever varies taken out.

Intake calls this for every line, so it uses string methods only.
"""

from http import HTTPStatus

MAX_PATTERN = 200
_LOOKED_AT = 400

_SEPARATORS = b"!\"#$&'()*,/;<=>?[\\]^`{|}~:"
_WORDS = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))
_ZEROED = bytes.maketrans(_SEPARATORS + b"123456789@", b" " * len(_SEPARATORS) + b"0" * 10)
_ZERO = ord("0")
_CALENDAR = frozenset(b"Mon Tue Wed Thu Fri Sat Sun Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split())
_STATUSES = frozenset(b"%d" % status for status in HTTPStatus)
_METHODS = frozenset(b"GET POST PUT PATCH DELETE HEAD".split())
_STATUS_WORDS = (b"status", b"code", b"http", b"answered", b"returned")
_ENDS_OF_WORDS = ' \t\n,"'


def pattern_of(message: str) -> str:
    """Words with a digit or an @, and names of days and months, become `*`. An HTTP status keeps its class: `5xx`."""
    head = _whole_words(message, _LOOKED_AT)
    line = (without_colours(head) if "\x1b" in head else head).encode(errors="replace")
    zeroed = line.translate(_ZEROED)
    kept: list[bytes] = []
    at = 0
    words = zeroed.split()
    in_request = not _METHODS.isdisjoint(words)
    for word in [word for word in words if _ZERO in word or word in _CALENDAR]:
        start = zeroed.find(word, at)
        between, at = line[at:start], start + len(word)
        if word == b"000" and line[start:at] in _STATUSES and _leads_to_status(between, in_request):
            kept += between, line[start : start + 1] + b"xx"
            in_request = False
        elif len(between) > 1 or not kept:  # a run of values, such as a date and a time, is one
            kept += between, b"*"
    kept.append(line[at:])
    return _whole_words(b"".join(kept).decode(errors="replace"), MAX_PATTERN)


def without_colours(text: str) -> str:
    first, *rest = text.split("\x1b[")
    return "".join([first, *(part.lstrip("0123456789;")[1:] for part in rest)])


def words_of(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(_WORDS).split()


def _leads_to_status(before: bytes, in_request: bool) -> bool:
    return (in_request and before.endswith(b" ")) or before.rstrip(b' "=:').lower().endswith(_STATUS_WORDS)


def _whole_words(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    end = max([text.rfind(mark, 0, limit + 1) for mark in _ENDS_OF_WORDS])
    return text[:end] if end > 0 else "*"
