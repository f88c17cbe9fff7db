"""How outside text, numbers and times are written in a brief."""

from datetime import UTC, datetime

from incidents.brief.patterns import without_colours

LONGEST_QUOTE = 400
LONGEST_VALUE = 7  # words


def code(text: str, limit: int = LONGEST_QUOTE) -> str:
    """As Markdown code, in which no outside text can be markup.

    It is masked later, so it is never cut inside a value: an address has spaces in it, and so may a password. A long
    text is cut where one of its lines or fields ends, or else before any number or quotation near its end.
    """
    text = without_colours(text)
    if len(text) > limit:
        head = text[:limit]
        end = max(head.rfind(mark) for mark in ("\n", "][", '",', "; "))
        text = f"{head[: end + 1] if end > limit // 4 else _plain_start(head)} …"
    return f"`{' '.join(text.replace('`', chr(39)).split()) or '…'}`"


def _plain_start(text: str) -> str:
    """Without the last words, if they may be the first part of an address, a card number or a quoted secret."""
    words = text.split()[:-1]
    end = len(words)
    for at in reversed(range(end)):
        if end - at <= LONGEST_VALUE and _may_open_a_value(words[at]):
            end = at
    return " ".join(words[:end])


def _may_open_a_value(word: str) -> bool:
    last = word.replace("=", ":").rpartition(":")[2]
    return last.startswith(('"', "'", "+")) or (len(last) < 9 and last.lstrip("(")[:1].isdigit())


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
