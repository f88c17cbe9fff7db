import gzip
import io
import json
from datetime import UTC, datetime

import pytest
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st

from incidents.brief import files

AT = 1_772_373_900  # 2026-03-01T14:05:00Z
ROWS = [
    (AT + 60 * n, service, "cpu", 9.5 if n >= 0 and service == "dé" else 1.5)
    for n in range(-9, 3)
    for service in ("web", "dé")
]
CSV = "time,service,metric,value\n" + "".join(
    f"{time},{service},{metric},{value}\n" for time, service, metric, value in ROWS
)


def analyze(folder, *options, at=AT, **contents):
    for name, content in contents.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        options += (f"--{name}", str(folder / name))
    call_command("analyze", "--at", str(at), *options, stdout=(out := io.StringIO()))
    return out.getvalue()


def test_metrics_are_read_however_they_were_saved(tmp_path):
    rfc = CSV
    for time, *_ in ROWS:
        rfc = rfc.replace(str(time), datetime.fromtimestamp(time, UTC).isoformat())
    for content in [
        gzip.compress(CSV.encode()),
        CSV.replace("\n", "\r\n").encode("utf-8-sig"),
        CSV.replace(",", "\t").encode("utf-16"),
        CSV.replace(",", ";").replace(".", ",").encode("cp1252"),
        "Exported today\n\n" + CSV.replace("time,service", '"Time", Service') + f",,,\n{AT},web,cpu,NaN\n",
        rfc,
        CSV.replace("0,web", "0000,web").replace("0,dé", "0000,dé") + f"{AT},web,cpu,n/a\n",
    ]:
        (suspect,) = json.loads(analyze(tmp_path, "--json", at="2026-03-01T15:05:00+01:00", metrics=content))[
            "suspects"
        ]
        assert (suspect["service"], suspect["reasons"]) == ("dé", ["`cpu` rose from 1.5 to 9.5"])


def test_a_change_to_a_service_in_trouble_is_one_of_its_reasons(tmp_path):
    change = json.dumps({"kind": "change", "time": AT - 120, "service": "dé", "title": "Deploy 7", "ref": "4f2a"})
    brief = analyze(tmp_path, metrics=CSV, changes=change, calls="caller,callee\nweb,dé\n")
    assert "   - Changed at 14:03 UTC, 2 min before the onset: `Deploy 7` (`4f2a`)" in brief


def test_plain_text_logs_give_their_time_and_service(tmp_path):
    for written, service, message in [
        ("2026-03-01T14:05:00Z it broke", "app", "it broke"),
        ("2026-03-01 15:05:00,000 +0100 [db] it broke", "db", "[db] it broke"),
        (f"{AT} ERROR it broke\n  at Main.run", "app", "ERROR it broke\n  at Main.run"),
        ("db-1  | 2026/03/01 14:05:00 it broke", "db", "it broke"),
        ("Mar  1 14:05:00 host db[12]: it broke", "db", "it broke"),
        ('10.0.0.1 [01/Mar/2026:14:05:00 +0000] "GET /" 502', "app", '10.0.0.1 "GET /" 502'),
        ("time=2026-03-01T14:05:00Z service=db msg=broke", "db", "time= service=db msg=broke"),
    ]:
        (tmp_path / "app.log").write_text(written)
        assert files.logs(tmp_path / "app.log", AT) == [(AT, service, message, "")]


def test_a_file_that_cannot_be_read_gets_a_message_with_the_line(tmp_path):
    head, line = "time,service,metric,value\n", json.dumps({"time": AT, "message": "fine"})
    for option, content, message in [
        ("metrics", f"{head}{AT},a,cpu,1\n{AT},a,cpu,much\n", "line 3: “much” is not a number"),
        ("metrics", f"{head}01/02/2026,a,cpu,1\n", "line 2: “01/02/2026” is not a time"),
        ("metrics", f"{head}{AT},a,cpu,1,5\n", "line 2: it has 5 fields"),
        ("metrics", "when,what\n", "line 1: there is no header"),
        ("metrics", gzip.compress(CSV.encode())[:40], "metrics: Compressed file ended"),
        ("logs", f"{line}\n{line[:-3]}", "line 2: not valid JSON"),
        ("logs", f'{line}\n\n{{"time": {AT}}}', "line 3: “message” is missing"),
        ("logs", "it broke", "line 1: no line has a time"),
        ("changes", line, "line 1: “title” is missing"),
    ]:
        with pytest.raises(CommandError, match=message):
            analyze(tmp_path, **{option: content})
    with pytest.raises(CommandError, match="--at: “noon” is not a time"):
        analyze(tmp_path, at="noon", metrics=CSV)


def test_a_time_outside_the_data_is_pointed_out(tmp_path):
    assert "one side of `--at` only" in analyze(tmp_path, at=AT + 3600, metrics=CSV)


@given(st.text('0123456789,;"\n\r\0 {}[]:.-TZé', max_size=80), st.sampled_from(["", CSV, f"{AT} ", '{"time":']))
def test_any_file_is_read_or_refused_with_a_message(tmp_path, junk, start):
    for option in ("metrics", "logs", "changes"):
        try:
            assert analyze(tmp_path, **{option: start + junk}).startswith("**")
        except CommandError as error:
            assert option in str(error)
