"""One run's masking: its two levels, and the placeholders that it has given out."""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from importlib import import_module
from typing import Any
from urllib.parse import unquote

import re2

from policies.base.text import storable
from policies.privacy.known import Known
from policies.privacy.levels import Blocked, Level, Masked
from policies.privacy.scanning import ALWAYS_REMOVED, Span, merged
from policies.privacy.views import views_of

_PLACEHOLDER = re2.compile(rb"<(EMAIL|PHONE|ADDRESS|USERNAME|PERSON)_(\d+)>")
_TELLING_KEY = re2.compile(r"(?i)pass|pwd|secret|token|key|auth|cred|cookie|user|login|phone|mobile|card|address")


@cache
def _engine() -> Any:
    """Presidio takes a second and much memory to load, which a process that never masks is spared."""
    return import_module("policies.privacy.engine")


def _each_placeholder(text: str, change: Callable[[Any], bytes]) -> str:
    if "<" not in text:
        return str(text)
    return _PLACEHOLDER.sub(change, text.encode(errors="replace")).decode()


def unnumbered(text: str) -> str:
    """`<EMAIL_1>` means something only in its own run. Anywhere else it is `<EMAIL>`."""
    return _each_placeholder(text, lambda match: b"<%s>" % match[1])


class Masker:
    def __init__(
        self,
        input: str = Level.MASK,
        output: str = Level.MASK,
        *,
        allow: Iterable[str] = (),
        usernames: Iterable[str] = (),
        state: dict[str, str] | None = None,
    ) -> None:
        self.input, self.output = input, output
        self.allow = {value.lower() for value in allow}
        self.state = dict(state or {})  # placeholder to value; the run saves it, encrypted, with each step
        self.counts: dict[str, int] = {}
        self._placeholders = {value.lower(): placeholder for placeholder, value in self.state.items()}
        self._given: dict[str, int] = {}
        self.reserve("".join(self.state))
        self._known = Known([*usernames, *(value for name, value in self.state.items() if "USERNAME" in name)])

    def inbound(self, text: str) -> Masked:
        """For all that goes to the model. A placeholder that comes from outside is not ours, and loses its number."""
        if isinstance(text, Masked):
            return text
        return self.replayed(unnumbered(storable(text)))

    def replayed(self, text: str) -> Masked:
        """For a text from the transcript that a backtest replays: masked at today's level, with its numbers kept."""
        return self._mask(text, self.input != Level.UNPROTECTED, "input" if self.input == Level.BLOCK else "")

    def outbound(self, text: str) -> Masked:
        """For all that the model wrote. The result is fit for the transcript and for sending back."""
        personal = not self.input == self.output == Level.UNPROTECTED
        return self._mask(storable(text), personal, "output" if self.output == Level.BLOCK else "")

    def reserve(self, text: str) -> None:
        """The placeholders in this text are taken, and are not given to any other value."""
        for match in _PLACEHOLDER.finditer(text.encode()) if "<" in text else ():
            kind = match[1].decode()
            self._given[kind] = max(self._given.get(kind, 0), int(match[2][:9]))

    def learn(self, *texts: str) -> None:
        """For texts that are sent together: a username that only the last gives away is masked in the first too."""
        for text in texts:
            if "USERNAME" in _engine().scanner.leads(views_of(text)):
                self.find(text)

    def reveal(self, text: str) -> str:
        """What people are shown of the model's words."""
        return self.restore(text) if self.output == Level.UNPROTECTED else str(text)

    def restore(self, text: str) -> str:
        """For the arguments of trusted tools."""
        return _each_placeholder(text, lambda match: self.state.get(name := match[0].decode(), name).encode())

    def take_counts(self) -> dict[str, int]:
        """What has been masked since the last call, for the receipt."""
        counts, self.counts = self.counts, {}
        return counts

    def find(self, text: str) -> list[Span]:
        """All that is personal or secret, at any level, in reading order and without overlaps."""
        engine, views = _engine(), views_of(text)
        spans = merged(engine.find(text, engine.scanner.leads(views)))
        for start, end, kind in spans:
            if kind == "USERNAME":
                self._known.add(text[start:end])
            elif kind == "SECRET":
                self._known.add_credential(text[start:end])
        if known := list(self._known.find(text, views)):
            spans = merged(spans + known)
        return [span for span in spans if span.type in ALWAYS_REMOVED or not self._allows(text[span.start : span.end])]

    def replace(self, text: str, spans: list[Span]) -> Masked:
        if not spans:
            return Masked(text)
        for span in spans:
            self.counts[span.type] = self.counts.get(span.type, 0) + 1
        placeholders = [self._placeholder(kind, text[start:end]) for start, end, kind in spans]
        return Masked(_engine().replace(text, spans, placeholders))

    def _mask(self, text: str, personal: bool, blocking: str) -> Masked:
        spans = self.find(text)
        if blocking and (kinds := sorted({span.type for span in spans} - ALWAYS_REMOVED)):
            raise Blocked(f"The {blocking} privacy level is block, and the {blocking} held: {', '.join(kinds)}.")
        if not personal:
            for start, end, kind in spans:
                if kind == "USERNAME" and self.output != Level.UNPROTECTED:  # saved, to be known in later output
                    self._placeholder(kind, text[start:end])
            spans = [span for span in spans if span.type in ALWAYS_REMOVED]
        return self.replace(text, spans)

    def _allows(self, value: str) -> bool:
        _, at, domain = value.lower().rpartition("@")
        return value.lower() in self.allow or (bool(at) and at + domain in self.allow)

    def _placeholder(self, kind: str, value: str) -> str:
        if kind in ALWAYS_REMOVED:
            return f"<{kind}>"
        if kind == "EMAIL" and "@" not in value:
            value = unquote(value)
        if (key := value.lower()) not in self._placeholders:
            self._given[kind] = self._given.get(kind, 0) + 1
            self._placeholders[key] = placeholder = f"<{kind}_{self._given[kind]}>"
            self.state[placeholder] = value
        return self._placeholders[key]


@lru_cache(maxsize=1024)
def _key_kind(key: str) -> tuple[bool, bool]:
    """Whether a key is a field's plain name, and whether it may say what its value is."""
    return key.replace("_", "").isalpha() and len(key) < 24 and key.islower(), bool(_TELLING_KEY.search(key))


def each_text(value: Any, change: Callable[[str], str]) -> Any:
    """A JSON value with `change` applied to each of its texts, long numbers and keys, except plain names of fields."""
    if isinstance(value, dict):
        return dict(_entry(key, inner, change) for key, inner in value.items())
    if isinstance(value, list | tuple):
        return [each_text(inner, change) for inner in value]
    if isinstance(value, int) and 10**11 <= value < 10**19:  # as long as a card number
        return value if (changed := change(str(value))) == str(value) else changed
    return change(value) if isinstance(value, str) else value


def _entry(key: Any, value: Any, change: Callable[[str], str]) -> tuple[Any, Any]:
    if not isinstance(key, str):
        return key, each_text(value, change)
    is_field, is_telling = _key_kind(storable(key[:100]))
    new_key = key if is_field else change(key)
    if is_telling and type(value) in (str, int) and new_key == key:
        # Only its key says that “tulip” is a password, so the two are read together.
        quote = "'" if '"' in str(value) else '"'
        lead = f"{key}: {quote}"
        changed = change(f"{lead}{value}{quote}")
        if changed.startswith(lead):
            inner = changed[len(lead) :].removesuffix(quote)
            return key, value if inner == str(value) else inner
    return new_key, each_text(value, change)
