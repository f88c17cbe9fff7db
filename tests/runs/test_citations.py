import pytest

from tests.support.model import call, calls, says

LINE = 'order 17 for ann@example.com: level="error" msg="pool exhausted",   waiting 30 — retry'
READ = calls(call("read_events", "a", source="events"), call("read_events", "b", source="absent"))


@pytest.fixture(autouse=True)
def helper(shop, model):
    shop.agent()
    shop.logs(LINE)


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        ('"the disk is on fire" [E3]', "are not in E3"),
        ("“the disk is on fire” [E1, E3]", "are not in E1 or E3"),
        ('It says "pool exhausted" [E1]', "are not in E1"),
        ('"order 99 crashed: msg="pool exhausted"" [E3]', "are not in E3"),
        ("It is the pool [E9].", "no evidence labelled E9"),
        ("The failed lookup shows it [E4].", "no evidence labelled E4"),
    ],
)
def test_a_bad_citation_gets_one_chance_and_then_degrades_the_run(shop, model, answer, why):
    model.script(READ, says(answer))
    run = shop.run()
    assert (run.status, len(model.requests)) == ("degraded", 3)
    assert why in run.reason and why in model.requests[-1]["messages"][-1]["content"]
    assert "Not grounded" in shop.page(f"incidents/{run.incident_id}/")


def test_a_mended_citation_completes_the_run(shop, model):
    model.script(READ, says('"pool is empty" [E3]'), says('"pool exhausted" [E3]'))
    run = shop.run()
    assert (run.status, run.answer) == ("completed", '"pool exhausted" [E3]')


@pytest.mark.parametrize(
    "answer",
    [
        '"pool exhausted, waiting 30 - retry" [E3]',
        "“Order 17 for <EMAIL_1>” [E3]",
        "\"level='error' msg='pool exhausted'\" [E3].",
        'The log has "level="error" msg="pool exhausted"" [E3]',
        '"order 17 … waiting 30." [E3]',
        'The "checkout" service logged **"waiting 30"** [E1][E3]',
        'Something "odd" happened, see [E3] and "waiting 30" [E3]',
    ],
)
def test_a_true_quotation_passes_across_spacing_quote_marks_and_placeholders(shop, model, answer):
    model.script(READ, says(answer))
    run = shop.run()
    assert (run.status, run.reason, run.turns) == ("completed", "", 2)
    assert "<mark>" in shop.page(f"incidents/{run.incident_id}/")


def test_an_answer_with_no_citation_and_no_lookup_is_degraded(shop, model):
    model.script(says("It is probably DNS."))
    assert shop.run().status == "degraded"
    model.script(READ, says("It is probably the pool."))
    assert shop.run().status == "completed"


def test_cited_evidence_stays_after_the_transcript_has_gone(shop, model):
    model.script(READ, says('**Confirmed:** "pool exhausted" [E3]'))
    run = shop.run()
    run.steps.all().delete()
    page = shop.page(f"incidents/{run.incident_id}/")
    assert "waiting 30" in page and "Confirmed</span>" in page
