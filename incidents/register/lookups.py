"""The register's answers, as text for a model."""

from datetime import date
from typing import Any

from django.db.models import Q

from incidents.register import standing
from incidents.register.models import KINDS, Control, Evidence, Framework, Record, Risk
from incidents.register.vocabulary import plain, states_of
from incidents.register.words import passage, score, words_in
from policies.base.text import nearest
from policies.models import Project

PAGE = 60
MOST_WORDS = 12
DETAILS = ("category", "collected_on", "location", "version", "treatment")
EMPTY = "The register is empty. An editor can import records."


class BadLookup(Exception):
    """Says how to mend the call."""


class Register:
    def __init__(self, project: Project, today: date) -> None:
        self.project, self.today = project, today

    def listed(self, kind: str, framework: str, status: list[str], overdue: bool, offset: int) -> str:
        rows = self._rows(kind, framework)
        if status:
            rows = rows.filter(status__in=[self._state(kind, said) for said in status])
        if overdue:
            rows = rows.filter(review_due__lt=self.today)
        rows, total = standing.worst_first(rows) if kind == "risks" else rows, rows.count()
        lines = [f"Matching {kind}: {total} of {self._rows(kind, framework).count()}. Today is {self.today}."]
        lines += [f"- {self._line(record)}" for record in rows.defer("text", "folded")[offset : offset + PAGE]]
        return "\n".join(lines + ([f"(More from offset {offset + PAGE}.)"] if total > offset + PAGE else []))

    def read(self, kind: str, ref: str) -> str:
        rows, number = self._rows(kind), ref.removeprefix("#")
        by_id = Q(pk=number) if ref.startswith("#") and number.isdecimal() and len(number) < 18 else Q(pk=None)
        found = rows.filter(ref__iexact=ref)[:5] or rows.filter(by_id | Q(title__iexact=ref))[:5]
        if not found:
            raise BadLookup(f"None of the {kind} has that reference. Use one that a list or a search gave.")
        return "\n\n".join(map(self._whole, found))

    def search(self, text: str, kinds: list[str], overdue: bool = False) -> str:
        """The closest records of each kind, each with its passage and with what speaks for or against relying on it."""
        if not (words := words_in(text)[:MOST_WORDS]):
            raise BadLookup("Give words that the records would use.")
        most, lines = 20 if len(kinds) == 1 else 4, []
        for kind in kinds:
            found, total = self._closest(kind, words, overdue, most)
            lines.append(f"{kind.capitalize()} with any of the words: {total}{', the closest first' * (total > 1)}.")
            for record in found:
                absent = [word for word in words if word not in record.folded]
                lines.append(
                    f"- {self._line(record)}{f' (has {len(words) - len(absent)} of {len(words)} words)' * bool(absent)}"
                )
                lines += [f"  {passage(record.text, words)}"] if record.text else []
                lines += [f"  {self._backing(record)}"] if isinstance(record, Control) else []
        return "\n".join([f"Today is {self.today}.", *lines])

    def summary(self) -> str:
        tallies = standing.tallies(self.project, self.today)
        if not any(tally.total for tally in tallies):
            return EMPTY
        lines = [f"Today is {self.today}.", "Records:"]
        for tally in tallies:
            late = f"; {tally.overdue} overdue for review" if tally.overdue else ""
            lines.append(f"- {tally.name}: {tally.total}" + (f" ({tally.spread}{late})" if tally.total else ""))
        lines.append("Frameworks:")
        for done in standing.progress(self.project).values():
            share = f"{done.implemented} of {done.applicable} applicable controls implemented, {done.percent}%"
            lines.append(f"- {done.name}: {share} ({done.spread})" if done.total else f"- {done.name}: no controls")
        current = Evidence.objects.filter(project=self.project, status=Evidence.Status.VALID)
        claimed = self._rows("controls").filter(status=Control.Status.IMPLEMENTED)
        bare = claimed.exclude(evidence__in=current.exclude(review_due__lt=self.today)).count()
        return "\n".join([*lines, f"Implemented controls without current evidence: {bare}.", *self._risks()])

    def _risks(self) -> list[str]:
        if not (risks := standing.standing_risks(self.project)):
            return []
        return [
            f"Risks that are neither mitigated nor closed: {len(risks)}. A score is likelihood × impact, up to 25.",
            f"- by level: {standing.spread_of(risk.level for risk in risks)}",
            f"- by category: {standing.spread_of(risk.category or 'in none' for risk in risks)}",
            "The worst:",
            *(f"- {self._line(risk)}" for risk in risks[:5]),
        ]

    def _rows(self, kind: str, framework: str = "") -> Any:
        rows = KINDS[kind].objects.filter(project=self.project)
        rows = rows.select_related("framework") if kind == "controls" else rows
        if not framework:
            return rows
        if kind == "regulations":
            return rows.filter(regulation__icontains=framework)
        if kind not in ("controls", "evidence"):
            raise BadLookup(f"{kind.capitalize()} belong to no framework. Leave it out.")
        known = list(Framework.objects.filter(project=self.project))
        meant = [one for one in known if plain(framework) in (plain(one.slug), plain(one.name))]
        if not (meant := meant or [one for one in known if plain(framework) in plain(str(one))]):
            raise BadLookup(f"There is no such framework. {nearest(framework, [one.slug for one in known])}")
        if kind == "controls":
            return rows.filter(framework__in=meant)
        return rows.filter(pk__in=rows.filter(controls__framework__in=meant).values("pk"))

    def _state(self, kind: str, said: str) -> str:
        if state := states_of(KINDS[kind]).get(plain(said)):
            return state
        raise BadLookup(f"The states of {kind} are: {', '.join(KINDS[kind].Status.values)}.")

    def _closest(self, kind: str, words: list[str], overdue: bool, most: int) -> tuple[list[Any], int]:
        rows = self._rows(kind).filter(review_due__lt=self.today) if overdue else self._rows(kind)
        anywhere = [(Q(folded__contains=word), 1.0) for word in words]
        in_title = [(Q(title__icontains=word), 0.5) for word in words]
        rows = rows.alias(closeness=score(anywhere + in_title)).filter(closeness__gt=0)
        return list(rows.order_by("-closeness", "pk")[:most]), rows.count()

    def _line(self, record: Any) -> str:
        within = str(record.framework) if isinstance(record, Control) else getattr(record, "regulation", "")
        facts = [record.get_status_display().lower()]
        if isinstance(record, Risk):
            scored = f", score {record.score:g} ({record.likelihood:g} × {record.impact:g})" if record.score else ""
            facts += [record.level + scored, *([f"possible loss {record.loss:,.2f}"] if record.loss else [])]
        facts += [f"owner {record.owner}"] if record.owner else []
        if record.review_due:
            facts.append(f"review {'overdue since' if record.is_overdue(self.today) else 'due'} {record.review_due}")
        return f"{record.ref or f'#{record.pk}'} {record.title}{f' [{within}]' if within else ''}: {'; '.join(facts)}"

    def _backing(self, control: Control) -> str:
        evidence = control.evidence.defer("text", "folded")[:20]
        return "Evidence: " + (" | ".join(map(self._line, evidence)) or "none is linked.")

    def _whole(self, record: Record) -> str:
        lines = [self._line(record)]
        lines += [
            f"{name.replace('_', ' ').capitalize()}: {said}" for name in DETAILS if (said := getattr(record, name, ""))
        ]
        if isinstance(record, Control):
            lines.append(self._backing(record))
        if isinstance(record, Evidence):
            lines += [f"Evidence of: {self._line(one)}" for one in record.controls.select_related("framework")[:PAGE]]
        return "\n".join([*lines, record.text]).strip()
