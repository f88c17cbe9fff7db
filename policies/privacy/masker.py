"""One run's masking: its two levels, and the placeholders that it has given out."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import re2

from policies.base.text import storable
from policies.privacy import engine
from policies.privacy.levels import Blocked, Level, Masked

ALWAYS_REMOVED = {"SECRET", "CREDIT_CARD"}
_PLACEHOLDER = re2.compile(r"<(EMAIL|PHONE|ADDRESS|USERNAME|PERSON)_\d+>")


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
        self.usernames = set(usernames)
        self.state = dict(state or {})  # placeholder to value; the run saves it, encrypted, with each step
        self.counts: Counter[str] = Counter()
        self._placeholders = {value: placeholder for placeholder, value in self.state.items()}

    def inbound(self, text: str) -> Masked:
        """For all that goes to the model. A placeholder that comes from outside is not ours, and loses its number."""
        if isinstance(text, Masked):
            return text
        text = _PLACEHOLDER.sub(r"<\1>", storable(text))
        return self._mask(text, self.input != Level.UNPROTECTED, "input" if self.input == Level.BLOCK else "")

    def outbound(self, text: str) -> Masked:
        """For all that the model wrote. The result is fit for the transcript and for sending back."""
        personal = not self.input == self.output == Level.UNPROTECTED
        return self._mask(storable(text), personal, "output" if self.output == Level.BLOCK else "")

    def reveal(self, text: str) -> str:
        """What people are shown of the model's words."""
        return self.restore(text) if self.output == Level.UNPROTECTED else str(text)

    def restore(self, text: str) -> str:
        """For the arguments of trusted tools."""
        return _PLACEHOLDER.sub(lambda match: self.state.get(match[0], match[0]), str(text)) if self.state else text

    def take_counts(self) -> dict[str, int]:
        """What has been masked since the last call, for the receipt."""
        counts, self.counts = dict(self.counts), Counter()
        return counts

    def _mask(self, text: str, personal: bool, blocking: str) -> Masked:
        spans = [
            span
            for span in engine.find(text)
            if span.type in ALWAYS_REMOVED or (personal and text[span.start : span.end].lower() not in self.allow)
        ]
        if blocking and (kinds := sorted({span.type for span in spans} - ALWAYS_REMOVED)):
            raise Blocked(f"The {blocking} privacy level is block, and the {blocking} held: {', '.join(kinds)}.")
        self.counts.update(span.type for span in spans)
        return Masked(engine.replace(text, spans, self._placeholder))

    def _placeholder(self, kind: str, value: str) -> str:
        if kind in ALWAYS_REMOVED:
            return f"<{kind}>"
        if value not in self._placeholders:
            number = 1 + sum(placeholder.startswith(f"<{kind}_") for placeholder in self.state)
            self._placeholders[value] = f"<{kind}_{number}>"
            self.state[f"<{kind}_{number}>"] = value
        return self._placeholders[value]


def each_text(value: Any, change: Callable[[str], str]) -> Any:
    """A JSON value with `change` applied to each of its texts."""
    if isinstance(value, dict):
        return {key: each_text(inner, change) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [each_text(inner, change) for inner in value]
    return change(value) if isinstance(value, str) else value
