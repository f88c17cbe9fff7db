import gc
import json
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from config.commands import Command as BaseCommand
from incidents.brief import files, words
from incidents.brief.ranking import rank
from incidents.brief.survey import survey
from incidents.brief.telemetry import Telemetry
from incidents.brief.writing import write


class Command(BaseCommand):
    help = "Works out the brief from files: what changed, and which service is the likeliest cause."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--at", required=True, metavar="TIME", help="When it began: RFC 3339 or epoch seconds.")
        for option, text in (
            ("metrics", "CSV with time,service,metric,value."),
            ("logs", "JSON Lines with time, service and message, or plain text."),
            ("changes", "JSON Lines with time, service and title."),
            ("calls", "CSV with caller,callee."),
        ):
            parser.add_argument(
                f"--{option}", type=Path, nargs="+", action="extend", default=[], metavar="F", help=text
            )
        parser.add_argument("--alerting", default="", metavar="SERVICE", help="The service that alerted.")
        parser.add_argument("--json", action="store_true", help="Prints JSON, and not Markdown.")

    def handle(self, *args: Any, **options: Any) -> None:
        if not any(options[name] for name in ("metrics", "logs", "changes")):
            raise CommandError("Give at least one of --metrics, --logs and --changes.")
        try:
            at = files.epoch(options["at"])
        except ValueError as error:
            raise CommandError(f"--at: {error}") from None
        gc.disable()  # it would walk millions of tuples again and again, and free none
        try:
            telemetry = _read(options, at)
            calls = [call for path in options["calls"] for call in files.calls(path)]
            found = survey(telemetry, at, onset=at)
        except files.BadFile as error:
            raise CommandError(str(error)) from None
        finally:
            gc.enable()
        suspects = rank(found, calls, options["alerting"])
        text = write(found, suspects).text
        listed = [
            {"service": one.service, "score": round(one.score, 2), "reasons": [clue.words for clue in one.clues]}
            for one in suspects
        ]
        whole = {"suspects": listed, "at": at, "not_looked_at": found.gaps, "text": text}
        encoding = sys.stdout.encoding or "utf-8"
        text = text.encode(encoding, "replace").decode(encoding)
        self.stdout.write(json.dumps(whole, indent=2) if options["json"] else text)


def _read(options: dict[str, Any], at: float) -> Telemetry:
    telemetry = Telemetry()
    for path in options["metrics"]:
        for key, points in files.metrics(path).items():
            telemetry.series.setdefault(key, []).extend(points)
    telemetry.lines = [line for path in options["logs"] for line in files.logs(path, at)]
    telemetry.changes = [change for path in options["changes"] for change in files.changes(path)]
    ends = [point[0] for points in telemetry.series.values() for point in (min(points), max(points))]
    for name, times in (("metrics", ends), ("logs", [line[0] for line in telemetry.lines])):
        if times and not min(times) < at <= max(times):
            span = f"{words.moment(min(times))} to {words.moment(max(times))}"
            telemetry.gaps.append(f"The {name} run from {span}, so they lie on one side of `--at` only.")
    return telemetry
