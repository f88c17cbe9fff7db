from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from approvals import services
from approvals.models import Approval
from approvals.runbooks.models import Attempt
from approvals.runbooks.services import confirm
from approvals.runbooks.steps import MOST_STEPS
from policies.base.api import ReadViewSet
from policies.base.serializers import RowSerializer, Strict
from policies.roles import Role


class AttemptSerializer(RowSerializer):
    class Meta:
        model = Attempt
        exclude = ["id", "approval"]


class ApprovalSerializer(RowSerializer):
    run = serializers.IntegerField(source="run_id", allow_null=True)
    incident = serializers.IntegerField(source="incident_id", allow_null=True)
    attempts = AttemptSerializer(many=True, help_text="For a runbook: the steps that were begun.")

    class Meta:
        model = Approval
        exclude = ["project", "run_id", "due_at", "claims"]


class DecisionSerializer(Strict):
    reason = serializers.CharField(required=False, allow_blank=True, max_length=1000)


class ManualStepSerializer(Strict):
    position = serializers.IntegerField(min_value=0, max_value=MOST_STEPS)
    done = serializers.BooleanField(default=True, help_text="False if it could not be done.")


class ApprovalViewSet(ReadViewSet):
    queryset = Approval.objects.prefetch_related("attempts")
    serializer_class = ApprovalSerializer
    filterset_fields = ["status", "outcome", "kind", "run_id", "incident_id"]

    @extend_schema(request=DecisionSerializer)
    @action(detail=True, methods=["post"], role=Role.EDITOR)
    def approve(self, request: Request, **_: Any) -> Response:
        """409 if it has been decided already, has lapsed, or fails its last check."""
        return Response(
            ApprovalSerializer(services.approve(self.item, self.actor, **self.given(DecisionSerializer))).data
        )

    @extend_schema(request=DecisionSerializer)
    @action(detail=True, methods=["post"], role=Role.EDITOR)
    def reject(self, request: Request, **_: Any) -> Response:
        """409 if it has been decided already, or has lapsed."""
        return Response(
            ApprovalSerializer(services.reject(self.item, self.actor, **self.given(DecisionSerializer))).data
        )

    @extend_schema(request=ManualStepSerializer)
    @action(detail=True, methods=["post"], role=Role.EDITOR)
    def confirm(self, request: Request, **_: Any) -> Response:
        """Reports on the manual step that a runbook is waiting for."""
        confirm(self.item, self.actor, **self.given(ManualStepSerializer))
        return Response(ApprovalSerializer(self.item).data)


routes = [("approvals", ApprovalViewSet)]
