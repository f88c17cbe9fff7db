from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction

from incidents import services as incidents
from incidents.models import Entry
from policies.base.db import lock
from policies.base.text import storable
from runs.backtests.models import Grade
from runs.findings.models import Finding
from runs.models import Run


@transaction.atomic
def grade(run: Run, user: User, verdict: str, true_cause: str = "") -> Grade:
    """Replaces any earlier grade of the run's finding. The timeline keeps each."""
    lock("incidents", run.project_id)
    finding = Finding.objects.filter(run=run).select_related("incident").first()
    if finding is None or finding.incident is None:
        raise ValidationError({"run": "This run has no finding about an incident."})
    given = Grade(project_id=run.project_id, finding=finding, verdict=verdict, graded_by=str(user))
    given.true_cause = storable(true_cause.strip())
    if len(given.true_cause) > Grade.LONGEST_CAUSE:
        raise ValidationError({"true_cause": f"The true cause has at most {Grade.LONGEST_CAUSE:,} characters."})
    given.clean_fields()
    given.pk = Grade.objects.filter(finding=finding).values_list("pk", flat=True).first()
    given.save()
    cause = f" The true cause: {given.true_cause}" if given.true_cause else ""
    words = "partly right" if verdict == Grade.Verdict.PARTLY else verdict
    # As a comment, the true cause is what the briefs of similar incidents quote.
    kind = Entry.Kind.COMMENT if cause else Entry.Kind.EVENT
    incidents.write(finding.incident, kind, str(user), f"{finding.author} was graded {words}.{cause}")
    return given
