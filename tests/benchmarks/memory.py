"""The search that an agent makes, among 10,000 made-up memories."""

import json
import random
from itertools import accumulate
from statistics import median
from tempfile import TemporaryDirectory

from tests.benchmarks.load import p95
from tests.support.installation import Installation

COUNT, SEARCHES = 10_000, 100
SERVICES = ["checkout", "payments", "search", "cart", "gateway", "ledger", "mailer", "inventory", "shipping", "auth"]
SYMPTOMS = ["HighErrorRate", "SlowRequests", "PodCrashLooping", "DiskFull", "QueueBacklog", "CertificateExpiring"]
FILL = """
import json
from pathlib import Path
from django.db import transaction
from agents.memory.models import Memory
from agents.memory.search import index
from policies.models import Project

project = Project.objects.get(slug="shop")
rows = [Memory(project=project, confidence="likely", **row) for row in json.loads(Path("memories.json").read_text())]
with transaction.atomic():
    for at in range(0, len(rows), 500):
        index(Memory.objects.bulk_create(rows[at : at + 500]))
"""
TIME = """
import json, time
from pathlib import Path
from django.utils import timezone
from agents.memory.search import search
from policies.models import Project

project, results = Project.objects.get(slug="shop"), []
for text in json.loads(Path("searches.json").read_text()):
    started, cpu = time.perf_counter(), time.process_time()
    found = search(project, text, 5, trusted_at=timezone.now())
    results.append([time.perf_counter() - started, time.process_time() - cpu, [memory.cause for memory in found]])
print(json.dumps(results))
"""


def measure():
    seeded = random.Random(1)
    # Word frequencies fall off as they do in real text: a few are in most memories, and most are in a few.
    vocabulary = [f"w{rank}x" for rank in range(5000)]
    shares = list(accumulate(1 / (rank + 1) for rank in range(5000)))

    def words(count):
        return seeded.choices(vocabulary, cum_weights=shares, k=count)

    memories = [
        {
            "symptoms": " ".join([seeded.choice(SYMPTOMS), *words(20)]),
            "cause": " ".join(words(15)),
            "fix": " ".join(words(10)),
            "services": [seeded.choice(SERVICES)],
        }
        for _ in range(COUNT)
    ]
    # A similar incident has the same service and half of the symptoms, and as many words again of its own.
    wanted = seeded.sample(memories, SEARCHES)
    searches = [" ".join([*one["symptoms"].split()[:11], *one["services"], *words(10)]) for one in wanted]
    with TemporaryDirectory() as folder, Installation(folder) as firstwatch:
        firstwatch.run("migrate")
        firstwatch.apply()
        (firstwatch.folder / "memories.json").write_text(json.dumps(memories))
        (firstwatch.folder / "searches.json").write_text(json.dumps(searches))
        firstwatch.run("shell", "-v0", "-c", FILL)
        results = json.loads(firstwatch.run("shell", "-v0", "-c", TIME).stdout)
    seconds, cpu, offered = zip(*results, strict=True)
    places = [found.index(one["cause"]) for one, found in zip(wanted, offered, strict=True) if one["cause"] in found]
    yield f"search among {COUNT:,}: median {median(seconds) * 1000:.0f} ms, p95 {p95(seconds) * 1000:.0f} ms"
    yield f"CPU of the searching process, p95: {p95(cpu) * 1000:.0f} ms"
    yield f"of {SEARCHES} searches, the right one is first in {places.count(0)}, and one of the five in {len(places)}"
