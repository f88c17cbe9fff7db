from typing import Any

from django.core.exceptions import ValidationError
from drf_spectacular.utils import extend_schema
from rest_framework import parsers, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from incidents.register import forms
from incidents.register.importing import import_records
from incidents.register.models import KINDS, Control, Evidence, Framework, PolicyDocument, RegulationText, Risk
from policies.base.api import NamedViewSet, SettingViewSet
from policies.base.serializers import SettingSerializer, Strict
from policies.roles import Role

RECORD = ["id", "ref", "title", "text", "status", "category", "owner", "review_due"]


class FrameworkSerializer(SettingSerializer):
    class Meta:
        model = Framework
        fields = ["slug", "name", "description"]


class ControlSerializer(SettingSerializer):
    class Meta:
        model = Control
        fields = [*RECORD, "framework"]


class RiskSerializer(SettingSerializer):
    score = serializers.FloatField(read_only=True, allow_null=True)
    level = serializers.CharField(read_only=True)

    class Meta:
        model = Risk
        fields = [*RECORD, "likelihood", "impact", "score", "level", "loss", "treatment"]


class EvidenceSerializer(SettingSerializer):
    class Meta:
        model = Evidence
        fields = [*RECORD, "collected_on", "location", "controls"]


class PolicyDocumentSerializer(SettingSerializer):
    class Meta:
        model = PolicyDocument
        fields = [*RECORD, "version"]


class RegulationTextSerializer(SettingSerializer):
    class Meta:
        model = RegulationText
        fields = [*RECORD, "regulation"]


class RegisterFileSerializer(Strict):
    file = serializers.FileField(help_text="CSV or XLSX.")
    framework = serializers.CharField(required=False, max_length=64, help_text=forms.FRAMEWORK_HELP)
    sheet = serializers.CharField(required=False, max_length=64)
    date_order = serializers.ChoiceField(forms.DATE_ORDERS, required=False)
    decimal_mark = serializers.ChoiceField(forms.DECIMAL_MARKS, required=False)
    encoding = serializers.ChoiceField(forms.OTHER_ENCODINGS, required=False)


class ImportedSerializer(serializers.Serializer):
    added = serializers.IntegerField()
    changed = serializers.IntegerField()
    unchanged = serializers.IntegerField()
    ignored_columns = serializers.ListField(child=serializers.CharField())


class FrameworkViewSet(NamedViewSet):
    queryset = Framework.objects.all()
    serializer_class = FrameworkSerializer


class RecordViewSet(SettingViewSet):
    filterset_fields = ["status", "ref"]

    @extend_schema(request=RegisterFileSerializer, responses=ImportedSerializer)
    @action(
        detail=False, methods=["post"], url_path="import", role=Role.EDITOR, parser_classes=[parsers.MultiPartParser]
    )
    def upload(self, request: Request, **_: Any) -> Response:
        """Imports every row, or none."""
        kind = next(name for name, model in KINDS.items() if model is self.queryset.model)
        try:
            done = import_records(self.project, self.actor, kind=kind, **self.given(RegisterFileSerializer))
        except ValidationError as refusal:
            raise serializers.ValidationError({"file": refusal.messages}) from None
        return Response(ImportedSerializer(done).data)


class ControlViewSet(RecordViewSet):
    queryset = Control.objects.select_related("framework")
    serializer_class = ControlSerializer
    filterset_fields = ["status", "ref", "framework__slug"]


class RiskViewSet(RecordViewSet):
    queryset = Risk.objects.all()
    serializer_class = RiskSerializer


class EvidenceViewSet(RecordViewSet):
    queryset = Evidence.objects.prefetch_related("controls")
    serializer_class = EvidenceSerializer


class PolicyDocumentViewSet(RecordViewSet):
    queryset = PolicyDocument.objects.all()
    serializer_class = PolicyDocumentSerializer


class RegulationTextViewSet(RecordViewSet):
    queryset = RegulationText.objects.all()
    serializer_class = RegulationTextSerializer


routes = [
    ("register/frameworks", FrameworkViewSet),
    ("register/controls", ControlViewSet),
    ("register/risks", RiskViewSet),
    ("register/evidence", EvidenceViewSet),
    ("register/policies", PolicyDocumentViewSet),
    ("register/regulations", RegulationTextViewSet),
]
