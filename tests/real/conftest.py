import pytest

from tests.real.postgres import Postgres
from tests.support.installation import Installation


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def on_each_database(request, tmp_path):
    """An installation with no limit on triggered runs."""
    url = request.getfixturevalue("postgres").url if request.param == "postgres" else None
    with Installation(tmp_path, url, FIRSTWATCH_MAX_TRIGGERED_RUNS_PER_MINUTE="0") as made:
        yield made
