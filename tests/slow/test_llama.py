"""A real llama.cpp server, with a model too small to reason: this tests the protocol, and never an answer's quality."""

import httpx2

from tests.real.programs import program, running
from tests.slow.small_model import write_gguf
from tests.support.loopback import eventually, free_port
from tests.support.senders import alertmanager_body


def test_weak_answers_and_a_real_context_error_end_in_a_truthful_status(installation, tmp_path):
    write_gguf(tmp_path / "small.gguf")
    port = free_port()
    options = [
        "--model",
        "small.gguf",
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--ctx-size",
        "2048",
        "--parallel",
        "1",
        "--threads",
        "1",
        "--jinja",
    ]
    provider = {
        "slug": "main",
        "kind": "llama_cpp",
        "base_url": f"http://127.0.0.1:{port}/v1",
        "default_model": "small",
        "max_reply_tokens": 60,
    }
    agents = [
        {"slug": "weak", "prompt": "Find the cause.", "tools": {"sources": ["prom"]}},
        {"slug": "wordy", "prompt": "Look at 1 2 3. " * 1000},
    ]
    installation.apply(providers=[provider], agents=agents)
    installation.serve()
    installation.post("prom", alertmanager_body({"alertname": "DiskFull"}))
    installation.post("prom", alertmanager_body(*({"alertname": "Many", "pod": f"web-{n * 7919}"} for n in range(200))))

    def outcome(agent, incident):
        path = f"runs/{installation.api('POST', f'agents/{agent}/run/', json={'incident': incident}).json()['id']}/"
        run = eventually(lambda: (found := installation.api("GET", path).json())["ended_at"] and found, 600, 0.5)
        print(agent, incident, {key: run[key] for key in ("status", "reason", "answer", "turns", "tokens")})
        return run

    with running([program("llama-server"), *options], port, tmp_path):
        eventually(lambda: httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).status_code == 200, 120)
        assert "small.gguf" in str(installation.api("POST", "providers/main/refresh-models/").json()["models_served"])
        for incident in (1, 2):  # the second is too long for the server's real window, and is fitted to it
            run = outcome("weak", incident)
            assert run["turns"] and run["tokens"] > 200
            assert (run["status"] == "degraded" and run["reason"]) or (
                run["status"] == "completed" and "[E" in run["answer"]
            )
        too_long = outcome("wordy", 1)
        assert (too_long["status"], "context_window" in too_long["reason"]) == ("failed", True)
    assert "exceeds the available context size" in (tmp_path / f"llama-server-{port}.log").read_text()
    assert "Traceback" not in installation.output
