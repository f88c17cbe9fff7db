from typing import Any

from django.core.exceptions import PermissionDenied
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from policies import configuration, people
from policies.access import access_of
from policies.accounts.services import invitation_for
from policies.base.api import Endpoint, NamedViewSet, ReadViewSet, SettingViewSet, SuperuserViewSet
from policies.base.errors import Conflict
from policies.base.serializers import Group, RowSerializer, SettingSerializer, renamed
from policies.models import AuditEntry, Member, Plan, Project, ServiceAccount
from policies.roles import Role


class ProjectPrivacy(Group):
    class Meta:
        model = Project
        fields = ["input", "output", "allow"]
        extra_kwargs = renamed(input="privacy_input", output="privacy_output", allow="privacy_allow")


class Retention(Group):
    class Meta:
        model = Project
        fields = ["log_days", "alert_days", "transcript_days"]


class ProjectSerializer(SettingSerializer):
    retention = Retention()
    privacy = ProjectPrivacy()

    class Meta:
        model = Project
        fields = ["slug", "name", "time_zone", "plan", "ai_enabled", "instructions", "privacy", "retention"]

    def new(self) -> Project:
        return Project()


class ProjectViewSet(Endpoint, viewsets.ModelViewSet):
    """Members read a project and its admins change it. Only a superuser adds or deletes one."""

    queryset = Project.objects.none()
    serializer_class = ProjectSerializer
    lookup_field = "slug"
    lookup_url_kwarg = "project"
    lookup_value_regex = r"[\w-]+"

    def required_role(self) -> Role:
        return Role.VIEWER if self.request.method in SAFE_METHODS else Role.ADMIN

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        if self.detail and not getattr(self, "swagger_fake_view", False):
            access_of(request).require(self.required_role(), self.get_object().pk)
        if self.action in ("create", "destroy") and not request.user.is_superuser:
            raise PermissionDenied("Only a superuser adds or deletes a project.")

    def update(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        # Before validation, which would tell whether another project has that slug.
        renames = isinstance(request.data, dict) and request.data.get("slug", kwargs["project"]) != kwargs["project"]
        if renames and not request.user.is_superuser:
            raise PermissionDenied("Only a superuser changes a project's slug.")
        return super().update(request, *args, **kwargs)

    def get_queryset(self) -> Any:
        return access_of(self.request).projects().select_related("plan")

    def get_serializer_context(self) -> dict[str, Any]:
        return {**super().get_serializer_context(), "actor": self.request.user}

    def perform_destroy(self, instance: Project) -> None:
        configuration.delete(instance, self.request.user)  # type: ignore[arg-type]


class PlanSerializer(RowSerializer):
    class Meta:
        model = Plan
        exclude = ["id"]


class PlanViewSet(SuperuserViewSet):
    queryset = Plan.objects.all()
    serializer_class = PlanSerializer
    lookup_field = "slug"
    lookup_value_regex = r"[\w-]+"

    def perform_destroy(self, instance: Plan) -> None:
        if slugs := list(instance.project_set.values_list("slug", flat=True)):
            raise Conflict(f"{instance} is the plan of: {', '.join(slugs)}.")
        instance.delete()


class MemberSerializer(SettingSerializer):
    user = serializers.CharField(help_text="A username. Somebody who has no account gets one, with no password yet.")

    class Meta:
        model = Member
        fields = ["id", "user", "role"]
        section = "members"
        key = {"user": "user__username"}

    def store(self, item: Member, values: dict[str, Any]) -> None:
        if "user" in values:
            values["user"] = people.account_for(values["user"])
            if item.pk and values["user"] != item.user:
                raise serializers.ValidationError({"user": ["Remove this member and add the other."]})
        super().store(item, values)


class MemberViewSet(SettingViewSet):
    queryset = Member.objects.select_related("user")
    serializer_class = MemberSerializer

    @extend_schema(request=None, responses=inline_serializer("Invitation", {"link": serializers.CharField()}))
    @action(detail=True, methods=["post"], role=Role.ADMIN)
    def invite(self, request: Request, **_: Any) -> Response:
        return Response({"link": invitation_for(self.item, self.actor)})


class ServiceAccountSerializer(SettingSerializer):
    class Meta:
        model = ServiceAccount
        fields = ["slug", "name", "grants"]
        section = "service_accounts"


class ServiceAccountViewSet(NamedViewSet):
    queryset = ServiceAccount.objects.all()
    serializer_class = ServiceAccountSerializer


class AuditEntrySerializer(RowSerializer):
    class Meta:
        model = AuditEntry
        exclude = ["project"]


class AuditViewSet(ReadViewSet):
    queryset = AuditEntry.objects.all()
    serializer_class = AuditEntrySerializer
    filterset_fields = ["action", "actor"]


installation_routes = [("projects", ProjectViewSet), ("plans", PlanViewSet)]
routes = [("members", MemberViewSet), ("service-accounts", ServiceAccountViewSet), ("audit", AuditViewSet)]
