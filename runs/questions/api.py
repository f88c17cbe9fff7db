from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from incidents.api import TaskSerializer
from incidents.models import Task
from policies.base.api import Pages, ReadViewSet
from policies.base.errors import Conflict
from policies.base.serializers import NameChoiceField, RowSerializer, Strict
from policies.roles import Role
from runs.questions import services
from runs.questions.answers import MOST_ITEMS, Item, items_in, lookups_of
from runs.questions.models import LONGEST_GOAL, Insight, Question


class AskSerializer(Strict):
    goal = serializers.CharField(max_length=LONGEST_GOAL)
    type = NameChoiceField(Question.Type.choices, default=Question.Type.GENERAL.value)


class ItemSerializer(Strict):
    title = serializers.CharField(max_length=255)
    description = serializers.CharField(max_length=services.LONGEST_DESCRIPTION, allow_blank=True, default="")


class LookupSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, Any]:
        texts = {name: serializers.CharField() for name in ("name", "arguments", "label")}
        return texts | {"succeeded": serializers.BooleanField()}


class QuestionSerializer(RowSerializer):
    goal = serializers.CharField(source="subject")
    type = serializers.ChoiceField(Question.Type.choices)
    asked_by = serializers.CharField(source="started_by", allow_null=True)

    class Meta:
        model = Question
        fields = [
            *["id", "goal", "type", "asked_by", "status", "reason", "answer"],
            *["turns", "tokens", "cost", "seconds", "created_at", "ended_at"],
        ]


class AnsweredQuestionSerializer(QuestionSerializer):
    items = serializers.SerializerMethodField()
    lookups = serializers.SerializerMethodField()

    class Meta(QuestionSerializer.Meta):
        fields = [*QuestionSerializer.Meta.fields, "items", "lookups"]

    @extend_schema_field(ItemSerializer(many=True))
    def get_items(self, question: Question) -> Any:
        return ItemSerializer(items_in(question.answer), many=True).data

    @extend_schema_field(LookupSerializer(many=True))
    def get_lookups(self, question: Question) -> Any:
        return lookups_of(question)


class InsightSerializer(RowSerializer):
    class Meta:
        model = Insight
        fields = ["id", "title", "text", "run", "saved_by", "created_at"]
        read_only_fields = ["run"]
        extra_kwargs = {"title": {"required": False}}


class QuestionTaskSerializer(RowSerializer):
    class Meta:
        model = Task
        fields = ["title", "description", "status", "assignee", "due"]


class ItemsSerializer(Strict):
    items = serializers.ListField(
        child=ItemSerializer(), required=False, max_length=MOST_ITEMS, help_text="By default, all of the answer's."
    )


class TwentyAPage(Pages):
    page_size = 20


class QuestionViewSet(ReadViewSet):
    queryset = Question.objects.select_related("started_by").defer("definition", "placeholders")
    serializer_class = QuestionSerializer
    pagination_class = TwentyAPage
    filterset_fields = ["status"]

    def get_serializer_class(self) -> Any:
        return QuestionSerializer if self.action == "list" else AnsweredQuestionSerializer

    @extend_schema(request=AskSerializer, responses={201: QuestionSerializer})
    def create(self, request: Request, **_: Any) -> Response:
        """Answers with the question, a skipped one too."""
        question = services.ask(self.project, self.actor, **self.given(AskSerializer))
        return Response(QuestionSerializer(question).data, status=201)

    @extend_schema(request=InsightSerializer, responses={201: InsightSerializer})
    @action(detail=True, methods=["post"], role=Role.CONTRIBUTOR)
    def insight(self, request: Request, **_: Any) -> Response:
        insight = services.save_insight(self.item, self.actor, **self.given(InsightSerializer))
        return Response(InsightSerializer(insight).data, status=201)

    @extend_schema(request=QuestionTaskSerializer, responses={201: TaskSerializer})
    @action(detail=True, methods=["post"], role=Role.CONTRIBUTOR)
    def task(self, request: Request, **_: Any) -> Response:
        """The description is the answer, unless one is given."""
        task = services.create_task(self.item, **self.given(QuestionTaskSerializer))
        return Response(TaskSerializer(task).data, status=201)

    @extend_schema(request=ItemsSerializer, responses={201: TaskSerializer(many=True)})
    @action(detail=True, methods=["post"], role=Role.EDITOR, pagination_class=None, filter_backends=[])
    def tasks(self, request: Request, **_: Any) -> Response:
        """A task for each item."""
        if "items" in (given := self.given(ItemsSerializer)):
            items = [Item(**item) for item in given["items"]]
        elif not (items := items_in(services.answer_of(self.item))):
            raise Conflict("The answer holds no list.")
        return Response(TaskSerializer(services.create_tasks(self.item, items), many=True).data, status=201)


class InsightViewSet(mixins.DestroyModelMixin, ReadViewSet):
    queryset = Insight.objects.all()
    serializer_class = InsightSerializer


routes = [("questions", QuestionViewSet), ("insights", InsightViewSet)]
