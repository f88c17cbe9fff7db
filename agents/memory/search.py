"""Finds the memories that share the rarest words with a text."""

import math
from datetime import datetime

from django.db.models import Count, Q, Sum

from agents.memory.models import Memory, MemoryWord
from incidents.register.words import score, words_in
from policies.base import rows
from policies.models import Project

MOST_WORDS = 40
# Words are taken rarest first, until they stand for this many index rows. The rest would hardly change the order.
MOST_ROWS_READ = 20_000


def index(memories: list[Memory]) -> None:
    MemoryWord.objects.filter(memory__in=memories).delete()
    rows.insert(
        [
            MemoryWord(project_id=memory.project_id, memory_id=memory.pk, word=word)
            for memory in memories
            # What was ruled out is left out: it is what the memory is not about.
            for word in words_in(" ".join([memory.symptoms, memory.cause, memory.fix, *memory.services]))
        ]
    )


def search(project: Project, text: str, limit: int, *, trusted_at: datetime | None = None) -> list[Memory]:
    """The best first. With `trusted_at`, none that is marked wrong, or was kept or corrected later than that."""
    entries = MemoryWord.objects.filter(project=project)
    weights = _weights(project, words_in(text)[:MOST_WORDS])
    if trusted_at:
        entries = entries.filter(memory__wrong=False, memory__known_at__lte=trusted_at)
    scored = entries.filter(word__in=weights).values("memory")
    scored = scored.annotate(score=Sum(score((Q(word=word), weight) for word, weight in weights.items())))
    best = [row["memory"] for row in scored.order_by("-score", "-memory_id")[:limit]]
    found = Memory.objects.in_bulk(best)
    return [found[pk] for pk in best if pk in found]


def _weights(project: Project, words: list[str]) -> dict[str, float]:
    counts = MemoryWord.objects.filter(project=project, word__in=words).values_list("word").annotate(Count("memory"))
    total = Memory.objects.filter(project=project).count()
    weights: dict[str, float] = {}
    read = 0
    for word, count in sorted(counts, key=lambda pair: pair[1]):
        read += count
        if weights and read > MOST_ROWS_READ:
            break
        weights[word] = math.log(1 + total / count)
    return weights
