"""Usernames, by the places in which logs, paths and commands put them."""

from typing import Any

from policies.privacy.recognisers.vocabulary import ORDINARY, is_system_account
from policies.privacy.scanning import Rule, Spans, compiled, value_of

_NAME = r"([A-Za-z_](?:[\w.-]*\w)?)"
_DOMAIN = r"(?:[A-Z][A-Z0-9-]+\\{1,2})?"
_KEY = (
    r"(?:(?:\b|_)(?i:r?user|usr|login|logname|uid|acct|author|assignee|committer|actor|principal|nickname)"
    r"|(?i:(?:user|login|screen|account)[_ .-]?name|user[_.-]?id"
    r"|(?:created|updated|modified|requested|deployed)[_-]?by)"
    r"|[a-z]User)"
)
_AN_ID = compiled(
    r"(?i)[0-9a-f-]{12,}|[a-z]{1,5}[_-][0-9a-f-]{6,}|v\d[\d.]*|(?:self|this|req|request|user|ctx)\..*|user_?(?:id|name)"
)


def _stated(data: bytes, match: Any) -> Spans:
    start, end = value_of(match)
    name = data[start:end]
    is_more = data[end : end + 1] in (b"(", b"{", b"[", b"=") and data[end : end + 5] != b"(uid="
    if not (is_more or len(name) > 64 or is_system_account(name.lower()) or _AN_ID.fullmatch(name)):
        yield start, end


def _likely(data: bytes, match: Any) -> Spans:
    """In a sentence, what follows “user” is most often just the next word."""
    name = match[match.lastindex].lower()
    if name not in ORDINARY and not (name.endswith((b"ing", b"tion", b"ated")) and len(name) > 6):
        yield from _stated(data, match)


RULES = [
    Rule(rf"""{_KEY}(?:["']?(?:=["']?|(?: = | ?=> ?|: ?)["'])|["']:){_DOMAIN}{_NAME}""", _stated),
    Rule(
        rf"{_KEY}(?::[ \t]*| is |>){_DOMAIN}{_NAME}",
        lambda data, match: () if _is_prose(match) else _likely(data, match),
    ),
    Rule(rf"""\b(?i:user(?:name)?|login) ["'`\[]{_DOMAIN}{_NAME}["'`\]]""", _stated),
    Rule(
        rf"\b(?i:(?:for|invalid|illegal|by|as|of|authenticating|unknown) user|for username"
        rf"|(?:logged|signed) in as) +{_NAME}",
        _likely,
    ),
    Rule(
        rf"\b[Uu]ser {_NAME} (?:logged|signed|from \d|authenticated|not allowed|is not in|failed to|was locked)",
        _likely,
    ),
    Rule(r"\b[Uu]ser(?:name)? ([a-z]+[._][a-z]\w*|[a-z]{3,}\d+)\b", _likely),
    Rule(
        rf"\b(?:password|publickey|none|pam|[Ll]ogin(?: failed| succeeded)?|authentication failures?)"
        rf" for {_NAME}(?: from| \[|(?m:$))",
        _likely,
    ),
    Rule(rf"\bsudo(?:\[\d+\])?: +{_NAME} : |\bby {_NAME}\(uid=", _stated),
    Rule(rf"(?:(?:^|[^\w/])(?:/var|/usr|/export)?/(?:home|Users)/|:\\+Users\\+){_NAME}", _likely),
    Rule(rf"""://{_NAME}(?::[^\s/@"]*)?@""", _stated),
    Rule(rf"\b(?:ssh|scp|sftp|rsync) (?:\S+ ){{0,6}}?{_NAME}@", _stated, trigger=r"\b(?:ssh|scp|sftp|rsync) "),
    Rule(rf"""(?:\s--user(?:name)? |\b(?:curl|mysql) -u ?|\bsu - |\bsudo -u )["']?{_NAME}""", _likely),
    Rule(rf"\d - {_NAME} \[\d\d/", _stated),  # an access log
    Rule(rf"\b(?i:cc|by|ping|ask|thanks|from|paged?):? @{_NAME}", _likely),
]


def _is_prose(match: Any) -> bool:
    """“The user is blocked” and “User: Please help” name nobody, unlike “the username is ann”."""
    lead, name = match[0][: -len(match[1])].lower(), match[1]
    return b"name" not in lead and (lead.endswith(b" is ") or (name.istitle() and name.isalpha()))
