import pytest
from hypothesis import HealthCheck, settings

from tests.support.installation import Installation
from tests.support.model import ScriptedModel
from tests.support.shop import Shop

settings.register_profile(
    "seeded", derandomize=True, max_examples=50, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def shop(db):
    return Shop()


@pytest.fixture
def scripted():
    """A model server that belongs to no project yet."""
    server = ScriptedModel()
    yield server
    server.close()


@pytest.fixture
def model(shop, scripted):
    """The shop's provider."""
    shop.use(scripted)
    return scripted


@pytest.fixture
def installation(tmp_path):
    with Installation(tmp_path) as made:
        yield made
