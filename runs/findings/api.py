from typing import Any

from django.db.models import Q

from policies.base.api import ReadViewSet
from policies.base.serializers import RowSerializer
from runs.findings.models import Finding
from runs.models import Run


class FindingSerializer(RowSerializer):
    class Meta:
        model = Finding
        exclude = ["project"]
        read_only_fields = ["incident", "run"]


class FindingViewSet(ReadViewSet):
    """Conclusions, each with its cited evidence and its brief."""

    queryset = Finding.objects.all()
    serializer_class = FindingSerializer
    filterset_fields = ["incident_id", "run_id", "published", "confidence"]

    def get_queryset(self) -> Any:
        # What a dry run or a question concluded is read where those are.
        return super().get_queryset().filter(Q(published=True, incident__isnull=False) | Q(run__kind=Run.Kind.AGENT))


routes = [("findings", FindingViewSet)]
