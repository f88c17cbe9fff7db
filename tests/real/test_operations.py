import resource
import stat
import tarfile
from concurrent.futures import ThreadPoolExecutor

from tests.support.installation import Installation, triggered_agent
from tests.support.loopback import eventually
from tests.support.senders import alertmanager_body


def send(firstwatch, name):
    return firstwatch.post("prom", alertmanager_body({"alertname": name})).status_code


def test_a_backup_of_a_running_installation_restores_with_its_credentials(installation, scripted, tmp_path):
    provider = {"slug": "main", "base_url": scripted.base_url, "default_model": "scripted", "api_key": "the-key"}
    installation.apply(providers=[provider], agents=[triggered_agent()])
    installation.serve()
    assert [send(installation, f"Before{n}") for n in range(3)] == [200] * 3
    with ThreadPoolExecutor(1) as meanwhile:
        backup = meanwhile.submit(installation.run, "backup", "copy.tar.gz")
        for n in range(5000):
            assert send(installation, f"During{n}") == 200
            if backup.done():
                break
        backup.result()
    installation.kill()
    assert stat.S_IMODE((tmp_path / "copy.tar.gz").stat().st_mode) == 0o600
    assert "exists already" in installation.run("backup", "copy.tar.gz", check=False).stderr

    with Installation(tmp_path / "elsewhere") as restored, tarfile.open(tmp_path / "copy.tar.gz") as archive:
        archive.extractall(restored.folder / "data", filter="data")
        restored.serve()
        assert restored.count("alerts/") == restored.count("incidents/") >= 3
        run = restored.api("POST", "agents/helper/run/", json={"incident": 1}).json()
        eventually(lambda: restored.api("GET", f"runs/{run['id']}/").json()["status"] == "completed", 60)
        assert scripted.heads[-1][1]["Authorization"] == "Bearer the-key"


def test_a_full_disk_is_503_and_the_server_recovers_when_there_is_room(installation, scripted):
    installation.apply(scripted, agents=[triggered_agent()])
    installation.serve()
    assert send(installation, "Before") == 200
    eventually(lambda: installation.count("runs/", status="completed"))

    def allow_files_up_to(size):
        for process in installation.family():
            process.rlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    allow_files_up_to(0)  # every write now fails, as it does on a full disk
    assert [send(installation, "Lost") for _ in range(3)] == [503] * 3
    allow_files_up_to(resource.RLIM_INFINITY)
    assert send(installation, "After") == 200
    eventually(lambda: installation.count("runs/", status="completed") == 2)
    assert [alert["title"] for alert in installation.listed("alerts/")] == ["After", "Before"]


def test_the_documented_production_settings_pass_djangos_checks_and_the_migrations_are_complete(installation):
    installation.environment["FIRSTWATCH_PUBLIC_URL"] = "https://firstwatch.example.com"
    assert "no issues" in installation.run("check", "--deploy", "--fail-level", "WARNING").stdout
    assert "No changes" in installation.run("makemigrations", "--check", "--dry-run").stdout
