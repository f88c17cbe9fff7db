from functools import partial
from typing import Annotated, Literal

from pydantic import Field

from agents.memory import services
from agents.memory.models import LONGEST_PART, MOST_SERVICES, Memory
from agents.memory.search import search
from agents.tools.protocol import Arguments, Result, Scope, Tool
from policies.base import db

MOST_FOUND = 5


class KeepMemory(Arguments):
    symptoms: str = Field(min_length=1, max_length=LONGEST_PART, description="Alert names and errors, as seen")
    cause: str = Field(min_length=1, max_length=LONGEST_PART)
    confidence: Literal["confirmed", "likely", "inconclusive"]
    ruled_out: str = Field("", max_length=LONGEST_PART)
    fix: str = Field("", max_length=LONGEST_PART)
    services: list[Annotated[str, Field(max_length=255)]] = Field(default_factory=list, max_length=MOST_SERVICES)


class SearchMemory(Arguments):
    text: str = Field(min_length=1, max_length=2000, description="Symptoms, errors and services")


def offer(scope: Scope) -> list[Tool]:
    tool = partial(Tool, permission=lambda _: "lookup:memory", bounded=True)
    tools = []
    if scope.definition.memory_search:
        said = "Conclusions of earlier investigations. Try it early, and check a match against today's evidence."
        tools.append(tool("search_memory", said, SearchMemory, function=search_memory))
    if scope.definition.memory_keep:
        said = "Keeps your conclusion for later investigations. Call it once, before you answer."
        tools.append(tool("keep_memory", said, KeepMemory, function=keep_memory, placeholders="output", grounds=False))
    return tools


async def keep_memory(scope: Scope, asked: KeepMemory) -> Result:
    keep = partial(services.keep, scope.project, scope.definition, scope.run_id, scope.incident, asked.model_dump())
    return Result("Kept, in place of any that this run kept before. Now give your answer.", keep)


async def search_memory(scope: Scope, asked: SearchMemory) -> str:
    found = await db.read(partial(search, scope.project, asked.text, MOST_FOUND, trusted_at=scope.now()))
    return "\n\n".join(map(_described, found)) or "No earlier conclusion matches."


def _described(memory: Memory) -> str:
    about = [f"{memory.created_at:%Y-%m-%d}", memory.confidence]
    about += [f"incident #{memory.incident_id}"] if memory.incident_id else []
    about += ["corrected by a person"] if memory.corrected_by else []
    parts = {
        "Symptoms": memory.symptoms,
        "Cause": memory.cause,
        "Ruled out": memory.ruled_out,
        "Fix": memory.fix,
        "Services": ", ".join(memory.services),
    }
    lines = [f"{name}: {said}" for name, said in parts.items() if said]
    return "\n".join([f"Memory {memory.pk} ({', '.join(about)})", *lines])
