"""A scripted model server, spoken to through the real `openai` client."""

import asyncio
import inspect
import json

from aiohttp import web

from tests.support.loopback import Service

GROUNDED = "**Likely:** the database is out of connections [E1]."


def completion(message, usage=(100, 20), finish_reason="stop"):
    body = {"id": "reply", "object": "chat.completion", "model": "scripted", "created": 0}
    body["choices"] = [{"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", **message}}]
    return body | (
        {"usage": {"prompt_tokens": usage[0], "completion_tokens": usage[1], "total_tokens": 0}} if usage else {}
    )


def says(text, **options):
    return completion({"content": text}, **options)


def call(name, id="call_0", **arguments):
    return {"id": id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}


def calls(*made, **options):
    return completion({"content": None, "tool_calls": list(made)}, finish_reason="tool_calls", **options)


def fails(status, message="It went wrong.", headers=None, **error):
    return lambda body: web.json_response({"error": {"message": message, **error}}, status=status, headers=headers)


async def hangs(body):
    await asyncio.sleep(600)


def turn_of(body):
    """How many times the model has replied in this conversation."""
    return sum(message["role"] == "assistant" for message in body["messages"])


class ScriptedModel(Service):
    """Gives its replies in order, and the last one from then on.

    A reply is a JSON body, or a function (it may be async) from the request's body to one or to an aiohttp response.
    """

    def __init__(self):
        self.replies, self.requests, self.heads = [says(GROUNDED)], [], []
        self.delay = self.in_flight = self.most_in_flight = 0
        super().__init__(self._handle)
        self.base_url = f"{self.url}/v1"

    def script(self, *replies):
        self.replies = list(replies)

    def by_turn(self, *replies):
        """For many runs at once: each conversation gets the replies in order."""
        self.script(lambda body: replies[min(turn_of(body), len(replies) - 1)])

    @property
    def everything_sent(self):
        return json.dumps(self.requests, ensure_ascii=False)

    def results(self):
        """The tool results in the latest request."""
        return [message["content"] for message in self.requests[-1]["messages"] if message["role"] == "tool"]

    async def _handle(self, request):
        body = await request.json() if request.can_read_body else {}
        self.requests.append(body)
        self.heads.append((request.path_qs, request.headers))
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            await asyncio.sleep(self.delay)
            reply = reply(body) if callable(reply) else reply
            reply = await reply if inspect.isawaitable(reply) else reply
        finally:
            self.in_flight -= 1
        return reply if isinstance(reply, web.StreamResponse) else web.json_response(reply)
