"""Text as the recognisers see it: ASCII, a byte to a character, once as it stands and once with escapes undone."""

import codecs
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

_GAP = b"\x01"  # holds the place of what undoing an escape takes away
_LOOKALIKES = dict(zip("ßøØłŁđĐðþÞæÆıœ‘’“”«»−", 'soOlLdDdtTaAio\'\'""""-', strict=True))
_BACKSLASHED = [(b"\\u%04x" % code, bytes([code])) for code in b"\"&'+/<=>@"] + [
    (b"\\u00a0", b" "),
    (b"\\n", b"\n"),
    (b"\\r", b"\r"),
    (b"\\t", b"\t"),
    (b'\\"', b'"'),
    (b"\\'", b"'"),
    (b"\\/", b"/"),
]
_PERCENTS = {
    form % code: _GAP * 2 + bytes([code]) for code in (9, 10, 13, *range(32, 127)) for form in (b"%02x", b"%02X")
}


@lru_cache(maxsize=65536)
def _fold(character: str) -> str:
    category, base = unicodedata.category(character), unicodedata.normalize("NFKD", character)[0]
    if character in _LOOKALIKES or base.isascii():
        return _LOOKALIKES.get(character, base)
    if category == "Nd":
        return str(unicodedata.digit(character))
    return {"Lu": "Z", "Ll": "z", "Pd": "-", "Cf": _GAP.decode(), "Mn": _GAP.decode()}.get(category, "\x7f")


def _fold_run(error: Any) -> tuple[str, int]:
    return "".join(map(_fold, error.object[error.start : error.end])), error.end


codecs.register_error("firstwatch.fold", _fold_run)


def folded(text: str) -> bytes:
    return text.encode("ascii", "firstwatch.fold")


class View:
    def __init__(self, data: bytes, padded: bytes = b"") -> None:
        self.data, self._padded, self.is_unescaped = data, padded, bool(padded)

    def places(self, spans: list[tuple[int, int]]) -> Iterable[tuple[int, int]]:
        """Where spans of this view stand in the text."""
        padded = self._padded
        if not padded:
            return spans
        places, place, done = {}, 0, 0
        for offset in sorted({offset for span in spans for offset in span}):
            ahead, done = offset - done, offset
            while ahead:
                place, ahead = place + ahead, padded.count(_GAP, place, place + ahead)
            places[offset] = place
        return [(places[start], places[end]) for start, end in spans]


def views_of(text: str) -> list[View]:
    padded = data = folded(text)
    if b"\\" in padded:
        padded = padded.replace(b"\\\\", _GAP + b"\\").replace(b"\\" + _GAP + b"\\", _GAP * 2 + b"\\")
        for escape, meaning in _BACKSLASHED:
            padded = padded.replace(escape, meaning.rjust(len(escape), _GAP))
        padded = padded.replace(b"\\" + _GAP, _GAP * 2)  # JSON inside JSON inside JSON
    for _ in range(2):  # a URL inside a URL is encoded twice
        if b"%" in padded:
            first, *rest = padded.split(b"%")
            padded = first + b"".join([_PERCENTS.get(part[:2], b"%" + part[:2]) + part[2:] for part in rest])
    if _GAP not in padded:
        return [View(data)]
    return [View(data), View(padded.replace(_GAP, b""), padded)]
