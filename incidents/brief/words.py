"""How outside text, numbers and times are written in a brief."""

from datetime import UTC, datetime

LONGEST_QUOTE = 400


def code(text: str, limit: int = LONGEST_QUOTE) -> str:
    """As Markdown code, in which no outside text can be markup.

    It is masked later, so it is never cut inside a value: an address has spaces in it, and so may a password. A long
    text is cut where one of its lines or fields ends, or else after its last plain word before any number.
    """
    if len(text) > limit:
        head = text[:limit]
        end = max(head.rfind(mark) for mark in ("\n", "][", '",', "; "))
        text = f"{head[: end + 1] if end > limit // 4 else _plain_start(head)} …"
    return f"`{' '.join(text.replace('`', chr(39)).split()) or '…'}`"


def _plain_start(text: str) -> str:
    """Without the last words, which may be the first part of an address, a card number or a quoted secret."""
    words = text.split()[:-1]
    for at in range(max(len(words) - 10, 0), len(words)):
        if not words[at].rstrip(".,").isalpha():
            while at and words[at - 1].strip("+()-").isdigit():
                at -= 1
            return " ".join(words[:at])
    return " ".join(words)


def name(service: str) -> str:
    plain = len(service) <= 80 and service.replace("-", "").isalnum()
    return service if plain else code(service, 120) if service else "(no service)"


def number(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e9 else f"{value:.3g}"


def clock(time: float) -> str:
    return f"{datetime.fromtimestamp(time, UTC):%H:%M}"


def duration(seconds: float) -> str:
    for unit, size, least in (("days", 86400, 2), ("h", 3600, 2), ("min", 60, 1)):
        if seconds >= size * least:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.2g} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def moment(time: float) -> str:
    return f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M:%S} UTC"
