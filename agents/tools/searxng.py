from pydantic import Field

from agents.tools.connected import Connected, about, given, tool
from agents.tools.protocol import Scope, Tool, ToolError
from incidents.connections import searxng
from incidents.connections.calling import start_of
from incidents.connections.kinds import Kind
from incidents.connections.models import Connection

MOST_HITS = 10


class Search(Connected):
    query: str = Field(min_length=1, max_length=400)
    page: int = Field(1, ge=1, le=10)


def offer(scope: Scope) -> list[Tool]:
    ours = given(scope, Kind.SEARXNG)
    description = f"Searches the public web. Leave private details out.{about(ours)}"
    return tool(ours, "search", description, Search, search_web, placeholders="keep")


async def search_web(scope: Scope, connection: Connection, asked: Search) -> str:
    page = await searxng.search(connection, asked.query, asked.page)
    if not page.hits and page.silent:
        raise ToolError(f"Nothing was found, and these engines did not answer: {', '.join(page.silent)}.")
    hits = [f"{title} ({url})\n  {start_of(excerpt, 500)}" for title, url, excerpt in page.hits[:MOST_HITS]]
    return "\n".join(hits) or "No data: the search found nothing. Try fewer or other words."
