"""Phone numbers: written as only they are, or next to a word about calling. Bare digits need the word."""

from typing import Any

from policies.privacy.scanning import Rule, Spans, before, compiled, value_of

_EXTENSION = r"(?: ?(?:x|ext\.? ?)\d{1,6})?"
_NUMBER = rf"(?:\+?\d{{1,4}}[ .-]?)?(?:\(\d{{1,5}}\)[ .-]?)?\d+(?:[ .-]\d{{2,8}}){{0,5}}{_EXTENSION}"
_GROUPED = rf"(?:\(\d{{1,5}}\) ?\d{{2,8}}|\d{{1,5}}[ -]\d{{2,8}})(?:[ -]\d{{2,8}}){{0,4}}{_EXTENSION}"
_NAME = r"(?i:(?:tele|cell|\b|_)phone|(?:\b|_)(?:tel|mobile|mob|cell|fax|desk|msisdn|whatsapp)|(?-i:Phone))"
_VERB = (
    r"\b(?i:call(?:s|ed|ing)?|ring|dial(?:l?ed)?|text(?:s|ed)?|sms|messages?|answer(?:s|ing)?|reach(?:ed|able)?"
    r"|contact(?:ed)?|(?:my|his|her|your|their|our)(?: \w+)? (?:number|registered)|phoned?|voicemail|hotline|pager?)"
)
_NOT_A_NUMBER = compiled(
    r"^(?:(?:19|20)\d\d[ .-][01]\d[ .-][0-3]\d|[0-3]?\d[ .-][0-3]\d[ .-](?:19|20)\d\d)(?:$|\D)"
    r"|^\d{1,3}(?:\.\d{1,3}){3}$|^\+?\d+\.\d+$|^\d{4,5}-\d{4,5}$|^[12]\d{12}$|^1[2-9]\d{8}$| 000$"
)
_GOES_ON = compiled(r"\w|[:./,-]\d|-[a-z\d]+[-\d]|%| (?:bytes|[kKMG]i?B|[mnu]?s|rows|records|items|requests|times)\b")
_NOT_DIGITS = bytes(set(range(256)) - set(b"0123456789"))


def _number(least: int, most: int = 15, *, alone: bool = False) -> Any:
    def check(data: bytes, match: Any) -> Spans:
        start, end = value_of(match)
        number, left = data[start:end], before(data, start, 2).rjust(2)
        if not least <= len(number.partition(b"x")[0].translate(None, _NOT_DIGITS)) <= most:
            return
        if left[1:].isalnum() or (left[1:] in b"._-/" and left[:1].isalnum()):
            return
        if alone and (left.strip().isdigit() or data[end : end + 2].strip().isdigit()):  # one of a row of numbers
            return
        if not _NOT_A_NUMBER.search(number) and not _GOES_ON.match(data, end, end + 24):
            yield start, end

    return check


RULES = [
    Rule(rf"\+[1-9]\d{{0,3}}[ .-]?(?:\(\d{{1,4}}\)[ .-]?)?\d+(?:[ .-]\d{{2,8}}){{0,5}}{_EXTENSION}", _number(9)),
    Rule(
        rf"(?:\b(?:00)?1[ .-])?(?:\(\d{{3}}\)[ -]?\d{{3}}[ .-]|\b\d{{3}}-\d{{3}}-|\b\d{{3}}\.\d{{3}}\.)"
        rf"\d{{4}}{_EXTENSION}",
        _number(10),
    ),
    Rule(r"\(\d{2,4}\) \d{3,5}[ -]\d{3,4}\b", _number(8, alone=True)),
    Rule(
        r"\b0[1-9](?:\d{0,3}(?: \d{2,8}){1,4}|(?:\.\d\d){4})",
        _number(10, 11, alone=True),
        trigger=r"(?:^|[^\w:./-])0[1-9](?:\d* \d\d[ \d]|\.\d\d\.\d\d\.)",
    ),
    Rule(
        rf"""{_NAME}(?i:[ _-]?(?:number|num|no|nr))?(?: is| was| to| at| on)?[\s"'.:=#>]{{1,6}}({_NUMBER})""",
        _number(7),
    ),
    Rule(
        rf"{_VERB}(?: [A-Za-z']+){{0,4}}:? ({_GROUPED})",
        _number(7, 13, alone=True),
        trigger=rf"{_VERB}[ A-Za-z']*:? [\d(]",
    ),
    Rule(rf"\b(?i:call|text|reach|contact|ring) (?:me|us|him|her|them)(?: \w+)? (?:at|on) ({_NUMBER})", _number(7)),
    Rule(
        rf"({_NUMBER})[ (-]{{1,3}}(?i:office|fax|mobile|cell|home|work)\b",
        _number(7),
        trigger=r"\d\d[ (-]+(?i:office|fax|mobile|cell|home|work)\b",
    ),
]
