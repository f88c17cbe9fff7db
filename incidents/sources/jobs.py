from typing import Any

from django.db.models import Count
from django.utils import timezone

from incidents.sources.models import CONFIRMATION_LASTS, Receipt, RejectedItem
from policies.base.clock import every

AT_ONCE = 2000


@every(30, slow=True)
def prune_deliveries() -> bool:
    """Keeps the latest deliveries and rejected items of each source."""
    waiting = Receipt.objects.filter(at__gt=timezone.now() - CONFIRMATION_LASTS).exclude(link="").values("pk")
    return _prune(Receipt.objects.exclude(pk__in=waiting[: Receipt.KEPT])) | _prune(RejectedItem.objects.all())


def _prune(rows: Any) -> bool:
    kept, more = rows.model.KEPT, False
    for source, count in rows.order_by().values_list("source").annotate(count=Count("pk")).filter(count__gt=kept):
        oldest = rows.filter(source=source).order_by("pk").values_list("pk", flat=True)
        rows.model.objects.filter(pk__in=list(oldest[: min(count - kept, AT_ONCE)])).delete()
        more |= count - kept > AT_ONCE
    return more
