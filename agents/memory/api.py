from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.memory import services
from agents.memory.models import PARTS, Memory
from agents.memory.search import search
from policies.base.api import ReadViewSet
from policies.base.serializers import RowSerializer


class MemorySerializer(RowSerializer):
    agent = serializers.CharField(source="agent_slug", read_only=True)
    run = serializers.IntegerField(source="run_id", read_only=True, allow_null=True)

    class Meta:
        model = Memory
        fields = ["id", "agent", "incident", "run", *PARTS, "wrong", "corrected_by", "created_at"]
        read_only_fields = ["incident"]

    def update(self, instance: Memory, validated_data: dict[str, Any]) -> Memory:
        return services.correct(instance, self.context["actor"], **validated_data)


class MemoryViewSet(mixins.UpdateModelMixin, mixins.DestroyModelMixin, ReadViewSet):
    queryset = Memory.objects.all()
    serializer_class = MemorySerializer
    filterset_fields = ["wrong", "agent_slug", "incident_id"]

    @extend_schema(parameters=[OpenApiParameter("search", description="The 50 best matches, in place of filters.")])
    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        if text := request.query_params.get("search"):
            return self.listed(search(self.project, text, 50), MemorySerializer)
        return super().list(request, *args, **kwargs)

    def perform_destroy(self, instance: Memory) -> None:
        services.delete(instance, self.actor)


routes = [("memories", MemoryViewSet)]
