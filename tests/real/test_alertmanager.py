import contextlib

import yaml

from tests.real.monitoring import Exporter, alertmanager, prometheus
from tests.support.loopback import eventually
from tests.support.model import call, calls, says


def test_a_prometheus_rule_opens_an_incident_that_is_investigated_and_resolves(on_each_database, scripted, tmp_path):
    firstwatch = on_each_database
    firstwatch.environment |= {"OPENAI_BASE_URL": scripted.base_url, "OPENAI_MODEL": "scripted"}
    scripted.script(calls(call("read_events", source="alertmanager")), says('**Likely:** "Mail is piling up" [E4]'))
    firstwatch.serve()
    (receiver,) = yaml.safe_load(firstwatch.output.partition("first project:")[2])[
        "receivers"
    ]  # just as it was printed

    with (
        contextlib.closing(Exporter()) as exporter,
        alertmanager(tmp_path, receiver) as manager,
        prometheus(tmp_path, exporter, [manager]),
    ):
        exporter.depth = 99
        (run,) = eventually(lambda: firstwatch.listed("runs/", "main", status="completed"), 60)
        (incident,) = firstwatch.listed("incidents/", "main")
        timeline = firstwatch.listed(f"incidents/{incident['id']}/timeline/", "main")
        assert (incident["status"], incident["severity"], run["turns"]) == ("open", "critical", 2)
        assert [entry["text"] for entry in timeline if entry["kind"] == "note"] == [run["answer"]]
        assert firstwatch.listed("alerts/", "main")[0]["rule"] == "queue_depth > 10"

        exporter.depth = 0
        eventually(lambda: firstwatch.listed("incidents/", "main", status="resolved"), 60)
