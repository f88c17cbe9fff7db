"""The words by which a text is found, alike on both databases."""

from collections.abc import Iterable
from functools import reduce
from operator import add
from typing import Any

from django.db.models import Case, Q, Value, When

LONGEST_WORD = 40
_FILLER_WORDS = """
a about all an and any are as at be been but by can did do does for from had has have how if in into is it its
no not of on or our so than that the their then there this to was we were what when which who why will with
"""
_FILLERS = frozenset(_FILLER_WORDS.split())


def words_in(text: str) -> list[str]:
    """Each once, in order, without case or ending. A name such as CheckoutDown also gives its parts."""
    found = []
    for token in "".join(letter if letter.isalnum() else " " for letter in text).split():
        found += [token, *_parts(token)]
    folded = (word.casefold() for word in found)
    return list(dict.fromkeys(_stem(word)[:LONGEST_WORD] for word in folded if word not in _FILLERS))


def _parts(token: str) -> list[str]:
    if token.islower() or token.isupper():
        return []
    starts = [
        at
        for at in range(1, len(token))
        if token[at].isupper() and (not token[at - 1].isupper() or token[at + 1 : at + 2].islower())
    ]
    return [token[start:end] for start, end in zip([0, *starts], [*starts, len(token)], strict=True)]


def _stem(word: str) -> str:
    """Always a prefix of the word, so that it can also be looked for inside a text."""
    for ending in ("ations", "ation", "ions", "ion", "ings", "ing", "ies", "ied", "es", "ed", "s", "e", "y"):
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
            return word.removesuffix(ending)
    return word


def score(weighted: Iterable[tuple[Q, float]]) -> Any:
    """An expression that adds up the weights of the conditions that a row meets."""
    cases = (Case(When(met, then=Value(float(weight))), default=Value(0.0)) for met, weight in weighted)
    return reduce(add, cases, Value(0.0))


def passage(text: str, words: list[str], length: int = 400) -> str:
    """The sentence that holds the most of the words, and those after it, to about that length.

    No sentence is cut: half a key or half a card number would no longer be recognised, and so not be masked.
    """
    if len(text) <= length:
        return text
    sentences = text.replace(".\n", ". ").split(". ")
    folded = [sentence.casefold() for sentence in sentences]
    first = max(range(len(sentences)), key=lambda at: sum(word in folded[at] for word in words))
    last, size = first + 1, len(sentences[first])
    while last < len(sentences) and (size := size + len(sentences[last]) + 2) <= length:
        last += 1
    return "… " * bool(first) + ". ".join(sentences[first:last]).strip() + ". …" * (last < len(sentences))
