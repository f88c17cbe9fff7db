import re
import stat

import psutil

from tests.support.loopback import eventually
from tests.support.model import GROUNDED, call, calls, says
from tests.support.senders import alertmanager_body


def test_serve_needs_no_set_up_investigates_and_stops_cleanly(installation, scripted):
    installation.environment |= {"OPENAI_BASE_URL": scripted.base_url, "OPENAI_MODEL": "scripted"}
    scripted.script(calls(call("read_events", source="alertmanager")), says(GROUNDED))
    server = installation.serve()
    password = re.search(r"password (\S+)", installation.output)[1]
    token = re.search(r"credentials: (\S+)", installation.output)[1]

    installation.http.post(
        f"/ingest/main/alertmanager/?token={token}", json=alertmanager_body({"alertname": "DiskFull"})
    )
    eventually(lambda: installation.listed("runs/", "main", status="completed"))
    csrf = installation.http.get("/sign-in/").cookies["csrftoken"]
    installation.http.post("/sign-in/", data={"username": "admin", "password": password, "csrfmiddlewaretoken": csrf})
    assert "out of connections" in installation.http.get("/p/main/incidents/1/").text
    assert installation.http.get("/static/firstwatch/app.css").status_code == 200
    assert {stat.S_IMODE(file.stat().st_mode) for file in (installation.folder / "data").iterdir()} == {0o600}

    family = installation.family()
    server.terminate()
    assert server.wait(20) == 0
    eventually(lambda: not any(member.is_running() and member.status() != psutil.STATUS_ZOMBIE for member in family))
    assert "Traceback" not in installation.output
