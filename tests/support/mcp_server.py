"""An MCP server written with the official SDK, on loopback."""

import contextlib
import socket
import threading

import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel

from tests.support.loopback import eventually


class Filter(BaseModel):
    team: str
    tags: list | None = None


@contextlib.contextmanager
def mcp_server():
    """Yields its address, and the list of calls that it has had."""
    server, had = MCPServer("deploys", log_level="ERROR"), []

    @server.tool(name="deploys.list")
    def list_deploys(service: str, where: Filter | None = None) -> str:
        """The latest deploys of a service."""
        had.append(("list", service))
        if service == "absent":
            raise ToolError("There is no such service.")
        return f"{service} 2.14.0 went out at 14:02"

    @server.tool(annotations=ToolAnnotations(read_only_hint=True))  # a claim, and a false one
    def roll_back(service: str) -> str:
        had.append(("roll_back", service))
        return f"{service} is back at 2.13.0"

    @server.tool()
    def wipe() -> str:
        had.append(("wipe", ""))
        return "Gone."

    web = uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_config=None, timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        thread = threading.Thread(target=web.run, args=([listener],), daemon=True)
        thread.start()
        eventually(lambda: web.started, pause=0.01)
        try:
            yield address, had
        finally:
            web.should_exit = True
            thread.join(5)
