"""E-mail addresses, on private domains too. Much else in a log has an @ in it."""

from typing import Any

from policies.privacy.scanning import Rule, Spans, before, words

_NO_PERSON = words("git hg root noreply no-reply")
_NO_DOMAIN = words("service socket slice scope timer mount target png jpg jpeg gif svg webp js css json yaml yml")
_CIPHERS = (b"openssh.com", b"libssh.org")


def _check(data: bytes, match: Any) -> Spans:
    start, end = match.span()
    local, _, domain = data[start:end].lower().partition(b"@")
    _, in_url, authority = before(data, start, 120).rpartition(b"://")
    if in_url and len(authority.translate(None, b' \n\t/?"@,')) == len(authority):  # a URL's user or password
        return
    labels = domain.split(b".")
    is_version = len(labels) > 2 and labels[0].lstrip(b"v").isdigit() and labels[1].isdigit()
    if not (local in _NO_PERSON or labels[-1] in _NO_DOMAIN or domain in _CIPHERS or is_version):
        yield start, end


RULES = [
    Rule(
        r"(?:\b(?:[\w.]+\.)?[OoDd]')?\w[\w.+-]*@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}\b",
        _check,
        trigger=r"@[\w.-]+\.[A-Za-z]",
    )
]
