from datetime import UTC, datetime

from django.core.exceptions import ValidationError
from hypothesis import given
from hypothesis import strategies as st

from agents.triggers.cron import in_words, next_after, validate_cron

FIELDS = st.sampled_from(["*", "*", "*", "1", "2", "*/2", "1-5", "2,3", "L", "5#5", "31", "*/0", "-", "mon", "²", "1/"])
AROUND_A_CLOCK_CHANGE = st.datetimes(datetime(2027, 10, 30, 23), datetime(2027, 10, 31, 3), timezones=st.just(UTC))


@given(st.lists(FIELDS, min_size=5, max_size=5).map(" ".join) | st.text(max_size=20), AROUND_A_CLOCK_CHANGE)
def test_a_cron_line_is_refused_or_has_a_next_firing_in_the_future(line, moment):
    assert line in in_words(line)
    try:
        validate_cron(line)
    except ValidationError:
        return
    assert next_after(line, moment, "Europe/Berlin") > moment
