from functools import partial
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from incidents.connections import services
from incidents.connections.kinds import USUAL
from incidents.connections.models import Connection
from policies.audit import Actor
from policies.base.api import NamedViewSet
from policies.base.errors import Conflict
from policies.base.serializers import SettingSerializer
from policies.roles import Role


class ConnectionSerializer(SettingSerializer):
    status = serializers.CharField(read_only=True, help_text="pending, active or suspended.")
    why_unusable = serializers.CharField(read_only=True, help_text="Why no agent can be given it. Empty if one can.")

    class Meta:
        model = Connection
        fields = [
            *["slug", "name", "kind", "description", "url", "ca_certificate", "token", "username", "password"],
            *["headers", "region", "access_key_id", "secret_access_key", "machine_credentials"],
            *["operations", "paths", "namespaces", "read_only_tools", "open_to_built_in", "suspended"],
            *["status", "verified_at", "by_hand", "problem", "why_unusable", "tools"],
        ]
        section = "connections"

    def store(self, item: Connection, values: dict[str, Any]) -> None:
        is_new = not item.pk
        if is_new:
            values.setdefault("operations", list(USUAL.get(values["kind"], ())))
        super().store(item, values)
        # A project file is one transaction, so the call comes after it. Until it succeeds, no agent that the file
        # links to this connection can run.
        context: Any = self.context
        is_pending = item.status == Connection.Status.PENDING
        if "afterwards" in context and (is_new or is_pending):
            context.setdefault("awaited", set()).add(item.pk)
            if is_pending:
                context["afterwards"].append(partial(_verified, item, context["actor"]))

    def exported(self, item: Connection) -> dict[str, Any]:
        return super().exported(item) | {"operations": item.operations}  # left out, they would be the usual ones


def _verified(connection: Connection, actor: Actor) -> str:
    try:
        return services.standing(services.verify(connection, actor))
    except Conflict as failure:
        return f"{failure}\nNo agent that has it can run until it is verified. Mend this, and apply again."


class ConnectionViewSet(NamedViewSet):
    queryset = Connection.objects.all()
    serializer_class = ConnectionSerializer
    filterset_fields = ["status", "kind"]

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], role=Role.ADMIN)
    def verify(self, request: Request, **_: Any) -> Response:
        """Makes a real call. If that fails, the answer is 409 with the reason."""
        return Response(self.get_serializer(services.verify(self.item, self.actor)).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], role=Role.ADMIN)
    def activate(self, request: Request, **_: Any) -> Response:
        return Response(self.get_serializer(services.activate(self.item, self.actor)).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], role=Role.ADMIN)
    def suspend(self, request: Request, **_: Any) -> Response:
        return Response(self.get_serializer(services.suspend(self.item, self.actor)).data)


routes = [("connections", ConnectionViewSet)]
