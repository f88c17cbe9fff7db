"""What one person may do. Pages, the admin and the API all ask here."""

from functools import cached_property
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from guardian.core import ObjectPermissionChecker

from policies.base.models import ProjectModel
from policies.models import Project, RoleGrant
from policies.roles import Role

_BY_CODENAME = {role.codename: role for role in Role}


class Access:
    def __init__(self, user: Any) -> None:
        self.user = user

    @cached_property
    def roles(self) -> dict[int, Role]:
        """The person's role in each of their projects. Global permissions count for nothing."""
        if not self.user.is_active:
            return {}
        if self.user.is_superuser:
            return dict.fromkeys(Project.objects.values_list("pk", flat=True), Role.ADMIN)
        grants = RoleGrant.objects.filter(user=self.user, permission__codename__in=_BY_CODENAME)
        return {pk: _BY_CODENAME[name] for pk, name in grants.values_list("content_object", "permission__codename")}

    def has(self, role: Role, project_id: int) -> bool:
        return self.roles.get(project_id, 0) >= role

    def project_ids(self, role: Role) -> list[int]:
        return [pk for pk, held in self.roles.items() if held >= role]

    def projects(self, role: Role = Role.VIEWER) -> QuerySet[Project]:
        return Project.objects.filter(pk__in=self.project_ids(role))

    def enter(self, slug: str) -> Project:
        """A project of which one is no member answers as one that does not exist."""
        return get_object_or_404(self.projects(), slug=slug)

    def allows(self, role: Role, project_id: int, item: ProjectModel | None = None) -> bool:
        """A grant of one agent or one runbook stands in for the role that changes it, on that item alone."""
        if self.has(role, project_id):
            return True
        if item is None or not item.grantable or role > item.write_role or not self.has(Role.VIEWER, project_id):
            return False
        return self._checker.has_perm(f"change_{item._meta.model_name}", item)

    def require(self, role: Role, project_id: int, item: ProjectModel | None = None) -> None:
        if not self.allows(role, project_id, item):
            raise PermissionDenied(f"This needs the {role.label} role.")

    @cached_property
    def _checker(self) -> ObjectPermissionChecker:
        return ObjectPermissionChecker(self.user)


def access_of(request: Any) -> Access:
    """Resolved once a request."""
    if not hasattr(request, "access"):
        request.access = Access(request.user)
    return request.access
