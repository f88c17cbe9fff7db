import pytest

from tests.support.estate import Estate, suggests


@pytest.fixture
def estate(shop, model, tmp_path):
    """The agent `helper` has the runbook `restart`, and its model suggests it."""
    with Estate(tmp_path) as made:
        made.install(shop)
        shop.agent(tools={"runbooks": ["restart"]}, actions=[{"type": "annotate"}, {"type": "create_task"}])
        model.by_turn(*suggests())
        yield made
