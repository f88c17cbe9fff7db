"""The two things that an admin can ask of a provider: what it serves, and whether it can call a tool."""

import secrets
from typing import Any

import orjson

from agents.definition import Model
from agents.gateway import client
from agents.gateway.calling import Gateway, explained
from agents.gateway.messages import Message, ModelError
from agents.providers.models import Provider
from policies.base.prompts import prompt
from policies.base.text import storable
from policies.outbound import OutboundError
from policies.privacy.masker import Masker

SECONDS = 45
MOST_PAGES = 20


async def list_models(provider: Provider) -> list[str]:
    names: list[str] = []
    after: dict[str, str] = {}
    try:
        for _ in range(MOST_PAGES):
            page: Any = orjson.loads(await client.send(provider, "/models", None, SECONDS / 3, **after))
            listed = page if isinstance(page, list) else page.get("data") or page.get("models") or []
            names += [str(model.get("id") or model["name"]) for model in listed]
            if isinstance(page, list) or not page.get("has_more") or not names:
                break
            after = {"after_id": names[-1]}
    except client.Refused as refused:
        advice = (
            "lists no models. Type the model's name." if refused.refusal.status == 404 else refused.refusal.advice()
        )
        raise ModelError(f"The provider {provider} {advice} {explained(provider, refused.refusal)}") from None
    except OutboundError as error:
        raise ModelError(f"The provider {provider} cannot be reached. {error}") from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ModelError(f"The provider {provider} did not answer with a list of models. Check its address.") from None
    return sorted({storable(name).removeprefix("models/")[:255] for name in names})


async def try_tool_call(provider: Provider, model: Model) -> None:
    """A real call of two turns: the model must fetch a word that it cannot guess, and say it."""
    gateway, word = Gateway(provider, model, Masker()), secrets.choice(["heron", "walnut", "glacier", "lantern"])
    tools = [
        {"name": "get_word", "description": "Returns the word.", "parameters": {"type": "object", "properties": {}}}
    ]
    longest = model.max_reply_tokens or model.context_window // 8
    messages = [Message("user", prompt("agents/prompts/probe.txt"))]
    first = await gateway.ask(messages, tools, max_tokens=min(longest, 4096), seconds=SECONDS)
    if not first.calls:
        raise ModelError(first.fault or f"{model.name} answered, but did not call the tool. Choose a model that can.")
    messages.append(Message("assistant", first.text, first.calls, first.extra))
    messages += [Message("tool", word, call_id=call.id) for call in first.calls]
    second = await gateway.ask(messages, tools, max_tokens=min(longest, 4096), seconds=SECONDS)
    if word not in second.text.lower():
        raise ModelError(second.fault or f"{model.name} called the tool, but did not use its result.")
