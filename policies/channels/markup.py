"""Keeps text from alerts and models from acting in a message."""

import re2

_LINKS = [
    (re2.compile(r"://"), "[:]//"),  # chat services and mail scanners fetch an address unasked
    (re2.compile(r"(?i)\b(www)\."), r"\1[.]"),
    (re2.compile(r"\]([(:])"), r"] \1"),  # Markdown's links and images
    (re2.compile(r"<+([^\s=])"), r"‹\1"),  # <!channel>, <@U1>, <address|words>, HTML
]
_MENTION = re2.compile(r"(^|[^\pL\pN])@")
_MARKDOWN = str.maketrans({mark: f"\\{mark}" for mark in "\\*_`~|[]#>"})


def without_links(text: str) -> str:
    for pattern, harmless in _LINKS:
        text = pattern.sub(harmless, text)
    return text


def for_chat(text: str, *, escape_markdown: bool) -> str:
    text = _MENTION.sub("\\1@\u200b", without_links(text))
    return text.translate(_MARKDOWN) if escape_markdown else text
