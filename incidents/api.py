from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.filters import SearchFilter
from rest_framework.request import Request
from rest_framework.response import Response

from incidents import services
from incidents.models import Alert, Entry, Incident, Task
from policies.base.api import ReadViewSet
from policies.base.serializers import RowSerializer
from policies.roles import Role


class AlertSerializer(RowSerializer):
    lapse = serializers.SerializerMethodField(help_text="Why it ended, unless it fires or its sender resolved it.")

    class Meta:
        model = Alert
        exclude = ["project", "waits_in", "occurrences"]
        read_only_fields = ["incident"]

    def get_lapse(self, alert: Alert) -> str:
        return "" if alert.is_firing else alert.lapse


class AlertViewSet(ReadViewSet):
    queryset = Alert.objects.select_related("source")
    serializer_class = AlertSerializer
    filterset_fields = {name: ["exact"] for name in ("status", "severity", "muted", "incident_id", "source__slug")}
    filterset_fields["incident_id"].append("isnull")


class EntrySerializer(RowSerializer):
    class Meta:
        model = Entry
        fields = ["id", "kind", "author", "text", "at"]
        read_only_fields = ["kind", "author", "at"]


class IncidentSerializer(RowSerializer):
    class Meta:
        model = Incident
        exclude = ["project", "group_key"]
        read_only_fields = ["status", "policy", "service", "tag", "opened_at", "resolved_at"]

    def create(self, validated_data: dict[str, Any]) -> Incident:
        return services.open_incident(self.context["project"], self.context["actor"], **validated_data)

    def update(self, instance: Incident, validated_data: dict[str, Any]) -> Incident:
        services.edit(instance, self.context["actor"], **validated_data)
        return instance


def _transition(service: Any) -> Any:
    def view(self: ReadViewSet, request: Request, **_: Any) -> Response:
        service(self.item, self.actor)
        return Response(self.get_serializer(self.item).data)

    view.__name__ = service.__name__
    return extend_schema(request=None)(action(detail=True, methods=["post"], role=Role.CONTRIBUTOR)(view))


class IncidentViewSet(mixins.CreateModelMixin, mixins.UpdateModelMixin, ReadViewSet):
    queryset = Incident.objects.select_related("policy", "assignee")
    serializer_class = IncidentSerializer
    filter_backends = [*ReadViewSet.filter_backends, SearchFilter]
    filterset_fields = ["status", "severity", "assignee__username", "policy__slug"]
    search_fields = ["title"]

    acknowledge = _transition(services.acknowledge)
    resolve = _transition(services.resolve)
    reopen = _transition(services.reopen)
    escalate = _transition(services.escalate)

    @extend_schema(responses=EntrySerializer(many=True))
    @action(detail=True, role=Role.VIEWER)
    def timeline(self, request: Request, **_: Any) -> Response:
        return self.listed(self.item.timeline.all(), EntrySerializer)

    @extend_schema(request=EntrySerializer, responses={201: EntrySerializer})
    @action(detail=True, methods=["post"], role=Role.CONTRIBUTOR)
    def comments(self, request: Request, **_: Any) -> Response:
        entry = services.comment(self.item, self.actor, self.given(EntrySerializer)["text"])
        return Response(EntrySerializer(entry).data, status=201)


class TaskSerializer(RowSerializer):
    class Meta:
        model = Task
        exclude = ["project"]

    def create(self, validated_data: dict[str, Any]) -> Task:
        return self.update(Task(project=self.context["project"]), validated_data)

    def update(self, instance: Task, validated_data: dict[str, Any]) -> Task:
        return services.save_task(instance, **validated_data)


routes = [("alerts", AlertViewSet), ("incidents", IncidentViewSet)]
