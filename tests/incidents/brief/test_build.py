import asyncio
import csv
import gzip
import json
import time
from datetime import timedelta

import pytest
from aiohttp import web
from django.utils import timezone

from incidents.brief import build as building
from incidents.brief import outside
from incidents.brief.build import Reach, build
from incidents.models import Incident
from tests.incidents.brief.test_analyze import analyze
from tests.support.connections import Site, connect
from tests.support.installation import SHARED
from tests.support.model import GROUNDED, says
from tests.support.workers import run_async, work

CASES = SHARED / "rca" / "cases"


def outage(shop, now=None):
    now, events = now or time.time(), []
    for ago in range(1800, 0, -30):
        said = "ERROR no connection for bob@example.com" if ago <= 300 else "charged"
        events.append({"kind": "log", "time": now - ago, "service": "payments", "message": said})
        for service in ("payments", "checkout"):
            value = 900 if ago <= 300 else 100 + ago % 7
            events.append(
                {"kind": "reading", "time": now - ago, "service": service, "metric": "latency", "value": value}
            )
    events.append({"kind": "change", "time": now - 400, "service": "payments", "title": "Deploy 2", "ref": "4f2a"})
    shop.post("events", events)


def reach(shop, until=None, connections=()):
    sources = list(shop.project.source_set.values_list("pk", flat=True))
    return Reach(sources, [one.pk for one in connections], until or timezone.now())


def brief(shop, incident, **options):
    return run_async(build(incident, reach(shop, **options)))


def test_the_page_shows_the_suspects_with_their_charts_once_with_or_without_a_model(shop, scripted):
    shop.agent(actions=[{"type": "annotate"}])
    outage(shop)
    shop.run(incident=(incident := shop.alert()))
    page = shop.page(f"incidents/{incident.pk}/", "viewer")
    assert "The first suspect is payments" in page and 'class="spark' in page
    assert page.count('class="suspects"') == 1 and "bob@example.com" not in page

    shop.use(scripted)
    shop.agent("second", actions=[{"type": "annotate"}])
    scripted.script(says(GROUNDED), says(GROUNDED))
    for agent in ("helper", "second"):
        shop.run(agent, incident)
    page = shop.page(f"incidents/{incident.pk}/", "viewer")
    assert page.count('class="suspects"') == 1 and "Deploy 2" in page and "bob@example.com" not in page


def test_a_brief_draws_only_on_its_own_sources_and_on_what_was_known(shop):
    outage(shop)
    incident = shop.alert()
    assert "5 min before the alert" in brief(shop, incident).text
    assert "payments" not in run_async(build(incident, Reach([], [], timezone.now()))).text
    earlier = brief(shop, incident, until=timezone.now() - timedelta(seconds=450)).text
    assert "Nothing stands out" in earlier and "Deploy" not in earlier


def test_an_alert_older_than_all_events_is_looked_at_from_when_it_arrived(shop):
    outage(shop)
    shop.post("events", {"title": "Slow", "time": time.time() - 30 * 86400})
    assert "first suspect is payments" in brief(shop, Incident.objects.get()).text


def test_similar_incidents_come_with_what_was_said_of_them_by_then(shop):
    past, other = shop.alert("PoolFull"), shop.alert("DiskFull")
    shop.submit(f"incidents/{past.pk}/comment/", {"text": "Raised the pool to 50."})
    for incident in (past, other):
        shop.submit(f"incidents/{incident.pk}/resolve/")
    shop.apply(policies=[{"slug": "everything", "group_by": ["alertname", "zone"]}])
    shop.alert("PoolFull", zone="b")
    incident, then = Incident.objects.first(), timezone.now()
    shop.submit(f"incidents/{past.pk}/comment/", {"text": "Hindsight."})
    text = brief(shop, incident, until=then).text
    assert f"#{past.pk} `PoolFull`" in text and "Raised the pool to 50." in text
    assert "DiskFull" not in text and "Hindsight" not in text


def test_a_storm_shares_one_survey(shop, django_assert_num_queries):
    outage(shop)
    for n in range(5):
        shop.alert(f"Alert{n}")
    incidents, within = list(Incident.objects.select_related("project")), reach(shop)
    brief(shop, incidents[0])

    async def all_at_once():
        return await asyncio.gather(*(build(incident, within) for incident in incidents))

    with django_assert_num_queries(2 * len(incidents) + 1):
        assert all("first suspect is payments" in one.text for one in run_async(all_at_once()))


def test_much_telemetry_goes_to_a_process_and_gives_the_same_brief(shop, monkeypatch):
    outage(shop)
    incident = shop.alert()
    here = brief(shop, incident)
    monkeypatch.setattr(building, "LITTLE", 10)
    monkeypatch.setattr(building, "survey", None)
    assert brief(shop, incident) == here


@pytest.mark.skipif(not CASES.exists(), reason="The public cases are not here.")
@pytest.mark.parametrize("name", ["petshop/test-issue_14", "trainticket/2023-01-29-22"])
def test_a_case_sent_through_the_intake_has_the_same_first_suspect(shop, tmp_path, name):
    case, given = json.loads((CASES / name / "case.json").read_text()), {}
    for path in (CASES / name).glob("*.[cj]s[vo]*"):
        given[path.name.partition(".")[0]] = (
            gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        )
    del given["case"]
    first = json.loads(analyze(tmp_path, "--json", "--alerting", case.get("alerting", ""), at=case["at"], **given))
    assert first["suspects"][0]["service"] == case["root_cause"]

    shop.apply(calls=list(csv.DictReader(given.get("calls", b"").decode().splitlines())))
    shop.agent("root-cause-too", triggers=[{"when": "incident_created", "policy": "everything"}])
    readings = csv.DictReader(given["metrics"].decode().splitlines())
    events = [row | {"kind": "reading"} for row in readings if float(row["time"]) > case["at"] - 7300]
    events += [json.loads(line) | {"kind": "log"} for line in given.get("logs", b"").splitlines()]
    for at in range(0, len(events), 4000):
        assert shop.post("events", events[at : at + 4000]).status_code == 200
    shop.post("events", {"title": "Trouble", "time": case["at"], "service": case.get("alerting")})
    work()
    assert Incident.objects.get().findings.get().brief["data"]["suspects"][0]["service"] == case["root_cause"]


def answer(data):
    return {"status": "success", "data": data}


def matrix(request):
    start, end, step = (float(request.query[key]) for key in ("start", "end", "step"))
    times = [start + step * n for n in range(round((end - start) / step) + 1)]
    broken = "pool_waiting" in request.query["query"]
    values = [[at, "40" if broken and at > end - 200 else "1"] for at in times]
    return answer({"resultType": "matrix", "result": [{"metric": {"job": "payments"}, "values": values}]})


def streams(request):
    start, end, now = int(request.query["start"]), int(request.query["end"]), int(time.time()) // 10 * 10
    lines = [
        (now - ago, "ERROR no connection" if ago < 200 else "WARN timeout, retried") for ago in range(10, 3000, 10)
    ]
    values = [[f"{at}000000000", said] for at, said in lines if start <= at * 10**9 < end][
        : int(request.query["limit"])
    ]
    return answer({"resultType": "streams", "result": [{"stream": {"app": "payments"}, "values": values}]})


@pytest.fixture
def site():
    made = Site(
        {
            "/api/v1/label/__name__/values": answer(["up", "db_pool_waiting", "go_threads", "http_requests_total"]),
            "/api/v1/query_range": matrix,
            "/loki/api/v1/labels": answer(["app", "pod"]),
            "/loki/api/v1/query_range": streams,
        }
    )
    yield made
    made.close()


def test_prometheus_and_loki_are_read_in_place(shop, site, monkeypatch):
    both, incident = [connect(shop, kind, kind, site.url) for kind in ("prometheus", "loki")], shop.alert()
    text = brief(shop, incident, connections=both).text
    assert "`db_pool_waiting` rose from 1 to 40" in text and "`ERROR no connection`" in text
    assert "Not looked at" not in text and "retried" not in text

    monkeypatch.setattr(outside, "MOST_LINES", 30)
    text = brief(shop, incident, connections=both).text
    assert "`ERROR no connection`" in text and "all but two samples" in text and "retried" not in text


def test_what_could_not_be_looked_at_is_said(shop, site, monkeypatch):
    both = [connect(shop, kind, kind, site.url) for kind in ("prometheus", "loki")]

    async def slow(request):
        await asyncio.sleep(0 if "pool" in request.query["query"] else 1)
        return matrix(request)

    site.pages["/api/v1/query_range"] = slow
    site.pages["/loki/api/v1/labels"] = lambda _: web.Response(status=503, text="not ready")
    monkeypatch.setattr(outside, "DEADLINE", 0.5)
    text = brief(shop, shop.alert(), connections=both).text
    assert "`db_pool_waiting` rose" in text
    assert "whatever it had not sent within 0.5 s" in text and "loki answered 503. not ready" in text


def test_a_call_is_listed_once_and_joins_two_services(shop):
    call = {"caller": "web", "callee": "db"}
    assert [shop.api("post", "calls/", call, "editor").status_code for _ in range(2)] == [201, 400]
    assert "other than the caller" in shop.api("post", "calls/", call | {"callee": "web"}).text
