import contextlib
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import admin as auth
from django.contrib.auth.models import User
from django.http import HttpRequest
from unfold import admin as unfold
from unfold import forms as unfold_forms
from unfold.widgets import UnfoldAdminTextInputWidget

from policies import configuration, people
from policies.access import access_of
from policies.accounts.services import invitation_for
from policies.base.admin import Audited, Choices, ProjectAdminBase, SettingAdmin, SuperuserOnly
from policies.base.errors import Conflict
from policies.base.forms import SettingForm
from policies.models import AuditEntry, Member, Plan, Project, ServiceAccount
from policies.roles import Role

_ROLES = (
    "A viewer reads. A contributor also works on incidents and tasks, runs agents and asks questions. An editor also "
    "sets up agents and policies, and decides approvals. An admin also manages sources, credentials and members."
)


@admin.register(Project)
class ProjectAdmin(Audited, Choices, SuperuserOnly, unfold.ModelAdmin):
    list_display = ["slug", "name", "time_zone", "plan", "ai_enabled"]
    search_fields = ["slug", "name"]
    view_on_site = False
    actions = None
    fieldsets = [
        (None, {"fields": ["slug", "name", "time_zone", "plan"]}),
        ("Agents", {"fields": ["ai_enabled", "instructions"]}),
        ("Privacy", {"fields": ["privacy_input", "privacy_output", "privacy_allow"]}),
        ("Retention", {"fields": ["log_days", "alert_days", "transcript_days"]}),
    ]

    def get_queryset(self, request: HttpRequest) -> Any:
        return access_of(request).projects().select_related("plan")

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [] if request.user.is_superuser else ["slug", "plan"]

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser or bool(access_of(request).roles)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        access = access_of(request)
        return access.has(Role.ADMIN, obj.pk) if obj else bool(access.project_ids(Role.ADMIN))

    has_module_permission = has_view_permission


class NewMemberForm(SettingForm):
    """Takes a username, since a list of all accounts would show who works in other projects."""

    user = forms.CharField(
        widget=UnfoldAdminTextInputWidget, help_text="A username. Somebody who has no account gets one."
    )

    def clean_user(self) -> User:
        return people.account_for(self.cleaned_data["user"])


@admin.register(Member)
class MemberAdmin(SettingAdmin):
    list_display = ["user", "role", "project"]
    search_fields = ["user__username"]
    list_filter = ["role", *SettingAdmin.list_filter]
    fieldsets = [(None, {"fields": ["project", "user"]}), ("Role", {"fields": ["role"], "description": _ROLES})]
    buttons = ["invite"]

    def invite(self, request: Any, member: Member) -> str:
        return f"Send {member} this link, which works once: {invitation_for(member, request.user)}"

    def response_add(self, request: Any, obj: Member, post_url_continue: str | None = None) -> Any:
        with contextlib.suppress(Conflict):
            self.message_user(request, self.invite(request, obj))
        return super().response_add(request, obj, post_url_continue)

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        return super().get_form(request, obj, change, **kwargs | ({} if obj else {"form": NewMemberForm}))

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["project", "user"] if obj else []


@admin.register(ServiceAccount)
class ServiceAccountAdmin(SettingAdmin):
    fields = ["project", "name", "slug", "grants"]
    list_display = ["slug", "name", "project"]
    search_fields = ["slug", "name"]


@admin.register(AuditEntry)
class AuditEntryAdmin(ProjectAdminBase):
    list_display = ["at", "actor", "action", "subject", "project"]
    search_fields = ["actor", "action", "subject"]
    list_filter = ["action", *ProjectAdminBase.list_filter]


@admin.register(Plan)
class PlanAdmin(SuperuserOnly, unfold.ModelAdmin):
    list_display = ["name", "includes_ai", "runs_per_month", "dry_runs_per_month", "metered"]
    search_fields = ["slug", "name"]


class UserAdmin(SuperuserOnly, auth.UserAdmin, unfold.ModelAdmin):
    form = unfold_forms.UserChangeForm
    add_form = unfold_forms.UserCreationForm
    change_password_form = unfold_forms.AdminPasswordChangeForm
    list_display = ["username", "email", "is_active", "is_superuser", "last_login"]
    list_filter = ["is_active", "is_superuser"]
    fieldsets = [(None, {"fields": ["username", "password", "email", "is_active", "is_superuser"]})]
    actions = None

    def delete_model(self, request: Any, obj: User) -> None:
        for member in Member.objects.filter(user=obj):  # one by one, so that each project's audit log has it
            configuration.delete(member, request.user)
        super().delete_model(request, obj)
