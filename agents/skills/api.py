from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import parsers, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from agents.skills.models import Skill
from agents.skills.services import import_skill
from policies.base.api import NamedViewSet
from policies.base.serializers import SettingSerializer, Strict
from policies.roles import Role


class SkillSerializer(SettingSerializer):
    class Meta:
        model = Skill
        fields = ["slug", "name", "description", "text"]
        section = "skills"


class SkillFileSerializer(Strict):
    file = serializers.FileField(help_text="A SKILL.md.")
    replace = serializers.BooleanField(default=False, help_text="Replaces a skill of the same name.")


class SkillViewSet(NamedViewSet):
    queryset = Skill.objects.all()
    serializer_class = SkillSerializer

    @extend_schema(request=SkillFileSerializer, responses={201: SkillSerializer})
    @action(
        detail=False,
        methods=["post"],
        url_path="import/file",
        role=Role.EDITOR,
        parser_classes=[parsers.MultiPartParser],
    )
    def upload(self, request: Request, **_: Any) -> Response:
        skill = import_skill(self.project, self.actor, **self.given(SkillFileSerializer))
        return Response(SkillSerializer(skill).data, status=201)


routes = [("skills", SkillViewSet)]
