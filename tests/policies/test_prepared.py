from datetime import timedelta

from django.utils import timezone

from incidents.models import Incident
from policies.base.prepared import prepared


def among(ids, since, words):
    return Incident.objects.filter(pk__in=ids, opened_at__gte=since, title__icontains=words).select_related("policy")


def test_a_prepared_read_gives_what_its_queryset_would_whatever_it_is_given_next(shop):
    ids = [shop.alert(name).pk for name in ("Disk 100%", "Disk_full", "Disk slow", "CPU", "It's")]
    fetch, earlier = prepared(among), timezone.now() - timedelta(hours=1)
    cases = [(ids[:count], earlier, words) for count in (0, 1, 3, 4, 5) for words in ("disk", "%", "_", "'", "")]
    for arguments in [*cases, (ids, timezone.now(), "")]:
        assert fetch(*arguments) == list(among(*arguments))
    (found,) = fetch(ids, earlier, "100%")
    assert (found.policy.group_by, found.opened_at.tzinfo is not None) == (["alertname"], True)
