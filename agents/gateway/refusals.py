"""Reads a provider's error: whether to try again, and what to tell the user."""

import contextlib
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

import orjson
import re2

_TOO_LONG = re2.compile(
    "context_length_exceeded|maximum context length|exceeds the context (?:window|length)|prompt is too long"
    "|input token count.*exceeds the maximum|exceed_context_size_error|exceeds the available context size"
    "|reduce the length|maximum prompt length|greater than the context length|request too large"
)
_NO_CREDIT = re2.compile("insufficient_quota|credit balance|insufficient balance")
_DELAY = re2.compile(r'"retrydelay":\s*"([\d]+)')


@dataclass(frozen=True)
class Refusal:
    status: int
    headers: Mapping[str, str]
    body: str

    @property
    def words(self) -> str:
        return self.body[:10_000].lower()

    @property
    def message(self) -> str:
        """Errors come nested, in a list, at the top level, or as a proxy's HTML."""
        try:
            said = orjson.loads(self.body)
        except orjson.JSONDecodeError:
            return "" if self.body.lstrip().startswith("<") else self.body
        while isinstance(said, list | dict) and said:
            said = said[0] if isinstance(said, list) else said.get("error") or said.get("message") or said.get("detail")
        return said if isinstance(said, str) else ""

    @property
    def is_too_long(self) -> bool:
        return (
            self.status == 413 or (self.status == 400 and not self.body.strip()) or bool(_TOO_LONG.search(self.words))
        )

    @property
    def is_out_of_credit(self) -> bool:
        return self.status == 402 or bool(_NO_CREDIT.search(self.words))

    @property
    def may_pass(self) -> bool:
        if (told := self.headers.get("x-should-retry")) in ("true", "false"):
            return told == "true"
        return (self.status in (408, 409, 429) or self.status >= 500) and not self.is_out_of_credit

    @property
    def wait(self) -> float | None:
        """The seconds that the provider asks for, if it does."""
        after = self.headers.get("retry-after", "")
        with contextlib.suppress(KeyError, ValueError):
            return float(self.headers["retry-after-ms"]) / 1000
        with contextlib.suppress(ValueError):
            return float(after)
        with contextlib.suppress(ValueError):
            return parsedate_to_datetime(after).timestamp() - time.time()
        return float(found[1]) if (found := _DELAY.search(self.words)) else None

    def advice(self) -> str:
        if self.is_out_of_credit:
            return "is out of credit. Add credit to the account, or choose another provider."
        if "content_filter" in self.words:
            return "refused the text by its content filter. Relax the filter for this deployment."
        if "does not support" in self.words or "enable-auto-tool-choice" in self.words or "--jinja" in self.words:
            return "cannot do this with that model. Choose a model that calls tools, and switch that on at its server."
        if self.status >= 500:
            return "is down or overloaded. Check its status, then run the agent again."
        return {
            401: "refused the API key. Check the key.",
            403: "refused access. Check what the key may use.",
            404: "does not know that model or address. Check the model's name, the address and the API.",
            429: "is limiting our requests. Lower the agent's runs at once, or ask for a higher limit.",
        }.get(self.status, "refused the request. Check the model's settings.")
