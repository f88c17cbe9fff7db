"""What every part of the API is built on. A subject lists its view sets in `api.routes`."""

import logging
from functools import cached_property
from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.core.exceptions import ValidationError as ModelValidationError
from django.db import IntegrityError
from django.http import Http404
from rest_framework import exceptions, mixins, pagination, serializers, viewsets
from rest_framework.fields import get_error_detail
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import exception_handler

from policies import configuration
from policies.access import access_of
from policies.base.errors import Conflict
from policies.base.requests import BoundedJSON, Filters
from policies.models import Project
from policies.roles import Role

logger = logging.getLogger(__name__)


def explain(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Conflict):
        return Response({"detail": str(error)}, status=409)
    if isinstance(error, IntegrityError):  # validation found nothing wrong, so another request came between
        logger.warning("A request lost a race at %s.", context["request"].path, exc_info=error)
        return Response({"detail": "Another request has just added or deleted the same thing. Try again."}, status=409)
    if isinstance(error, RequestDataTooBig):
        return Response({"detail": f"The body is larger than {settings.MAX_BODY_BYTES // 2**20} MiB."}, status=413)
    if isinstance(error, ModelValidationError):
        error = exceptions.ValidationError(get_error_detail(error))
    if isinstance(error, Http404):
        error = exceptions.NotFound()
    return exception_handler(error, context)


class Pages(pagination.PageNumberPagination):
    page_size = 50
    page_size_query_param = "page_size"
    max_page_size = 500


class Endpoint(viewsets.GenericViewSet):
    pagination_class = Pages
    parser_classes = [BoundedJSON]
    filter_backends: Any = [Filters]
    lookup_value_regex = r"[0-9]{1,18}"


class SuperuserViewSet(Endpoint, viewsets.ModelViewSet):
    """For what belongs to the installation, and to no project."""

    required_role = None

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        if not request.user.is_superuser:
            raise PermissionDenied("Only a superuser may do this.")


class ReadViewSet(Endpoint, viewsets.ReadOnlyModelViewSet):
    """Reading and writing need the model's roles. An extra action declares its own: `@action(..., role=...)`."""

    role: Role | None = None
    queryset: Any

    def required_role(self) -> Role | None:
        if self.action in ("list", "retrieve", "metadata", None):
            return self.queryset.model.read_role
        if self.action in ("create", "update", "partial_update", "destroy"):
            return self.queryset.model.write_role
        return self.role

    @cached_property
    def project(self) -> Project:
        return access_of(self.request).enter(self.kwargs["project"])

    @property
    def actor(self) -> Any:
        return self.request.user

    @cached_property
    def item(self) -> Any:
        return super().get_object()

    def get_object(self) -> Any:
        return self.item

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        if getattr(self, "swagger_fake_view", False):
            return
        access, role = access_of(request), self.required_role()
        access.require(self.queryset.model.read_role, self.project.pk)
        if role is None:
            raise PermissionDenied("This action declares no role.")
        access.require(role, self.project.pk, self.item if self.detail else None)

    def get_queryset(self) -> Any:
        if getattr(self, "swagger_fake_view", False):
            return self.queryset.none()
        return self.queryset.visible_to(access_of(self.request), self.project)

    def get_serializer_context(self) -> dict[str, Any]:
        project = None if getattr(self, "swagger_fake_view", False) else self.project
        return {**super().get_serializer_context(), "project": project, "actor": self.actor}

    def given(self, form: type[serializers.Serializer]) -> dict[str, Any]:
        """The request's body, validated."""
        serializer = form(data=self.request.data, context=self.get_serializer_context())
        serializer.is_valid(raise_exception=True)
        return serializer.validated_data

    def listed(self, rows: Any, shown_by: type[serializers.Serializer]) -> Response:
        return self.get_paginated_response(shown_by(self.paginate_queryset(rows), many=True).data)


class SettingViewSet(mixins.CreateModelMixin, mixins.UpdateModelMixin, mixins.DestroyModelMixin, ReadViewSet):
    def perform_destroy(self, instance: Any) -> None:
        configuration.delete(instance, self.actor)


class NamedViewSet(SettingViewSet):
    lookup_field = "slug"
    lookup_value_regex = r"[\w-]+"
