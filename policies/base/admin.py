"""Admin classes that follow roles, and show each person only their own projects."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.templatetags.admin_urls import admin_urlname
from django.contrib.admin.utils import flatten
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import models
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from unfold import admin as unfold
from unfold import widgets

from policies import configuration
from policies.access import access_of
from policies.base.errors import Conflict
from policies.base.fields import SecretField
from policies.base.forms import PartFormSet, SettingForm, field_for
from policies.base.models import NamedSetting, ProjectModel
from policies.models import Project
from policies.roles import Role

_LONG_TEXTS = ("prompt", "text", "instructions")


class Choices:
    """Offers only what the person can see, in the project of the item being edited."""

    model: Any

    def formfield_for_dbfield(self, db_field: Any, request: Any, **kwargs: Any) -> Any:
        if own := field_for(
            db_field,
            widgets.UnfoldAdminCheckboxSelectMultipleWidget,
            attrs={"class": " ".join(widgets.TEXTAREA_CLASSES)},
        ):
            return own
        if isinstance(db_field, models.TextField) and db_field.name not in _LONG_TEXTS:
            kwargs.setdefault("widget", widgets.UnfoldAdminTextareaWidget(attrs={"rows": 3}))
        related = db_field.related_model
        if related is None or not issubclass(related, (ProjectModel, Project, User)):
            return super().formfield_for_dbfield(db_field, request, **kwargs)  # type: ignore[misc]
        rows = self._choices(related, request)
        if db_field.many_to_many:
            return db_field.formfield(queryset=rows, widget=widgets.UnfoldAdminCheckboxSelectMultipleWidget)
        first = {"initial": rows.first()} if related is Project else {}
        return db_field.formfield(queryset=rows, widget=widgets.UnfoldAdminSelectWidget, **first)

    def get_fieldsets(self: Any, request: HttpRequest, obj: Any = None) -> Any:
        """A form that is only viewed prints its values, so it must not have the secret ones."""
        fieldsets = super().get_fieldsets(request, obj)  # type: ignore[misc]
        if obj is None or self.has_change_permission(request, obj):
            return fieldsets
        secret = {column.name for column in self.model._meta.fields if isinstance(column, SecretField)}
        return [
            (title, part | {"fields": [n for n in flatten(part["fields"]) if n not in secret]})
            for title, part in fieldsets
        ]

    def _choices(self, related: Any, request: Any) -> Any:
        ids = getattr(request, "editing_in", None) or access_of(request).project_ids(self.model.write_role)
        if related is Project:
            return Project.objects.filter(pk__in=ids)
        if related is User:
            return User.objects.filter(member__project__in=ids).distinct()
        return related.objects.filter(project__in=ids)


class Guarded:
    """Refuses before looking an item up, so that the answer does not tell whether it exists."""

    def get_object(self: Any, request: HttpRequest, *args: Any) -> Any:
        if not self.has_view_permission(request):
            raise PermissionDenied
        return super().get_object(request, *args)  # type: ignore[misc]


class ProjectAdminBase(Choices, Guarded, unfold.ModelAdmin):
    """Read-only, for records. `SettingAdmin` adds editing."""

    list_filter: Any = [("project", admin.RelatedOnlyFieldListFilter)]
    list_before_template = "admin/purpose.html"
    empty_value_display = "–"
    view_on_site: Any = False
    actions: Any = None

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).visible_to(access_of(request))

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return bool(access_of(request).project_ids(self.model.read_role))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class Audited:
    """Sends the admin's saving and deleting through `policies.configuration`."""

    form: Any = SettingForm

    def save_model(self, request: Any, obj: Any, form: Any, change: bool) -> None:
        """Waits for `save_related`, so that the item and its parts are one change."""

    def save_related(self, request: Any, form: Any, formsets: Any, change: bool) -> None:
        with configuration.changing(form.instance, request.user):
            form.instance.save()
            super().save_related(request, form, formsets, change)  # type: ignore[misc]

    def delete_model(self, request: Any, obj: Any) -> None:
        configuration.delete(obj, request.user)

    def get_deleted_objects(self, objs: Any, request: Any) -> Any:
        # Listing every event and run that goes with an item would take for ever.
        refusals = [reason for item in objs if (reason := getattr(item, "why_not_delete", str)())]
        return [str(item) for item in objs], {}, set(), refusals

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return _explained(request, super().changeform_view, *args, **kwargs)  # type: ignore[misc]

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return _explained(request, super().delete_view, *args, **kwargs)  # type: ignore[misc]


def _explained(request: HttpRequest, view: Any, *args: Any, **kwargs: Any) -> HttpResponse:
    try:
        return view(request, *args, **kwargs)
    except Conflict as refusal:
        messages.error(request, str(refusal))
    except ValidationError as refusal:
        messages.error(request, " ".join(refusal.messages))
    return HttpResponseRedirect(request.get_full_path())


class SettingAdmin(Audited, ProjectAdminBase):
    # Names of methods (request, item) that return a message, or raise Conflict. Each becomes a button on the form.
    buttons: list[str] = []
    warn_unsaved_form = True
    change_form_outer_before_template = "admin/buttons.html"

    def changeform_view(self, request: HttpRequest, object_id: Any = None, *args: Any, **kwargs: Any) -> HttpResponse:
        if (pressed := request.POST.get("_button")) in self.buttons:
            return _explained(request, self._press, object_id, pressed)
        return super().changeform_view(request, object_id, *args, **kwargs)

    def _press(self, request: HttpRequest, object_id: str, name: str) -> HttpResponse:
        """Outside any transaction, since a button may call another service."""
        item = self.get_object(request, object_id)
        if item is None or not self.has_change_permission(request, item):
            raise PermissionDenied
        messages.success(request, getattr(self, name)(request, item))
        return HttpResponseRedirect(request.get_full_path())

    def get_prepopulated_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return {"slug": ["name"]} if obj is None and issubclass(self.model, NamedSetting) else {}

    def response_post_save_add(self, request: HttpRequest, obj: Any) -> HttpResponseRedirect:
        """On to what comes next: the item's page, or the buttons that try it out."""
        if hasattr(obj, "get_absolute_url"):
            return HttpResponseRedirect(obj.get_absolute_url())
        if self.buttons:
            return HttpResponseRedirect(reverse(admin_urlname(self.opts, "change"), args=[obj.pk]))  # type: ignore[arg-type]
        return super().response_post_save_add(request, obj)

    def button_labels(self) -> list[tuple[str, str]]:
        return [(name, name.replace("_", " ").capitalize()) for name in self.buttons]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return bool(access_of(request).project_ids(self.model.write_role))

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        if obj is None:
            return self.has_add_permission(request)
        return access_of(request).allows(self.model.write_role, obj.project_id, obj)

    has_delete_permission = has_change_permission

    def get_object(self, request: Any, *args: Any) -> Any:
        if item := super().get_object(request, *args):
            request.editing_in = [item.project_id]
        return item

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        access = access_of(request)
        is_admin = access.has(Role.ADMIN, obj.project_id) if obj else access.project_ids(Role.ADMIN)
        return [*self.readonly_fields, *(["project"] if obj else []), *([] if is_admin else self.model.admin_fields)]

    def changeable(self, request: HttpRequest, rows: Any) -> list[Any]:
        """The rows chosen for an admin action, which may come from projects in which the person has other roles."""
        if not all(self.has_change_permission(request, row) for row in rows):
            raise PermissionDenied
        return list(rows)


class PartInline(Choices, unfold.StackedInline):
    """Rows that are edited with their owner, by whoever may edit the owner."""

    form = SettingForm
    formset = PartFormSet
    exclude = ["project"]
    extra = 0

    def get_queryset(self, request: HttpRequest) -> Any:
        links = [column.name for column in self.model._meta.fields if column.is_relation]
        return super().get_queryset(request).select_related(*links)  # a row's heading may name them

    def formfield_for_dbfield(self, db_field: Any, request: Any, **kwargs: Any) -> Any:
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if field and db_field.is_relation:
            field.choices = list(iter(field.choices))  # read once for all the rows
        return field

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.admin_site.get_model_admin(self.parent_model).has_change_permission(request, obj)

    has_add_permission = has_delete_permission = has_change_permission


class SuperuserOnly(Guarded):
    def has_module_permission(self, request: Any, obj: Any = None) -> bool:
        return request.user.is_superuser

    has_view_permission = has_add_permission = has_change_permission = has_delete_permission = has_module_permission
