import subprocess
import time

from tests.real.monitoring import Exporter, prometheus
from tests.real.programs import program
from tests.support.installation import triggered_agent
from tests.support.loopback import eventually
from tests.support.senders import alertmanager_body


def history(now):
    """An hour in which payments slows and begins to fail four minutes before the end."""
    for service in ("catalog", "payments"):
        for name, usual, broken in (
            ('http_requests_total{code="200",', 10, 4),
            ('http_requests_total{code="503",', 0, 6),
            ("http_request_duration_seconds_sum{", 1, 30),
            ("http_request_duration_seconds_count{", 10, 10),
            ("process_cpu_seconds_total{", 0.2, 0.2),
        ):
            total = 0
            for ago in range(3900, 0, -15):
                if total := total + 15 * (broken if service == "payments" and ago < 240 else usual):
                    yield f'{name}job="{service}"}} {total} {now - ago}\n'


def test_the_brief_finds_the_service_in_a_real_prometheus(installation, tmp_path):
    firstwatch, exporter = installation, Exporter()
    (tmp_path / "history").write_text("".join([*history(int(time.time())), "# EOF\n"]))
    backfill = [program("promtool"), "tsdb", "create-blocks-from", "openmetrics", "history", "tsdb"]
    subprocess.run(backfill, cwd=tmp_path, check=True, capture_output=True)
    with prometheus(tmp_path, exporter) as url:
        agent = triggered_agent(tools={"connections": ["metrics"], "sources": ["events"]})
        eventually(lambda: firstwatch.http.get(f"{url}/-/ready").is_success)
        firstwatch.apply(connections=[{"slug": "metrics", "kind": "prometheus", "url": url}], agents=[agent])
        firstwatch.serve()
        firstwatch.post("events", [{"kind": "log", "service": "web", "message": f"served {n}"} for n in range(5000)])
        firstwatch.post("prom", alertmanager_body({"alertname": "Slow"}))
        (run,) = eventually(lambda: firstwatch.listed("runs/", status="degraded"), 60)
    exporter.close()
    for words in ("first suspect is payments", "`5xx share(http_requests_total)` rose from 0 to 0.6", "from 0.1 to 3"):
        assert words in run["answer"]
    assert "5,000 log lines" in run["answer"] and "Not looked at" not in run["answer"]
