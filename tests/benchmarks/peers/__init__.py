"""Other products, each in an environment of its own, with telemetry off. PEERS=0 leaves them out."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.support.installation import ROOT

WANTED = os.environ.get("PEERS") != "0"
PACKAGES = {
    "alerta": ["alerta-server==9.1.0", "psycopg2-binary", "gunicorn"],
    "holmes": ["holmesgpt==0.45.0"],
    "langgraph": ["langgraph==1.3.6", "langgraph-checkpoint-sqlite", "langchain-openai"],
}
AGENTS = {"HolmesGPT 0.45": "holmes", "LangGraph 1.3": "langgraph"}
QUIET = {
    "ENABLE_TELEMETRY": "false",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LANGSMITH_TRACING": "false",
    "HF_HUB_OFFLINE": "1",
}


def programs_of(peer):
    home = ROOT / ".peers" / peer
    if not (home / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        subprocess.run([home / "bin" / "pip", "install", "--quiet", *PACKAGES[peer]], check=True)
        (home / "installed").touch()
    return home / "bin"


def agent_runs(peer, model, results, count, at_once):
    """The seconds, and the seconds of CPU, that the peer needs for `count` runs, after five to warm up."""
    job = {"url": model.base_url, "results": results, "count": count, "at_once": at_once}
    script = Path(__file__).with_name(f"{peer}_runs.py")
    done = subprocess.run(
        [programs_of(peer) / "python", script, json.dumps(job)], env=os.environ | QUIET, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return json.loads(done.stdout.splitlines()[-1])
