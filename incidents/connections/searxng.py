"""Web search through a SearXNG instance."""

from dataclasses import dataclass

from incidents.connections import calling
from incidents.connections.models import Connection


@dataclass(frozen=True)
class Page:
    hits: list[tuple[str, str, str]]  # title, address and excerpt
    silent: list[str]  # the engines that did not answer


async def search(connection: Connection, query: str, page: int = 1) -> Page:
    calling.require(connection, "search")
    return await _search(connection, query, page)


async def verify(connection: Connection) -> None:
    await _search(connection, "status", 1)


async def _search(connection: Connection, query: str, page: int) -> Page:
    # A word that starts with ! would choose the engine, or redirect to another site.
    words = " ".join(word.lstrip("!") for word in query.split())
    try:
        reply = await calling.get_json(connection, "/search", {"q": words, "format": "json", "pageno": page})
    except calling.Failed as failure:
        if failure.status == 403:
            raise calling.Failed(f"{failure} Its settings.yml must list json under search.formats.") from None
        raise
    with calling.understood(connection):
        hits = [(hit.get("title") or "", hit.get("url") or "", hit.get("content") or "") for hit in reply["results"]]
        return Page(hits, [str(engine[0]) for engine in reply.get("unresponsive_engines", [])])
