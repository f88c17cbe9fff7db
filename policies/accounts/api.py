from typing import Any

from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from drf_spectacular.utils import extend_schema
from knox.models import AuthToken
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from policies import configuration
from policies.base.api import Endpoint, SuperuserViewSet
from policies.base.errors import Conflict
from policies.base.serializers import RowSerializer, Strict
from policies.people import new_api_token

_LOCKED_OUT = "You would lock yourself out. Another superuser can do this."


class TokenSerializer(serializers.Serializer):
    token_key = serializers.CharField(read_only=True, help_text="The token's first characters.")
    created = serializers.DateTimeField(read_only=True)
    token = serializers.CharField(read_only=True, required=False, help_text="Only when it has just been made.")


class TokenViewSet(mixins.ListModelMixin, mixins.DestroyModelMixin, Endpoint):
    """The caller's own API tokens."""

    queryset = AuthToken.objects.none()
    serializer_class = TokenSerializer
    lookup_field = "token_key"
    lookup_value_regex = "[0-9a-f]+"
    required_role = None

    def get_queryset(self) -> Any:
        return AuthToken.objects.filter(user=self.request.user.pk).order_by("-created")

    @extend_schema(request=None)
    def create(self, request: Request) -> Response:
        token = new_api_token(request.user)  # type: ignore[arg-type]
        return Response({**TokenSerializer(self.get_queryset().first()).data, "token": token}, status=201)


def _password(**options: Any) -> serializers.CharField:
    return serializers.CharField(write_only=True, trim_whitespace=False, max_length=1024, **options)


def _set_password(user: User, password: str) -> None:
    try:
        validate_password(password, user)
    except ValidationError as refusal:
        raise serializers.ValidationError({"password": refusal.messages}) from None
    user.set_password(password)


class UserSerializer(RowSerializer):
    password = _password(required=False, help_text="With none, a new person needs an invitation to sign in.")

    class Meta:
        model = User
        fields = ["id", "username", "password", "email", "is_active", "is_superuser", "last_login"]
        read_only_fields = ["last_login"]

    def create(self, validated_data: dict[str, Any]) -> User:
        user = User()
        user.set_unusable_password()
        return self.update(user, validated_data)

    def update(self, instance: User, validated_data: dict[str, Any]) -> User:
        password = validated_data.pop("password", None)
        for name, value in validated_data.items():
            setattr(instance, name, value)
        if password:
            _set_password(instance, password)
        if instance == self.context["request"].user and not (instance.is_active and instance.is_superuser):
            raise Conflict(_LOCKED_OUT)
        instance.save()
        return instance


class UserViewSet(SuperuserViewSet):
    """Every account of the installation. For superusers."""

    queryset = User.objects.order_by("username")
    serializer_class = UserSerializer
    filterset_fields = ["username", "is_active", "is_superuser"]

    @transaction.atomic
    def perform_destroy(self, instance: User) -> None:
        actor: Any = self.request.user
        if instance == actor:
            raise Conflict(_LOCKED_OUT)
        for member in instance.member_set.all():  # so that each project's audit log has it
            configuration.delete(member, actor)
        instance.delete()


class AccountSerializer(RowSerializer):
    class Meta:
        model = User
        fields = ["username", "email", "is_superuser"]
        read_only_fields = ["username", "is_superuser"]


class NewPasswordSerializer(Strict):
    old_password = _password()
    password = _password()


class AccountViewSet(Endpoint):
    """The caller's own account."""

    serializer_class = AccountSerializer
    required_role = None

    @action(detail=False, methods=["get", "patch"])
    def profile(self, request: Request) -> Response:
        account = self.get_serializer(request.user, data=request.data, partial=True)
        account.is_valid(raise_exception=True)
        if request.method == "PATCH":
            account.save()
        return Response(account.data)

    @extend_schema(request=NewPasswordSerializer, responses={204: None})
    @action(detail=False, methods=["post"])
    def password(self, request: Any) -> Response:
        given = NewPasswordSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        if not request.user.check_password(given.validated_data["old_password"]):
            raise serializers.ValidationError({"old_password": ["That is not your password."]})
        _set_password(request.user, given.validated_data["password"])
        request.user.save(update_fields=["password"])
        return Response(status=204)


installation_routes = [("tokens", TokenViewSet), ("account", AccountViewSet), ("users", UserViewSet)]
