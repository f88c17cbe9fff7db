"""Checks that an answer's labels exist, and that the words it quotes are in them."""

import unicodedata
from dataclasses import dataclass
from typing import Any

import re2

LABELS = r"\[(E\d{1,6}(?:\s*[,;]\s*E\d{1,6})*)\]"
_CITATION = re2.compile(rf"(?:{LABELS}[ ,]?)+")
_JOINED = re2.compile(r"(?:,? (?:and|or|then)|[,;]) $")
_LABEL = re2.compile(r"E\d+")
_CONFIDENCE = re2.compile(r"(?i)\b(not |un)?(confirmed|likely|inconclusive)\b")
_PLAIN = str.maketrans(dict.fromkeys("\"'“”„«»‘’‚`*\\", "") | dict.fromkeys("‐‑‒–—−", "-"))
KEPT_WHOLE = 8000
LONGEST_QUOTE = 2000


@dataclass(frozen=True)
class Citation:
    labels: list[str]
    quote: str


def citations_in(answer: str) -> list[Citation]:
    found, answer = [], str(answer)
    for match in _CITATION.finditer(answer):
        quotes = _quotes_ending(answer[max(0, match.start() - LONGEST_QUOTE) : match.start()].rstrip(" \n*_,.:("))
        found += [Citation(_LABEL.findall(match[0]), quote) for quote in quotes or [""]]
    return found


def _quotes_ending(text: str) -> list[str]:
    """The quotation that ends the text, and any listed just before it. Log lines bring quoted words of their own."""
    if not text.endswith(('"', "”", "»")):
        return []
    depth, start = 1, -1
    for at in range(len(text) - 2, -1, -1):
        if text[at] in '"“”„«»':
            opens = _opens(text, at)
            depth, start = depth + (-1 if opens else 1), at if opens or start < 0 else start
            if not depth:
                break
    if start < 0:
        return []
    joined = _JOINED.search(text[:start])
    return [*(_quotes_ending(text[: joined.start()]) if joined else []), text[start + 1 : -1]]


def _opens(text: str, at: int) -> bool:
    if text[at] != '"':
        return text[at] in "“„«"
    before = text[:at].rstrip("\\")[-1:]
    return text[at + 1].isalnum() or (not text[at + 1].isspace() and (not before.strip() or before in "([{=:,*_`"))


def faults_in(answer: str, evidence: dict[str, str]) -> list[str]:
    """What is wrong with each bad citation, in words that let a model mend it."""
    faults = []
    plain: dict[str, str] = {}
    for citation in citations_in(answer):
        if unknown := [label for label in citation.labels if label not in evidence]:
            faults += [f"There is no evidence labelled {label}." for label in unknown]
        elif citation.quote:
            plain |= {label: _plain(evidence[label]) for label in citation.labels if label not in plain}
            if not any(_holds(plain[label], citation.quote) for label in citation.labels):
                faults.append(f"The words “{citation.quote[:200]}” are not in {' or '.join(citation.labels)}.")
    return list(dict.fromkeys(faults))


def _plain(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).translate(_PLAIN).casefold().split())


def _pieces(quote: str) -> list[str]:
    """The parts between ellipses, without the full stop or comma that writers tuck inside a quotation."""
    return [piece.strip() for piece in quote.replace("…", "...").rstrip(".,;: ").split("...") if piece.strip()]


def _holds(plain_text: str, quote: str) -> bool:
    at = 0
    for piece in map(_plain, _pieces(quote)):
        if (at := plain_text.find(piece, at)) < 0:
            return False
        at += len(piece)
    return True


def places_of(quotes: list[str], text: str) -> list[tuple[int, int]]:
    """Where each quotation first stands in the text, for marking it."""
    slack = r"[\s\"'“”„«»‘’‚`*\\]*"
    places = []
    for piece in (piece for quote in quotes for piece in _pieces(quote)):
        letters = ["[-‐‑‒–—−]" if letter == "-" else re2.escape(letter) for letter in _plain(piece)[:400]]
        if letters and (match := re2.search("(?i)" + slack.join(letters), text)):
            places.append(match.span())
    return sorted(places)


def confidence_of(answer: str) -> str:
    return next((match[2].lower() for match in _CONFIDENCE.finditer(str(answer)) if not match[1]), "")


def cited_evidence(answer: str, evidence: dict[str, Any]) -> list[dict[str, Any]]:
    """What a finding keeps of the steps that it cites: all of a short one, and of a long one the parts quoted."""
    quotes: dict[str, list[str]] = {}
    for citation in citations_in(answer):
        for label in filter(evidence.__contains__, citation.labels):
            quotes.setdefault(label, []).extend(filter(None, [citation.quote]))
    return [
        {
            "label": label,
            "name": evidence[label].name,
            "text": _kept(str(evidence[label].text), quoted),
            "quotes": quoted,
        }
        for label, quoted in sorted(quotes.items(), key=lambda pair: int(pair[0][1:]))
    ]


def _kept(text: str, quotes: list[str]) -> str:
    if len(text) <= KEPT_WHOLE:
        return text
    later = [text[start - 300 : end + 300] for start, end in places_of(quotes, text) if end > KEPT_WHOLE // 2]
    return "\n[…]\n".join([text[: KEPT_WHOLE // 2], *later, ""])
