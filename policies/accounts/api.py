from typing import Any

from drf_spectacular.utils import extend_schema
from knox.models import AuthToken
from rest_framework import mixins, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from policies.base.api import Pages
from policies.people import new_api_token


class TokenSerializer(serializers.Serializer):
    token_key = serializers.CharField(read_only=True, help_text="The token's first characters.")
    created = serializers.DateTimeField(read_only=True)
    token = serializers.CharField(read_only=True, required=False, help_text="Only when it has just been made.")


class TokenViewSet(mixins.ListModelMixin, mixins.DestroyModelMixin, viewsets.GenericViewSet):
    """The caller's own API tokens."""

    queryset = AuthToken.objects.none()
    serializer_class = TokenSerializer
    pagination_class = Pages
    lookup_field = "token_key"
    lookup_value_regex = "[0-9a-f]+"
    required_role = None

    def get_queryset(self) -> Any:
        return AuthToken.objects.filter(user=self.request.user.pk).order_by("-created")

    @extend_schema(request=None)
    def create(self, request: Request) -> Response:
        token = new_api_token(request.user)  # type: ignore[arg-type]
        return Response({**TokenSerializer(self.get_queryset().first()).data, "token": token}, status=201)


installation_routes = [("tokens", TokenViewSet)]
