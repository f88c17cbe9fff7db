"""Finds usernames and credentials that are known already, wherever they stand as a word of their own."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from policies.privacy.recognisers.vocabulary import ORDINARY, is_system_account
from policies.privacy.scanning import Span
from policies.privacy.views import View, folded

# A hyphen or an inner dot does not end a word, so that pod and host names stay whole.
_WORDS = bytes(c if chr(c).isalnum() or c in b"_.-" else 32 for c in range(256)).lower()
_SHORTEST = 3
_MOST_ALIKE = 200  # keeps the search linear


def _words(data: bytes) -> bytes:
    return (data.translate(_WORDS) + b" ").replace(b"...", b"   ").replace(b". ", b"  ")


@lru_cache(maxsize=4096)
def _first_word(name: str) -> bytes:
    key = folded(name).lower()
    if len(key) < _SHORTEST or key in ORDINARY or key.isdigit() or is_system_account(key):
        return b""
    return _words(key).partition(b" ")[0]


class Known:
    def __init__(self, names: Iterable[str]) -> None:
        self._words: dict[bytes, dict[str, str]] = {}  # by first word, the kind of each value
        for name in names:
            self.add(name)

    def add(self, name: str, kind: str = "USERNAME") -> None:
        if (first := _first_word(name)) and len(alike := self._words.setdefault(first, {})) < _MOST_ALIKE:
            alike.setdefault(name.lower(), kind)

    def add_credential(self, value: str) -> None:
        """Only what could be nothing else: a password such as “postgres” must not hide that word."""
        if 8 <= len(value) <= 200 and not value.isdigit() and any(map(str.isdigit, value)):
            self.add(value, "SECRET")

    def find(self, text: str, views: list[View]) -> Iterator[Span]:
        for view in views if self._words else ():
            words = _words(view.data).split(b" ")
            if self._words.keys().isdisjoint(words):
                continue
            at, found = 0, []
            for word in words:
                if word in self._words:
                    found.append((at, at + len(word)))
                at += len(word) + 1
            for start, end in view.places(found):
                # Folding makes different words alike, so the text itself decides.
                for name, kind in self._words.get(folded(text[start:end]).lower(), {}).items():
                    if text[start : start + len(name)].lower() == name:
                        yield Span(start, start + len(name), kind)
