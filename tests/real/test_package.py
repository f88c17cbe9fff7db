import re
import subprocess
import sys

from tests.support.installation import ROOT


def test_the_package_installs_from_git_and_runs_the_demo_outside_the_checkout(installation, tmp_path):
    home = tmp_path / "installed"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", home, f"git+file://{ROOT}"], check=True
    )
    installation.command = [str(home / "bin" / "firstwatch")]
    installation.environment["PYTHONPATH"] = str(home)
    assert installation.run("shell", "-v0", "-c", "import runs; print(runs.__file__)").stdout.startswith(str(home))
    installation.serve("--demo")
    assert installation.http.get("/static/firstwatch/app.css").status_code == 200
    assert re.search("<title>Sign in", installation.http.get("/sign-in/").text)
