import json
import logging
import socket
import subprocess
import sys

import pytest
import spacy
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from policies.privacy.levels import Blocked, Level
from policies.privacy.logs import Formatter
from policies.privacy.masker import Masker, each_text

CARD, KEY, PASSWORD = "4111 " + "1111 1111 1111", "AKIA" + "Q7ZP2M4XW9RT5B3K", "hunter" + "22x"
REDACT = [sys.executable, "manage.py", "redact"]


def test_a_value_keeps_its_placeholder_through_a_run_and_a_restart():
    masker = Masker()
    assert (
        masker.inbound("bob@a.io, ann@a.io, Bob@a.io user=jdoe") == "<EMAIL_1>, <EMAIL_2>, <EMAIL_1> user=<USERNAME_1>"
    )
    resumed = Masker(state=masker.state)
    assert resumed.outbound("cy@a.io, ann%40a.io and jdoe") == "<EMAIL_3>, <EMAIL_2> and <USERNAME_1>"
    assert resumed.restore("<EMAIL_2> <USERNAME_1> <EMAIL_9>") == "ann@a.io jdoe <EMAIL_9>"
    assert masker.take_counts() == {"EMAIL": 3, "USERNAME": 1} and masker.take_counts() == {}


def test_a_placeholder_from_elsewhere_loses_its_number_and_is_never_restored():
    masker = Masker()
    assert masker.restore(masker.inbound("ann@a.io met <EMAIL_1>")) == "ann@a.io met <EMAIL>"


@pytest.mark.parametrize("input", Level.values)
@pytest.mark.parametrize("output", Level.values)
def test_each_level_does_what_it_says_and_cards_and_credentials_go_at_all_of_them(input, output):
    masker = Masker(input, output)
    for mask in (masker.inbound, masker.outbound):
        assert masker.restore(mask(f"{CARD} {KEY} pwd={PASSWORD}")) == "<CREDIT_CARD> <SECRET> pwd=<SECRET>"
    assert masker.state == {}
    for level, mask in ((input, masker.inbound), (output, lambda text: masker.reveal(masker.outbound(text)))):
        if level == Level.BLOCK:
            with pytest.raises(Blocked, match=r"held: EMAIL\.$"):
                mask("ann@a.io")
        else:
            assert mask("ann@a.io") == ("<EMAIL_1>" if level == Level.MASK else "ann@a.io")


def test_a_username_is_masked_wherever_else_it_stands_but_ordinary_words_and_pods_stay():
    masker = Masker(usernames=["priya", "admin", "will", "ann@corp"], allow=["Batch7", "@shop.example"])
    assert masker.inbound("jdoe's job, Priya. user=jdoe") == "<USERNAME_1>'s job, <USERNAME_2>. user=<USERNAME_1>"
    assert masker.inbound("ann@corp, user=will") == "<USERNAME_3>, user=<USERNAME_4>"
    kept = "admin will see jdoe-7d9f8-x2x4z, user=root user=batch7 ops@shop.example ann"
    assert masker.inbound(kept) == kept
    masker.learn("first kmoss", "then user=kmoss")
    assert masker.inbound("first kmoss") == "first <USERNAME_5>"


def test_a_username_that_went_in_unprotected_is_still_masked_on_its_way_out():
    masker = Masker(Level.UNPROTECTED, Level.MASK)
    assert masker.inbound("user=jdoe") == "user=jdoe"
    assert Masker(Level.UNPROTECTED, Level.MASK, state=masker.state).outbound("Ask jdoe.") == "Ask <USERNAME_1>."


def test_a_password_found_once_is_removed_where_it_stands_alone():
    masker = Masker()
    masker.inbound(f"password={PASSWORD}")
    assert masker.outbound(f"Try {PASSWORD}.") == "Try <SECRET>." and masker.state == {}


def test_json_is_masked_in_its_keys_and_numbers_and_by_what_its_keys_say():
    value = {
        "password": "tulip",
        "user": "jdoe",
        "ann@a.io": [int(CARD.replace(" ", ""))],
        "key": "a",
        "at": 17 * 10**11,
    }
    masked = {"password": "<SECRET>", "user": "<USERNAME_1>", "<EMAIL_1>": ["<CREDIT_CARD>"], "key": "a"}
    assert each_text(value, Masker().inbound) == masked | {"at": 17 * 10**11}


PIECES = st.sampled_from(
    [*"\\%@:=\"' \n.-é\u200b\u0301\x01𝟙", "%40", "\\n", "user", "password", "12", "Main St", "ann@a.io"]
)


@seed(1)
@settings(max_examples=150, deadline=None)
@given(st.lists(PIECES | st.text(max_size=3), max_size=25).map("".join), st.sampled_from([CARD, KEY, "zed@b.example"]))
def test_whatever_surrounds_a_value_it_goes_and_the_spans_are_sound(noise, value):
    text = f"{noise} ; {value} ; {noise}"
    spans = Masker().find(text)
    edges = [edge for span in spans for edge in span[:2]]
    assert edges == sorted(edges) and edges[-1] <= len(text) and all(span.start < span.end for span in spans)
    assert value not in Masker().inbound(text)


def test_names_are_masked_with_the_operators_model_and_no_network(tmp_path, settings, monkeypatch):
    model = spacy.blank("en")
    model.add_pipe("entity_ruler").add_patterns([{"label": "PERSON", "pattern": "Ada Quill"}])
    model.to_disk(tmp_path)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("It reached for the network."))
    assert Masker().inbound("Ada Quill rang") == "Ada Quill rang"
    settings.NER_MODEL = str(tmp_path)
    assert Masker().inbound("Ada Quill rang from ann@a.io") == "<PERSON_1> rang from <EMAIL_1>"


def test_our_own_log_loses_cards_and_credentials_tracebacks_included():
    error = ValueError(f"postgres://app:{PASSWORD}@db/shop refused {CARD}")
    arguments = ("/ingest/shop/prom?token=" + "s3cr" + "etvalue&x=1",)
    record = logging.LogRecord("a", logging.ERROR, "a.py", 1, "POST %s", arguments, (ValueError, error, None))
    assert Formatter().format(record).splitlines() == [
        "POST /ingest/shop/prom?token=<SECRET>&x=1",
        "ValueError: postgres://app:<SECRET>@db/shop refused <CREDIT_CARD>",
    ]
    record.msg = "%d"
    assert Formatter().format(record) == "A message from a.py:1 was left out (TypeError)."


def test_redact_gives_offsets_into_its_input_and_names_a_bad_line():
    lines = json.dumps({"text": "é 😀 <EMAIL_1> ann@a.io"}) + "\n[]\n"
    done = subprocess.run([*REDACT, "--jsonl"], input=lines, capture_output=True, text=True)
    assert json.loads(done.stdout)["spans"] == [{"type": "EMAIL", "start": 14, "end": 22}]
    assert done.returncode == 1 and "Line 2 is not a JSON object" in done.stderr


def test_a_replayed_text_is_masked_at_todays_level_and_its_placeholders_restore_nothing():
    masker, recorded = Masker(), "<EMAIL_2> wrote to ann@a.io"
    masker.reserve(recorded)
    assert masker.replayed(recorded) == "<EMAIL_2> wrote to <EMAIL_3>"
    assert Masker(state=masker.state).inbound("bob@a.io") == "<EMAIL_4>" and masker.restore("<EMAIL_2>") == "<EMAIL_2>"
