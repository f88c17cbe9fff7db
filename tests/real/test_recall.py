import subprocess
import sys

import pytest

from tests.support.installation import SHARED

REDACT = [sys.executable, "manage.py", "redact"]


@pytest.mark.skipif(not (SHARED / "pii").exists(), reason="needs the labelled cases")
def test_recall_and_false_hits_meet_their_targets():
    done = subprocess.run([sys.executable, SHARED / "pii/score.py", *REDACT, "--jsonl"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
