"""Card numbers. One long number in ten passes the checksum, so it needs an issuer's shape or a word about cards."""

from typing import Any

from policies.privacy.scanning import Rule, Spans, before, compiled

_ISSUED = compiled(
    r"(?:4\d\d\d|5[1-5]\d\d|2[3-6]\d\d|22[2-9]\d|220[0-4]|27[01]\d|2720|35\d\d|6011|6[245]\d\d)\d{12}"
    r"|3[47]\d{13}|3(?:0[0-5]|[68]\d)\d{11}|(?:1800|2131)\d{11}"
)
_CUE = compiled(
    r"(?i)card|(?:\b|_)(?:cc[n#]?|pan|visa|amex|maestro|jcb|credit|debit|cvv|billing|charged?|bank)(?:\b|_)"
)
_ANOTHER_ID = compiled(
    r"""(?i)(?:(?:trace|span|parent|order|request|txn|transaction|event)[_.-]?id|_ns|nanos?)["']?[:= ]+["']?$"""
)
_TRACE = (b"trace", b"span", b"parent")
_DOUBLED = bytes.maketrans(b"0123456789", b"0246813579")


def passes_luhn(digits: bytes) -> bool:
    return (sum(digits[-1::-2]) + sum(digits[-2::-2].translate(_DOUBLED)) - 48 * len(digits)) % 10 == 0


def _is_card(data: bytes, start: int, end: int, digits: bytes) -> bool:
    if not 12 <= len(digits) <= 19 or not passes_luhn(digits):
        return False
    named = _ANOTHER_ID.search(before(data, start, 24))
    if _ISSUED.fullmatch(digits):
        return not (named and named[0].lower().startswith(_TRACE))
    is_time = digits.startswith((b"1", b"20"))
    return not named and not is_time and bool(_CUE.search(data[max(0, start - 60) : end + 30]))


def _unbroken(data: bytes, match: Any) -> Spans:
    start, end = match.span(1)
    left, right = before(data, start, 2).rjust(2), data[end : end + 2].ljust(2)
    part_of_more = left == b"_-" or any(
        mark in b".-" and beyond.isdigit() for mark, beyond in ((left[1:], left[:1]), (right[:1], right[1:]))
    )
    if not part_of_more and _is_card(data, start, end, match[1]):
        yield start, end


def _grouped(data: bytes, match: Any) -> Spans:
    """Other numbers may stand on either side, so each group is tried as the first."""
    start, end = match.span()
    if before(data, start, 1) == b"-" and data[end : end + 1] == b"-":  # the middle of a UUID
        return
    groups = match[0].replace(b"-", b" ").replace(b".", b" ").split(b" ")
    numbers = set(map(int, groups))
    is_series = len(numbers) > 4 and max(numbers) < 2 * min(numbers)  # fan speeds, say, or ports
    if is_series and not _CUE.search(before(data, start, 60)):
        return
    for at, group in enumerate(groups):
        for count in (4, 5, 3) if len(group) == 4 else ():
            digits = b"".join(groups[at : at + count])
            end = start + len(digits) + count - 1
            if at + count <= len(groups) and _is_card(data, start, end, digits):
                yield start, end
                break
        start += len(group) + 1


RULES = [
    Rule(r"(?:\b|(?i:card|cc|pan)_?)([2-6]\d{11,18}|1800\d{11}|0604\d{8,15})\b", _unbroken),
    Rule(r"\b[1-6]\d{3}(?:(?:[ .-]\d{4}){2,}(?:[ .-]\d{1,3})?|[ -]\d{6}[ -]\d{4,5})\b", _grouped),
]
