import json
import random
import secrets

from hypothesis import example, given
from hypothesis import strategies as st

from incidents.brief.patterns import MAX_PATTERN, pattern_of
from incidents.brief.ranking import rank
from incidents.brief.survey import survey
from incidents.brief.telemetry import Change, Telemetry
from incidents.brief.words import code
from incidents.brief.writing import write
from policies.base.markdown import render

AT = 1_800_000_000


def series(usual, then=None, since=AT, until=AT + 180):
    chance = random.Random(usual)
    levels = [(time, usual if then is None or time < since else then) for time in range(AT - 3600, until, 30)]
    return [(time, level * chance.uniform(0.95, 1.05)) for time, level in levels]


def steady(service, message, start=AT - 3600, end=AT + 180):
    return [(time, service, message.format(time), "") for time in range(start, end, 5)]


def suspects(calls=(), alerting="", **telemetry):
    return [suspect.service for suspect in rank(survey(Telemetry(**telemetry), AT, AT), calls, alerting)]


def text(onset=AT, **telemetry):
    found = survey(Telemetry(**telemetry), AT, onset)
    return write(found, rank(found, [], "")).text


def test_a_pattern_keeps_the_words_and_the_class_of_a_status():
    for line, pattern in [
        ("2026-03-01 10:11:12,345 order a81f for bob@example.com took 512ms", "* order * for * took *"),
        ("GET /products/404 200 in 500 ms", "GET /products/* 2xx in * ms"),
        ('{"status":503,"id":"7"}', '{"status":5xx,"id":"*"}'),
        ("\x1b[31mERROR\x1b[0m lost", "ERROR lost"),
        ("Mon Jan 4 waited 503 times", "* waited * times"),
    ]:
        assert pattern_of(line) == pattern


@given(st.text(st.characters(), max_size=600), st.integers(1000), st.integers(1000))
def test_lines_that_differ_in_a_number_share_a_pattern(words, one, other):
    assert pattern_of(f"job {one % 9000 + 1000} {words}") == pattern_of(f"job {other % 9000 + 1000} {words}")
    assert len(pattern_of(words)) <= MAX_PATTERN


def test_a_long_line_is_never_cut_inside_a_value():
    values = [f"token={secrets.token_hex(20)}", "221 Baker Street, London NW1 6XE", "+44 20 7946 0958", "4111 " * 4]
    for value in values:
        for lead in range(340, 400):
            shown = code(f"{('word ' * 80)[:lead]} {value} {'more ' * 50}")
            assert value.strip() in shown or value[:3] not in shown


@given(st.text(max_size=500))
def test_outside_text_is_never_markup(words):
    html = render(code(f"{words} **bold** `"))
    assert html.count("<") == 4 and html.startswith("<p><code>")


def test_patterns_that_are_new_have_surged_or_have_stopped_are_told():
    lines = steady("shop", "served page {}") + steady("mail", "sent letter {}", end=AT)
    lines += steady("bank", "ERROR card {} declined", AT) + steady("cache", "WARN miss {}", AT)
    lines += steady("cache", "WARN miss {}", end=AT)[::20]
    brief = text(lines=lines)
    for words in ("is new, 36 lines: `ERROR card", "surged to 36 lines, from about 2", "stopped, with"):
        assert words in brief
    assert "served page" not in brief


def test_nothing_stands_out_in_noise_and_a_deploy_alone_is_no_suspect():
    quiet = {(f"service-{n}", metric): series(n + 1) for n in range(20) for metric in ("cpu", "latency")}
    quiet["service-1", "cpu"][-2] = (AT + 120, 900)
    brief = text(series=quiet, lines=steady("shop", "served {}"), changes=[Change(AT - 60, "shop", "Deploy 2")])
    assert brief.startswith("**Nothing stands out**") and "Deploy 2" in brief
    assert "no logs or metrics" in text()


def test_a_cause_outranks_a_symptom_of_the_same_size():
    assert suspects(series={("a", "latency"): series(1, 9), ("b", "memory"): series(2, 18)}) == ["b", "a"]
    assert suspects(series={("a", "requests"): series(1, 9), ("b", "latency"): series(8, 2)}) == []


def test_what_moved_for_every_service_counts_for_little():
    metrics = {(service, "widgets"): series(1, 9) for service in "abcde"}
    assert suspects(series=metrics | {("z", "gadgets"): series(1, 3)})[0] == "z"


def test_a_small_fall_of_availability_counts_and_a_counter_is_read_as_a_rate():
    whole = [(time, 100 if time < AT else 97) for time, _ in series(1)]
    counter = [(time, time + 20 * max(time - AT, 0)) for time, _ in series(1)]
    even = [(time, time - AT + 3600) for time, _ in series(1)]
    metrics = {("a", "availability"): whole, ("b", "errors_total"): counter, ("c", "errors_total"): even}
    assert sorted(suspects(series=metrics)) == ["a", "b"]


def test_the_deepest_service_that_can_account_for_the_slowness_is_first():
    slow = {"web": series(0.1, 3.1), "api": series(0.5, 3.5), "db": series(1, 4), "cache": series(0.001, 0.009)}
    metrics = {(service, "latency"): points for service, points in slow.items()}
    calls = [("web", "api"), ("api", "db"), ("api", "cache"), ("db", "web")]
    assert suspects(series=metrics)[0] == "web"
    assert suspects(calls[:3], "web", series=metrics)[0] == "db"
    assert set(suspects(calls, "web", series=metrics)) == set(slow)  # a cycle does no harm


def test_a_callee_that_looks_well_is_suspect_when_all_its_callers_wait():
    metrics = {(caller, "client_latency"): series(0.01, 0.5) for caller in ("web", "api")}
    metrics |= {(service, "cpu"): series(1) for service in ("db", "cache", "jobs")}
    calls = [("web", "db"), ("api", "db"), ("web", "cache"), ("jobs", "cache")]
    assert suspects(calls, series=metrics) == ["db", "cache"]


def test_an_error_is_followed_to_the_service_that_it_names():
    lines = steady("web", "served {}") + steady("web", "ERROR order {}: payments answered 503", AT) * 2
    assert suspects(lines=lines + steady("payments", "ERROR no connection {}", AT)) == ["payments", "web"]


def test_trace_ids_show_where_requests_break_off_or_wait():
    def lines(broken=False, delay=0):
        for start in range(AT - 300, AT + 120, 20):
            late = delay * (start >= AT)
            steps = [(0, "web", "asked"), (0.01 + late, "stock", "counted"), (0.02 + 2 * late, "web", "answered")]
            for offset, service, said in steps[: 1 if broken and start >= AT else 3]:
                yield start + offset, service, f"{said} trace_id=a{start}", ""

    assert suspects(lines=list(lines())) == []
    assert suspects(lines=list(lines(broken=True))) == ["stock"]
    assert suspects(lines=list(lines(delay=1))) == ["stock"]


def test_the_onset_is_found_minutes_before_the_alert():
    for minutes in (2, 7, 25):
        began = AT - 60 * minutes
        lines = steady("db", "served {}", end=AT) + steady("db", "ERROR lock {}", began, AT)
        for telemetry in ({"lines": lines}, {"series": {("db", "cpu"): series(1, 5, began, AT)}}):
            found = survey(Telemetry(**telemetry), AT)
            assert (found.onset, rank(found, [], "")[0].service) == (began, "db")


def test_the_brief_fits_its_budget_however_much_is_wrong():
    chance, names = random.Random(1), [f"service-{n}" for n in range(200)]
    lines = [(AT - 600, "web", "served", "")]
    for name in names:
        for word in ("lock", "disk", "net"):
            ids = " ".join(f"{chance.getrandbits(128):x}" for _ in range(40))
            lines += [(AT + second, name, f"ERROR {word} {ids}", "") for second in range(3)]
    changes = [Change(AT - 60, name, "Deploy " * 500) for name in names]
    brief = text(lines=lines, changes=changes, series={(name, "cpu"): series(1, 9) for name in names})
    assert len(brief) < 4200 and "1. **service-" in brief and "Compared 1,801 log lines and 200 series" in brief


LEVELS = st.floats(allow_nan=False, allow_infinity=False)


@given(st.lists(st.tuples(LEVELS, LEVELS), min_size=2, max_size=2), st.sampled_from([AT, None]))
@example([(-1.7e308, 1.7e308), (0, 5e-324)], None)
@example([(1.79e308, 1), (5e-324, 1e-323)], AT)
def test_any_numbers_give_a_brief_that_can_be_stored(levels, onset):
    metrics = {
        (service, metric): [(AT + 30 * n, usual if n < 0 else then) for n in range(-9, 4)]
        for service, (usual, then) in zip("ab", levels, strict=True)
        for metric in ("latency", "availability", "errors_total", "widgets")
    }
    found = survey(Telemetry(series=metrics), AT, onset)
    assert json.dumps(write(found, rank(found, [("a", "b")], "a")).data, allow_nan=False)
