from datetime import timedelta

from django.utils import timezone
from django_q.brokers import get_broker

from policies.base.clock import every
from runs.workers.models import Worker

GIVEN_UP_AFTER = timedelta(minutes=10)


@every(60, slow=True)
def forget_dead_workers() -> None:
    for worker in Worker.objects.filter(seen_at__lt=timezone.now() - GIVEN_UP_AFTER):
        forget(worker.name)


def forget(name: str) -> None:
    get_broker(name).delete_queue()
    Worker.objects.filter(name=name).delete()
