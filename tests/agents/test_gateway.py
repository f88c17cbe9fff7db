"""Each way in which real servers differ, against the scripted one."""

import json
import time
from email.utils import formatdate

import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

from agents.definition import model_of
from agents.gateway import calling, chat, quirks
from agents.gateway.calling import Gateway
from agents.gateway.mending import mend
from agents.gateway.messages import Message, ModelError, TooLong
from agents.providers.models import Provider
from policies import outbound
from policies.privacy.masker import Masker
from tests.support.loopback import free_port
from tests.support.model import call, calls, completion, fails, hangs, says

TOOLS = [{"name": "look", "description": "Looks.", "parameters": {"type": "object", "properties": {}}}]
HELLO = [Message("user", "Hello")]


@pytest.fixture
def ask(scripted, monkeypatch):
    monkeypatch.setattr(calling, "RETRY_WAITS", (0.001, 0.001))
    monkeypatch.setattr(quirks, "_learnt", {})

    def asking(messages=HELLO, seconds=5, **settings):
        provider = Provider(**{"slug": "main", "base_url": scripted.base_url, "default_model": "m"} | settings)
        gateway = Gateway(provider, model_of(provider), Masker())
        return outbound.wait_for(gateway.ask(messages, TOOLS, max_tokens=8000, seconds=seconds, spare=10_000))

    return asking


def after(reply):
    results = [Message("tool", "Seen.", call_id=made.id) for made in reply.calls]
    return [*HELLO, Message("assistant", reply.text, reply.calls, reply.extra), *results]


def raw_call(arguments, **fields):
    return {"id": "a", "type": "function", "function": {"name": "look", "arguments": arguments}} | fields


def body_of(text, status=200, **options):
    return lambda _: web.Response(text=text, status=status, **options)


@pytest.mark.parametrize(("kind", "limit"), [("openai", "max_completion_tokens"), ("ollama", "max_tokens")])
def test_little_is_sent_and_nothing_of_this_machine(ask, scripted, monkeypatch, kind, limit):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID"):
        monkeypatch.setenv(name, "the-machines-own")
    ask(kind=kind)
    assert set(scripted.requests[0]) == {"model", "messages", "tools", limit}
    assert "the-machines-own" not in str(scripted.heads) and "Authorization" not in scripted.heads[0][1]


def test_azure_keeps_its_query_and_gets_its_header_and_extra_headers_are_sent(ask, scripted):
    ask(
        kind="azure",
        base_url=f"{scripted.url}/openai/deployments/x?api-version=2024-10-21",
        api_key="k",
        headers={"X-Team": "sre"},
    )
    path, headers = scripted.heads[0]
    assert path == "/openai/deployments/x/chat/completions?api-version=2024-10-21"
    assert (headers["api-key"], headers["X-Team"], headers.get("Authorization")) == ("k", "sre", None)


def test_reasoning_signatures_and_ids_go_back_as_they_came(ask, scripted):
    signature = {"google": {"thought_signature": "sk-" + "Zx9" * 12}}
    made = raw_call("{}", id="functions.look:0" + "x" * 300, extra_content=signature)
    unknown = {
        "reasoning_content": "Hm.",
        "reasoning_details": [{"type": "reasoning.encrypted", "data": "AKIA" + "Q7ZP2M4XW9RT5B3K"}],
    }
    scripted.script(completion({"content": None, "tool_calls": [made], **unknown}, finish_reason="stop"))
    ask(after(ask()))
    assert scripted.requests[1]["messages"][1] == {
        "role": "assistant",
        "content": None,
        "tool_calls": [made],
        **unknown,
    }
    assert scripted.requests[1]["messages"][2]["tool_call_id"] == made["id"]


def test_reasoning_and_arguments_are_masked_like_the_answer(ask, scripted):
    made = raw_call(json.dumps({"password": "hunter" + "22x", "card": 4111111111111111, "limit": 5}))
    scripted.script(completion({"content": "", "tool_calls": [made], "reasoning": "Mail ann@example.com"}))
    reply = ask()
    assert json.loads(reply.calls[0].arguments) == {"password": "<SECRET>", "card": "<CREDIT_CARD>", "limit": 5}
    assert reply.extra == {"reasoning": "Mail <EMAIL_1>"}


@pytest.mark.parametrize(
    ("arguments", "mended", "runs"),
    [
        ({"a": 1}, '{"a": 1}', True),
        (json.dumps('{"a": 1}'), '{"a": 1}', True),
        ("", "{}", True),
        (None, "{}", True),
        ('{"a": "cut of', "{}", False),
        ("[1]", "{}", False),
    ],
)
def test_arguments_are_mended_and_broken_ones_never_run(ask, scripted, arguments, mended, runs):
    scripted.script(calls(raw_call(arguments)))
    (made,) = ask().calls
    assert (made.arguments, not made.fault) == (mended, runs)


def test_a_missing_or_repeated_id_is_replaced_by_nine_letters_and_digits(ask, scripted):
    scripted.script(calls(call("look", ""), call("look", "same"), call("look", "same")))
    first, second, third = (made.id for made in ask().calls)
    assert (second, len({first, second, third})) == ("same", 3)
    assert all(len(invented) == 9 and invented.isalnum() for invented in (first, third))


@pytest.mark.parametrize(
    "content",
    [
        "<think>Hm.</think>\nFine.",
        "Hm.</think> Fine.",
        [{"type": "text", "text": "Fi"}, {"type": "text", "text": "ne."}],
    ],
)
def test_thoughts_are_dropped_and_parts_joined(ask, scripted, content):
    scripted.script(says(content))
    assert ask().text == "Fine."


def test_a_call_in_tags_is_recovered_and_missing_usage_is_estimated(ask, scripted):
    scripted.script(says('<tool_call>{"name": "look", "arguments": {"a": 1}}</tool_call>', usage=None))
    reply = ask()
    assert (reply.text, reply.calls[0].arguments) == ("", '{"a": 1}')
    assert reply.tokens_in > 10 and reply.tokens_out > 10


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        (says('{"name": "look", "arguments": {}}'), "tool call as text"),
        (says('```json\n[{"name": "look", "parameters": {"a":'), "tool call as text"),
        (says("<tool_call>look()"), "tool call as text"),
        (completion({"content": "", "reasoning_content": "Hm"}, finish_reason="length"), "Raise the largest reply"),
        (says("<think>Hm", finish_reason="length"), "Raise the largest reply"),
        (says(None, finish_reason="content_filter"), "content filter"),
    ],
)
def test_what_is_no_answer_is_not_passed_off_as_one(ask, scripted, reply, fault):
    scripted.script(reply)
    mended = ask()
    assert (mended.text, mended.calls, fault in mended.fault) == ("", [], True)


def test_three_refused_parameters_are_adjusted_and_remembered(ask, scripted):
    def picky(body):
        if "max_tokens" in body:
            return fails(
                400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", param="max_tokens"
            )(body)
        if "temperature" in body:
            return fails(400, "Only the default (1) value is supported.", param="temperature")(body)
        if body.get("reasoning_effort") != "none":
            return fails(400, "Function tools with reasoning_effort are not supported.", param="reasoning_effort")(body)
        return says("Fine.")

    scripted.script(picky)
    assert [ask(temperature=0, reasoning="high").text for _ in range(2)] == ["Fine."] * 2
    assert len(scripted.requests) == 5


@pytest.mark.parametrize(
    ("error", "settings", "is_mended"),
    [
        (
            "Unrecognized request argument supplied: max_completion_tokens",
            {"kind": "azure"},
            lambda body: "max_tokens" in body,
        ),
        (
            "max_tokens is too large: 8000. This model supports at most 4096",
            {},
            lambda body: body["max_tokens"] == 4096,
        ),
        ('"m" does not support thinking', {"reasoning": "low"}, lambda body: "reasoning_effort" not in body),
        ("The reasoning_content must be passed back", {}, lambda body: body["messages"][1]["reasoning_content"] == " "),
        ("Function call is missing a thought_signature", {}, lambda body: "skip_thought" in str(body["messages"][1])),
        (
            "Tool call id was call_0 but must be a-z, A-Z, 0-9, with a length of 9.",
            {},
            lambda body: (
                len(body["messages"][2]["tool_call_id"]) == 9
                and body["messages"][2]["tool_call_id"] in str(body["messages"][1])
            ),
        ),
    ],
)
def test_other_refusals_that_name_their_cure(ask, scripted, error, settings, is_mended):
    scripted.script(calls(call("look")), fails(400, error), says("Fine."))
    assert ask(after(ask(**settings)), **settings).text == "Fine."
    assert is_mended(scripted.requests[-1])


def test_every_servers_words_for_too_long_are_known_and_nothing_is_resent(ask, scripted):
    refusals = [
        fails(400, "No.", code="context_length_exceeded"),
        fails(400, "This model's maximum context length is 4096 tokens; lower max_tokens"),
        fails(400, "prompt is too long: 9 tokens"),
        body_of('[{"error": {"code": 400, "message": "The input token count (9) exceeds the maximum"}}]', 400),
        fails(400, "x", type="exceed_context_size_error", n_ctx=8000),
        fails(500, "the input length exceeds the context length"),
        fails(400, "Please reduce the length of the messages"),
        fails(429, "Request too large for gpt on tokens per min"),
        body_of("", 400),
        body_of("", 413),
    ]
    for refusal in refusals:
        scripted.script(refusal)
        with pytest.raises(TooLong):
            ask()
    assert len(scripted.requests) == len(refusals)


@pytest.mark.parametrize(
    ("reply", "attempts", "advice"),
    [
        (fails(429, "You exceeded your quota", type="insufficient_quota"), 1, "Add credit"),
        (
            body_of('{"error": {"message": "Insufficient Balance"}}', 402, content_type="application/octet-stream"),
            1,
            "Add credit",
        ),
        (fails(400, "Your credit balance is too low"), 1, "Add credit"),
        (fails(401, "Incorrect API key: the-key"), 1, "Check the key. It answered 401: Incorrect API key: <SECRET>"),
        (body_of('{"message": "No such model", "type": "invalid_model"}', 404), 1, "It answered 404: No such model"),
        (fails(400, "Filtered", code="content_filter"), 1, "content filter"),
        (fails(400, "m does not support tools"), 1, "Choose a model that calls tools"),
        (fails(429, "Slow down", {"Retry-After": "500"}), 1, "limiting our requests"),
        (
            fails(429, "Slow down", {"Retry-After": formatdate(time.time() + 86_400, usegmt=True)}),
            1,
            "limiting our requests",
        ),
        (fails(429, "Quota", details=[{"retryDelay": "300s"}]), 1, "limiting our requests"),
        (fails(500, "No", {"x-should-retry": "false"}), 1, "down or overloaded"),
        (fails(529, "Overloaded"), 3, "down or overloaded"),
        (body_of("<html>Bad gateway</html>", 502), 3, "down or overloaded"),
        ({"error": {"message": "Upstream failed"}}, 3, "Upstream failed"),
        (body_of("<html>Sign in</html>"), 1, "Check its address"),
        ({"choices": []}, 1, "Check its address"),
    ],
)
def test_a_failure_says_what_to_do_and_is_retried_only_if_that_can_help(ask, scripted, reply, attempts, advice):
    scripted.script(reply)
    with pytest.raises(ModelError) as failure:
        ask(api_key="the-key")
    assert (advice in str(failure.value), len(scripted.requests)) == (True, attempts)


def test_a_passing_limit_is_waited_out(ask, scripted):
    scripted.script(
        fails(429, "Slow", {"retry-after-ms": "5", "Retry-After": "500"}),
        fails(400, "Busy", {"x-should-retry": "true"}),
        says("Fine."),
    )
    assert ask().text == "Fine."


def test_a_provider_that_is_down_costs_nothing_and_a_slow_one_its_estimate(ask, scripted):
    with pytest.raises(ModelError, match="Check that it is running") as down:
        ask(base_url=f"http://127.0.0.1:{free_port()}")
    scripted.script(hangs)
    with pytest.raises(ModelError, match="raise the agent's limit of seconds") as slow:
        ask(seconds=0.2)
    assert down.value.tokens == 0 < slow.value.tokens


def test_ollama_dropping_messages_is_noticed(ask):
    assert "OLLAMA_CONTEXT_LENGTH" in ask([Message("user", "word " * 5000)], kind="ollama").warning


def test_the_responses_api_calls_tools_and_gets_its_reasoning_back(ask, scripted):
    thought = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "gAAAA" + "x1" * 40}
    made = {"type": "function_call", "call_id": "c1", "name": "look", "arguments": "{}"}
    answer = {"type": "message", "content": [{"type": "output_text", "text": "Fine."}]}
    scripted.script(
        {"output": [thought, made | {"id": "fc_1"}], "error": None},
        {"output": [answer], "usage": {"input_tokens": 7, "output_tokens": 3}},
    )
    reply = ask(after(ask(api="responses")), api="responses", reasoning="high")
    sent = scripted.requests[1]
    assert (reply.text, reply.tokens_in, reply.tokens_out, scripted.heads[0][0]) == ("Fine.", 7, 3, "/v1/responses")
    assert sent["input"][1:] == [thought, made, {"type": "function_call_output", "call_id": "c1", "output": "Seen."}]
    assert (sent["store"], sent["reasoning"], sent["tools"][0]["name"]) == (False, {"effort": "high"}, "look")


JSON = st.recursive(
    st.none() | st.integers(-9, 9) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=6,
)


@given(content=JSON, arguments=JSON, name=JSON, tokens=JSON)
def test_any_reply_is_mended_into_one_that_can_be_replayed(content, arguments, name, tokens):
    message = {"content": content, "tool_calls": [{"id": name, "function": {"name": name, "arguments": arguments}}]}
    reply = mend(chat.draft(completion(message, usage=(tokens, tokens))), Masker(), 5)
    assert isinstance(json.loads(reply.calls[0].arguments), dict)
    assert reply.calls[0].id and reply.tokens_in > 0 and "\0" not in reply.text + reply.calls[0].id
