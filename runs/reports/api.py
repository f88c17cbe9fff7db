from rest_framework import mixins

from policies.base.api import ReadViewSet
from policies.base.serializers import RowSerializer
from runs.reports.models import Report


class ReportSerializer(RowSerializer):
    class Meta:
        model = Report
        exclude = ["project"]
        read_only_fields = ["run", "incident"]


class ReportViewSet(mixins.DestroyModelMixin, ReadViewSet):
    queryset = Report.objects.all()
    serializer_class = ReportSerializer
    filterset_fields = ["author"]


routes = [("reports", ReportViewSet)]
