"""Takes one claimed run from its last saved step to its end, and names every way out."""

import contextlib
import logging

from django.db import InterfaceError, OperationalError

from policies.base import db, rows
from policies.base.db import lock
from policies.privacy.levels import Blocked, Masked
from policies.privacy.masker import each_text
from runs import endings
from runs.actions.perform import perform
from runs.findings import citations
from runs.findings.models import Finding
from runs.findings.services import publish_brief, want_brief
from runs.loop.asking import DoesNotFit
from runs.loop.context import brief_in, open_context
from runs.loop.investigate import Answer, investigate
from runs.loop.session import LeaseLost, Session
from runs.models import Run, Step

log = logging.getLogger(__name__)


async def drive(run: Run) -> None:
    # With the database away nothing can be recorded: the lease runs out, and the run goes on from its last step.
    with contextlib.suppress(LeaseLost, OperationalError, InterfaceError):
        try:
            await _drive(await db.read(Session, run))
        except (LeaseLost, OperationalError, InterfaceError):
            raise
        except Blocked as block:
            await db.write(_abandon, run, Run.Status.BLOCKED, str(block))
        except Exception as error:
            log.exception("Run %s failed", run.pk)
            reason = f"An internal error stopped the run ({type(error).__name__}). See the server's log."
            await db.write(_abandon, run, Run.Status.FAILED, reason)


async def _drive(session: Session) -> None:
    if not session.steps:
        await open_context(session)
    if not session.of_kind(Step.Kind.ANSWER):
        try:
            answer = Answer("", missing) if (missing := _missing_model(session)) else await investigate(session)
        except DoesNotFit as error:
            return await _end_without_model(session, Run.Status.FAILED, str(error))
        if not answer.text:
            status = Run.Status.DEGRADED if session.incident else Run.Status.FAILED
            return await _end_without_model(session, status, answer.doubt)
        _record(session, answer)
    if await perform(session):
        outcome = session.of_kind(Step.Kind.ANSWER)[0].detail
        status = Run.Status.DEGRADED if outcome["doubt"] else Run.Status.COMPLETED
        await session.save(lambda: endings.end(session.run, status, outcome["doubt"] or outcome["remark"]))


def _missing_model(session: Session) -> str:
    if session.gateway is None:
        return "The project has no provider, so no model was asked. An admin can add one."
    if not session.definition.model.name:
        return f"The provider {session.definition.model.provider} has no default model. An admin can set one."
    return ""


def _record(session: Session, answer: Answer) -> None:
    reveal = session.masker.reveal
    session.run.answer = reveal(answer.text)
    session.finding = finding = Finding(
        project_id=session.project.pk,
        incident=session.incident,
        run_id=session.run.pk,
        author=session.definition.name,
        text=session.run.answer,
        confidence=citations.confidence_of(answer.text),
        doubt=answer.doubt,
        evidence=each_text(citations.cited_evidence(answer.text, session.evidence), reveal),
        brief=brief_in(session),
    )
    session.add(
        Step.Kind.ANSWER,
        Masked(answer.text),
        effect=lambda: rows.insert([finding]),
        doubt=answer.doubt,
        remark=answer.remark,
    )


async def _end_without_model(session: Session, status: str, reason: str) -> None:
    if (incident := session.incident) and (brief := brief_in(session)):
        session.run.answer = brief["text"] if status == Run.Status.DEGRADED else ""
        words = Masked("The brief stands in as the incident's note, unless the incident has a note already.")
        session.add(
            Step.Kind.ACTION, words, name="brief", effect=lambda: publish_brief(incident, brief, reason, session.run)
        )
    await session.save(lambda: endings.end(session.run, status, reason))


def _abandon(held: Run, status: str, reason: str) -> None:
    """Ends the run as it was last saved: nothing that was under way is kept."""
    lock("admission", held.project_id)
    stored = Run.objects.filter(pk=held.pk, status=Run.Status.RUNNING, claims=held.claims).select_for_update()
    if run := stored.first():
        run.tokens, run.in_flight = held.tokens, held.in_flight
        if status == Run.Status.FAILED:
            want_brief(run)
        endings.end(run, status, reason)
