from django.db.models import Q
from django.utils import timezone

from approvals import executor, services
from approvals.kinds import kinds
from approvals.models import Approval
from incidents.models import Incident
from policies.base.clock import every

BATCH = 50


@every(1, slow=True)
async def execute_approved() -> None:
    await executor.work()


@every(10, slow=True)
def close_lapsed() -> bool:
    tied = [kind.name for kind in kinds().values() if kind.needs_open_incident]
    over = Q(expires_at__lte=timezone.now()) | Q(kind__in=tied, incident__status=Incident.Status.RESOLVED)
    found = list(Approval.objects.filter(over, status=Approval.Status.PENDING)[:BATCH])
    for approval in found:
        services.lapse(approval)
    return len(found) == BATCH
