from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from agents.privacy.preview import LONGEST, preview
from policies.roles import Role


class PastedTextSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=LONGEST, trim_whitespace=False)


class PrivacyPreviewSerializer(serializers.Serializer):
    text = serializers.CharField(help_text="What the model would see.")
    masked = serializers.DictField(child=serializers.IntegerField(), help_text="How many values of each kind.")
    blocked = serializers.CharField(help_text="Why nothing would be sent, or empty.")


class PreviewsPrivacy:
    """A part of the agents' view set."""

    @extend_schema(request=PastedTextSerializer, responses=PrivacyPreviewSerializer)
    @action(detail=True, methods=["post"], role=Role.VIEWER)
    def redact(self: Any, request: Request, **_: Any) -> Response:
        """What this agent's model would see of a text. Nothing is sent or kept."""
        return Response(PrivacyPreviewSerializer(preview(self.item, self.given(PastedTextSerializer)["text"])).data)
