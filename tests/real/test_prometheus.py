import time

import httpx2

from incidents.connections.mcp.schemas import name_for
from tests.real.monitoring import Exporter, prometheus
from tests.support.installation import triggered_agent
from tests.support.loopback import eventually
from tests.support.mcp_server import mcp_server
from tests.support.model import GROUNDED, call, calls, says
from tests.support.senders import alertmanager_body


def test_one_file_sets_up_an_agent_that_reads_a_real_prometheus_and_an_mcp_server(installation, scripted, tmp_path):
    exporter = Exporter()
    with prometheus(tmp_path, exporter) as url, mcp_server() as (address, _):
        tool = {"operations": ["deploys.list"], "read_only_tools": ["deploys.list"]}
        connections = [
            {"slug": "metrics", "kind": "prometheus", "url": url},
            {"slug": "ci", "kind": "mcp", "url": address, **tool},
        ]
        agent = triggered_agent(tools={"connections": ["metrics", "ci"]})
        installation.apply(scripted, connections=connections, agents=[agent])
        installation.serve()

        def has(query):
            return httpx2.get(f"{url}/api/v1/query", params={"query": query}, trust_env=False).json()["data"]["result"]

        eventually(lambda: has("count_over_time(queue_depth[1m]) > 2"), 60)
        exporter.depth = 40
        eventually(lambda: has("queue_depth == 40"))
        time.sleep(1)
        asked = [{"query": query, "minutes": 1} for query in ("queue_depth", "absent_thing", "rate(queue_depth)")]
        made = [
            *[call("query_metrics", f"query_{at}", **one) for at, one in enumerate(asked)],
            call("find_metrics", "names", contains="queue"),
            call("find_metrics", "labels", labels_of="queue_depth"),
            call(name_for("ci", "deploys.list"), "mcp", service="mailer"),
        ]
        scripted.by_turn(calls(*made), says(GROUNDED))
        installation.post("prom", alertmanager_body({"alertname": "QueueDeep"}))
        eventually(
            lambda: [run for run in installation.listed("runs/", status="completed") if run["agent"] == "helper"]
        )
    exporter.close()
    changed, empty, wrong, names, labels, from_mcp = scripted.results()
    assert "CHANGED at" in changed and "from 0 to 40" in changed and len(changed) < 400
    assert "] No data" in empty and wrong.startswith("Error:") and "expected type range vector" in wrong
    assert names.endswith("queue_depth") and "service: mailer" in labels and "2.14.0 went out" in from_mcp
