"""Asking a question, and what a person can do with its answer."""

from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction

from agents.definition import Definition, define
from agents.models import LOOKUPS, MOST_TOOLS, Agent
from incidents.connections.kinds import Kind
from incidents.connections.models import Connection
from incidents.models import Task
from incidents.services import save_task
from policies.base.errors import Conflict
from policies.base.prompts import prompt
from policies.base.text import shorten, storable
from policies.models import Project
from runs import services
from runs.models import Output, Run
from runs.questions.answers import MOST_ITEMS, Item
from runs.questions.models import LONGEST_GOAL, Insight, Question

TURNS = 8
LONGEST_DESCRIPTION = 99_000  # a task's limit, less room for the link


def ask(project: Project, user: User, goal: str, type: str = Question.Type.GENERAL) -> Question:
    """A question that is refused comes back skipped, with the reason."""
    goal = storable(goal).strip()
    if not 0 < len(goal) <= LONGEST_GOAL:
        raise ValidationError({"goal": f"A goal needs between 1 and {LONGEST_GOAL:,} characters."})
    definition = _definition(project, Question.Type(type))
    run = services.request(
        project, user, definition=definition, kind=Run.Kind.QUESTION, subject=goal, purpose=f"question:{type}"
    )
    return Question.objects.get(pk=run.pk)


def _definition(project: Project, type: Question.Type) -> Definition:
    searches = Connection.objects.filter(project=project, kind=Kind.SEARXNG)
    usable = [connection for connection in searches if not connection.why_unusable()][:MOST_TOOLS]
    agent = Agent(
        project=project,
        slug="question",
        name=type.label,
        prompt=prompt(f"runs/prompts/questions/{type}.txt", web=bool(usable)),
        lookups=list(LOOKUPS),
        max_turns=TURNS,
        privacy_input=project.privacy_input,
        privacy_output=project.privacy_output,
    )
    definition = define(project, agent, connections=usable)
    if definition.model.provider:
        return definition
    return definition.model_copy(update={"problem": "The project has no provider to ask. An admin can add one."})


@transaction.atomic
def save_insight(question: Question, user: User, title: str = "") -> Insight:
    """Saving it again only renames it."""
    values = {"project": question.project, "text": answer_of(question), "saved_by": str(user)}
    values["title"] = title or shorten(" ".join(question.subject.split()), 255)
    insight, is_new = Insight.objects.get_or_create(run=question, defaults=values)
    if is_new:
        Output.objects.create(run=question, item=insight)
    elif title:
        insight.title = title
        insight.save(update_fields=["title"])
    return insight


def description_from(question: Question, text: str = "") -> str:
    """For a task: the answer or a part of it, and where its citations can be opened."""
    source = f"From question {question.pk}: {settings.LINK_BASE}{question.get_absolute_url()}"
    return f"{shorten(text or answer_of(question), LONGEST_DESCRIPTION)}\n\n{source}"


@transaction.atomic
def create_task(question: Question, **values: Any) -> Task:
    task = save_task(Task(project=question.project, description=description_from(question)), **values)
    Output.objects.create(run=question, item=task)
    return task


@transaction.atomic
def create_tasks(question: Question, items: list[Item]) -> list[Task]:
    answer_of(question)
    if not 0 < len(items) <= MOST_ITEMS:
        raise ValidationError(f"Choose between 1 and {MOST_ITEMS} items.")
    return [
        create_task(question, title=item.title, description=description_from(question, item.description or item.title))
        for item in items
    ]


def answer_of(question: Question) -> str:
    if question.is_live or not question.answer:
        raise Conflict(f"The question has no answer{' yet' if question.is_live else ''}.")
    return question.answer
