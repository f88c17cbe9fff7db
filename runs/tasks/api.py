"""Tasks are served from here, since only this app knows which run made one."""

from django.db.models import OuterRef, Subquery
from rest_framework import mixins, serializers

from incidents.api import TaskSerializer
from incidents.models import Task
from policies.base.api import ReadViewSet
from runs.models import Output


class LinkedTaskSerializer(TaskSerializer):
    run = serializers.IntegerField(read_only=True, allow_null=True, help_text="The run or question that it came from.")


class TaskViewSet(mixins.CreateModelMixin, mixins.UpdateModelMixin, ReadViewSet):
    made = Output.objects.filter(content_type__app_label="incidents", content_type__model="task")
    queryset = Task.objects.select_related("assignee", "incident").annotate(
        run=Subquery(made.filter(object_id=OuterRef("pk")).values("run")[:1])
    )
    serializer_class = LinkedTaskSerializer
    filterset_fields = ["status", "incident_id", "assignee__username"]


routes = [("tasks", TaskViewSet)]
