import contextlib

import pytest

from tests.support.passing import passing_time
from tests.support.receivers import Receiver

wait = pytest.fixture(passing_time, name="wait")


@pytest.fixture
def receiver():
    with contextlib.closing(Receiver()) as server:
        yield server


@pytest.fixture
def staged(shop, receiver, settings):
    """Gives the shop's policy stages. They can name the roster `ops`, the webhook `hook` and any other `channels`."""
    settings.MAIL_IS_SET_UP = True

    def stage(*stages, channels=()):
        shop.apply(
            rosters=[{"slug": "ops", "emails": ["ops@example.com"], "members": ["shop-editor"]}],
            channels=[receiver.webhook(), *channels],
            policies=[{"slug": "everything", "stages": list(stages)}],
        )

    return stage
