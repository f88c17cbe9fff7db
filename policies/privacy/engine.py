"""Presidio, set up to need neither a model nor a network."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from presidio_analyzer import AnalyzerEngine, EntityRecognizer, RecognizerRegistry, RecognizerResult
from presidio_analyzer.context_aware_enhancers import ContextAwareEnhancer
from presidio_analyzer.nlp_engine import NoOpNlpEngine
from presidio_anonymizer import AnonymizerEngine
from presidio_anonymizer.entities import OperatorConfig
from presidio_anonymizer.entities import RecognizerResult as Hit

from policies.privacy.finders import FINDERS

_BATCH = 100  # Presidio's anonymizer is quadratic in the number of hits


class Span(NamedTuple):
    start: int
    end: int
    type: str


class _Recognizer(EntityRecognizer):
    def load(self) -> None:
        pass

    def analyze(self, text: str, entities: list[str], nlp_artifacts: Any = None) -> list[RecognizerResult]:
        kind = self.supported_entities[0]
        return [RecognizerResult(kind, start, end, 1.0) for start, end in FINDERS[kind](text)]


class _NoContext(ContextAwareEnhancer):
    def enhance_using_context(self, text: str, raw_results: Any, *args: Any, **kwargs: Any) -> Any:
        return raw_results


@cache
def _engines() -> tuple[AnalyzerEngine, AnonymizerEngine]:
    analyzer = AnalyzerEngine(
        registry=RecognizerRegistry([_Recognizer([kind], name=kind) for kind in FINDERS]),
        nlp_engine=NoOpNlpEngine([{"lang_code": "en", "model_name": "none"}]),
        context_aware_enhancer=_NoContext(0, 0, 0, 0),
    )
    return analyzer, AnonymizerEngine()


def find(text: str) -> list[Span]:
    """In reading order, without overlaps: spans that overlap become one, of the gravest kind."""
    gravity = list(FINDERS).index
    spans: list[Span] = []
    for hit in sorted(_engines()[0].analyze(text, "en", list(FINDERS)), key=lambda hit: hit.start):
        if spans and hit.start < spans[-1].end:
            last = spans.pop()
            spans.append(Span(last.start, max(last.end, hit.end), min(last.type, hit.entity_type, key=gravity)))
        else:
            spans.append(Span(hit.start, hit.end, hit.entity_type))
    return spans


def replace(text: str, spans: list[Span], placeholder: Callable[[str, str], str]) -> str:
    pieces, done = [], 0
    for at in range(0, len(spans), _BATCH):
        batch = spans[at : at + _BATCH]
        operators = {
            str(n): OperatorConfig("replace", {"new_value": placeholder(kind, text[start:end])})
            for n, (start, end, kind) in enumerate(batch)
        }
        hits = [Hit(str(n), start - done, end - done, 1.0) for n, (start, end, _) in enumerate(batch)]
        piece = text[done : batch[-1].end]
        pieces.append(_engines()[1].anonymize(piece, hits, operators, merge_entities_with_spaces=False).text)
        done = batch[-1].end
    return "".join(pieces) + text[done:]
