"""Puts a batch through its source's rules. The first rule that matches an event decides."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any

from django.db.models import F
from django.utils import timezone

from incidents.formats.protocol import AlertIn, Batch
from incidents.pipeline.models import PipelineRule
from incidents.sources.models import Source
from policies.base.cache import per_revision
from policies.models import Project

Rules = list[tuple[PipelineRule, Iterator[int]]]  # each with the count of its matches in this process, for sampling


@per_revision
def _rules(project: Project) -> dict[int, Rules]:
    found: dict[int, Rules] = defaultdict(list)
    for rule in PipelineRule.objects.filter(project=project, enabled=True):
        found[rule.source_id].append((rule, count()))
    return found


def apply_rules(source: Source, batch: Batch) -> None:
    if rules := _rules(source.project).get(source.pk):
        batch.events = [event for event in batch.events if _passes(event, rules, batch)]
        batch.alerts = [alert for alert in batch.alerts if _passes(alert, rules, batch)]


def _passes(item: Any, rules: Rules, batch: Batch) -> bool:
    is_alert = isinstance(item, AlertIn)
    if is_alert and item.partial:
        return True
    for rule, seen in rules:
        if not rule.matches(item):
            continue
        # An alert is sampled by its identity, so that its repeats share its fate.
        if rule.action == "sample" and (int(item.fingerprint, 16) if is_alert else next(seen)) % rule.keep_one_in == 0:
            return True
        if is_alert and not item.firing:
            # It still ends an alert that fired before the rule was made.
            item.partial = rule.action != "mute"
            return True
        batch.caught[rule.pk] = batch.caught.get(rule.pk, 0) + 1
        item.muted = rule.action == "mute"
        batch.dropped += not item.muted
        return item.muted
    return True


def count_caught(caught: Mapping[int, int]) -> None:
    for pk, number in sorted(caught.items()):
        PipelineRule.objects.filter(pk=pk).update(caught=F("caught") + number, last_caught_at=timezone.now())
