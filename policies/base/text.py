"""Text from outside, made safe to store."""

import difflib
from collections.abc import Iterable


def storable(text: str) -> str:
    """Without NUL and lone surrogates, which PostgreSQL and UTF-8 refuse."""
    text = text.replace("\0", "\ufffd")
    return text if text.isascii() else text.encode(errors="replace").decode()


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def nearest(word: object, valid: Iterable[str]) -> str:
    """A sentence that helps with a misspelt name."""
    names = sorted(valid)
    if close := difflib.get_close_matches(str(word)[:100].lower(), names, n=1):
        return f"Did you mean “{close[0]}”?"
    return f"Choose from: {', '.join(names[:40])}." if names else "There is none to choose from."


def spreadsheet_text(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
