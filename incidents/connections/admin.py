from functools import partial
from typing import Any

from django.contrib import admin, messages
from django.db import transaction
from django.template.loader import render_to_string
from unfold.decorators import display

from incidents.connections import services
from incidents.connections.kinds import OPERATIONS, USUAL, Kind
from incidents.connections.models import Connection
from policies.base.admin import SettingAdmin
from policies.base.errors import Conflict

_CREDENTIALS = ["token", "username", "password", "headers", "ca_certificate"]
_AWS = ["region", "access_key_id", "secret_access_key", "machine_credentials"]
_LIMITS = {Kind.HTTP: ["paths"], Kind.KUBERNETES: ["namespaces"], Kind.MCP: ["read_only_tools"]}
_OF_SOME_KINDS = {*_AWS, *_CREDENTIALS, *(name for names in _LIMITS.values() for name in names)}
_COLOURS = {"Active": "success", "Pending verification": "warning", "Suspended": "danger"}


@admin.register(Connection)
class ConnectionAdmin(SettingAdmin):
    list_display = ["slug", "kind", "url", "state", "project"]
    list_filter = ["status", "kind", *SettingAdmin.list_filter]
    search_fields = ["slug", "name", "url"]
    readonly_fields = ["standing", "possible"]
    buttons = ["verify", "activate", "suspend"]
    actions = ["verify_all", "suspend_all"]
    fieldsets = [
        (None, {"fields": ["standing", "project", "name", "slug", "kind", "url", "description"]}),
        (
            "What it allows",
            {"fields": ["possible", "operations", "read_only_tools", "paths", "namespaces", "open_to_built_in"]},
        ),
        ("Credentials", {"fields": [*_AWS, *_CREDENTIALS]}),
    ]
    # Once it is saved the kind is no input, and `get_fieldsets` chooses.
    conditional_fields = {
        name: f"typeof kind == 'undefined' || kind == '{kind}'"
        for kind, names in (_LIMITS | {Kind.AWS: _AWS}).items()
        for name in names
    }

    def get_readonly_fields(self, request: Any, obj: Any = None) -> list[str]:
        return [*super().get_readonly_fields(request, obj), *(["kind"] if obj else [])]

    def get_fieldsets(self, request: Any, obj: Any = None) -> Any:
        """A saved connection shows only what its kind uses."""
        hidden = {"standing"}
        if obj:
            own = [*_AWS, "token", "ca_certificate"] if obj.kind == Kind.AWS else _CREDENTIALS
            hidden = _OF_SOME_KINDS - {*own, *_LIMITS.get(obj.kind, [])}
        return [
            (title, {"fields": [name for name in part["fields"] if name not in hidden]})
            for title, part in super().get_fieldsets(request, obj)
        ]

    @display(description="Status", ordering="status", label=_COLOURS)
    def state(self, connection: Connection) -> str:
        return connection.get_status_display()

    @display(description="Status")
    def standing(self, connection: Connection) -> str:
        failed = f" The latest verification failed: {connection.problem}" if connection.problem else ""
        return services.standing(connection) + failed

    @display(description="Possible operations")
    def possible(self, connection: Connection) -> str:
        shown = {"connection": connection, "operations": OPERATIONS.get(connection.kind)}
        return render_to_string("incidents/connection_operations.html", shown)

    def save_related(self, request: Any, form: Any, formsets: Any, change: bool) -> None:
        connection = form.instance
        if not change and not connection.operations:
            connection.operations = list(USUAL.get(connection.kind, ()))
        super().save_related(request, form, formsets, change)
        if not change:  # after the commit, since no transaction may span a call
            transaction.on_commit(partial(self._each, self.verify, request, [connection]))

    def verify(self, request: Any, connection: Connection) -> str:
        return services.standing(services.verify(connection, request.user))

    def activate(self, request: Any, connection: Connection) -> str:
        return services.standing(services.activate(connection, request.user))

    def suspend(self, request: Any, connection: Connection) -> str:
        return services.standing(services.suspend(connection, request.user))

    @admin.action(description="Verify the chosen connections", permissions=["change"])
    def verify_all(self, request: Any, rows: Any) -> None:
        self._each(self.verify, request, rows)

    @admin.action(description="Suspend the chosen connections", permissions=["change"])
    def suspend_all(self, request: Any, rows: Any) -> None:
        self._each(self.suspend, request, rows)

    def _each(self, button: Any, request: Any, rows: Any) -> None:
        for connection in self.changeable(request, rows):
            try:
                messages.success(request, button(request, connection))
            except Conflict as failure:
                messages.error(request, str(failure))
