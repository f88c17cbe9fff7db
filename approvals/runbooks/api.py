from approvals.runbooks.models import Runbook
from approvals.runbooks.parameters import Parameter
from approvals.runbooks.steps import RunbookStep
from policies.base.api import NamedViewSet
from policies.base.serializers import SettingSerializer


class ParameterSerializer(SettingSerializer):
    class Meta:
        model = Parameter
        exclude = ["id", "project", "runbook"]


class RunbookStepSerializer(SettingSerializer):
    class Meta:
        model = RunbookStep
        fields = [
            *["phase", "type", "connection", "method", "path", "query", "body", "command", "instructions"],
            *["expect", "timeout_seconds", "retry_seconds"],
        ]
        extra_kwargs = {"body": {"error_messages": {"invalid": "Give the JSON as text, in quotes."}}}


class RunbookSerializer(SettingSerializer):
    parameters = ParameterSerializer(many=True, required=False)
    steps = RunbookStepSerializer(many=True, required=False)

    class Meta:
        model = Runbook
        fields = [
            "slug",
            "name",
            "description",
            "enabled",
            "risk",
            "version",
            "targets",
            "parameters",
            "steps",
            "editors",
        ]
        section = "runbooks"


class RunbookViewSet(NamedViewSet):
    queryset = Runbook.objects.prefetch_related("targets", "editors", "parameters", "steps__connection")
    serializer_class = RunbookSerializer


routes = [("runbooks", RunbookViewSet)]
