"""Presidio with our own recognisers, set up to need neither a model nor a network."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import spacy
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from presidio_analyzer import AnalyzerEngine, EntityRecognizer, RecognizerRegistry, RecognizerResult
from presidio_analyzer.context_aware_enhancers import ContextAwareEnhancer
from presidio_analyzer.nlp_engine import NoOpNlpEngine
from presidio_anonymizer import AnonymizerEngine
from presidio_anonymizer.entities import OperatorConfig
from presidio_anonymizer.entities import RecognizerResult as Hit

from policies.privacy import logs
from policies.privacy.recognisers import addresses, emails, phones, usernames
from policies.privacy.scanning import KINDS, Leads, Scanner, Span, follow

_BATCH = 50  # the anonymizer copies the text for each hit
_NER_PIECE = 50_000

scanner = Scanner(
    logs.RULES | {"EMAIL": emails.RULES, "PHONE": phones.RULES, "ADDRESS": addresses.RULES, "USERNAME": usernames.RULES}
)


class _Rules(EntityRecognizer):
    """One kind. The scanner's leads reach it in the place of a language model's tokens."""

    name: str

    def load(self) -> None:
        pass

    def analyze(self, text: str, entities: list[str], nlp_artifacts: Any = None) -> list[RecognizerResult]:
        return [RecognizerResult(self.name, start, end, 1.0) for start, end in self.spans(text, nlp_artifacts)]

    def spans(self, text: str, leads: Leads) -> Any:
        return follow(leads[self.name])


class _People(_Rules):
    def spans(self, text: str, leads: Leads) -> Iterator[tuple[int, int]]:
        model, start = _ner(settings.NER_MODEL), 0
        while start < len(text):
            end = start + _NER_PIECE
            if end < len(text):
                end = max(text.rfind("\n", end - 2000, end), 0) or max(text.rfind(" ", end - 2000, end), 0) or end
            for entity in model(text[start:end]).ents:
                # Such models take ids, and our own placeholders, for names.
                is_name = not any(c.isdigit() or c in "_=/<>" for c in entity.text) and entity.text not in KINDS
                if entity.label_ in ("PERSON", "PER") and is_name:
                    yield start + entity.start_char, start + entity.end_char
            start = end


@cache
def _ner(name: str) -> Any:
    try:
        return spacy.load(name)
    except OSError:
        raise ImproperlyConfigured(f"FIRSTWATCH_NER_MODEL is “{name}”, which is no installed spaCy model.") from None


class _NoContext(ContextAwareEnhancer):
    def enhance_using_context(self, text: str, raw_results: Any, *args: Any, **kwargs: Any) -> Any:
        return raw_results


class _Anonymizer(AnonymizerEngine):
    def _remove_conflicts_and_get_text_manipulation_data(self, analyzer_results: Any, *args: Any) -> Any:
        """Our spans never overlap, and Presidio's search for overlaps is quadratic."""
        return analyzer_results


_analyzer = AnalyzerEngine(
    registry=RecognizerRegistry([(_People if kind == "PERSON" else _Rules)([kind], name=kind) for kind in KINDS]),
    nlp_engine=NoOpNlpEngine([{"lang_code": "en", "model_name": "none"}]),
    context_aware_enhancer=_NoContext(0, 0, 0, 0),
)
_anonymizer = _Anonymizer()


def find(text: str, leads: Leads) -> list[Span]:
    if settings.NER_MODEL:
        leads = leads | {"PERSON": []}
    if not leads:
        return []
    hits = _analyzer.analyze(text, "en", list(leads), nlp_artifacts=leads)  # type: ignore[arg-type]
    return [Span(hit.start, hit.end, hit.entity_type) for hit in hits]


def replace(text: str, spans: list[Span], placeholders: list[str]) -> str:
    pieces, done = [], 0
    for at in range(0, len(spans), _BATCH):
        batch, names = spans[at : at + _BATCH], placeholders[at : at + _BATCH]
        # With no value of its own, Presidio's `replace` writes the hit's type between angle brackets.
        hits = [
            Hit(name[1:-1], start - done, end - done, 1.0) for (start, end, _), name in zip(batch, names, strict=True)
        ]
        piece, operators = text[done : batch[-1].end], {"DEFAULT": OperatorConfig("replace")}
        pieces.append(_anonymizer.anonymize(piece, hits, operators, merge_entities_with_spaces=False).text)
        done = batch[-1].end
    return "".join(pieces) + text[done:]
