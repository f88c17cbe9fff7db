import json
import sys
from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError

from config import commands
from policies.privacy.masker import Masker


class Command(commands.Command):
    help = "Masks personal data, cards and credentials in standard input."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--jsonl", action="store_true", help='Read {"text": ...} a line, and write the masked text with its spans.'
        )

    def handle(self, *args: Any, jsonl: bool, **options: Any) -> None:
        try:
            if not jsonl:
                sys.stdout.buffer.write(Masker().inbound(sys.stdin.buffer.read().decode(errors="replace")).encode())
                return
            for number, line in enumerate(sys.stdin.buffer, 1):
                if line.strip():
                    print(json.dumps(_redacted(_text_in(line, number))), flush=True)
        except ImproperlyConfigured as error:
            raise CommandError(error) from None


def _text_in(line: bytes, number: int) -> str:
    try:
        text = json.loads(line.decode(errors="replace"))["text"]
    except (ValueError, LookupError, TypeError, RecursionError):
        text = None
    if not isinstance(text, str):
        raise CommandError(f'Line {number} is not a JSON object with a "text" that is a string.')
    return text


def _redacted(text: str) -> dict[str, Any]:
    masker = Masker()
    spans = masker.find(text)
    return {"text": masker.replace(text, spans), "spans": [span._asdict() for span in spans]}
