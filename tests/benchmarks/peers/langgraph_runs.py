"""LangGraph's tool-calling agent on asyncio, with checkpoints in SQLite."""

import asyncio
import json
import sys
import tempfile
import time
import uuid

from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.prebuilt import create_react_agent

job = json.loads(sys.argv[1])


async def read_events(source: str, contains: str) -> str:
    """Reads events."""
    return job["results"][contains]


async def main(folder):
    async with AsyncSqliteSaver.from_conn_string(f"{folder}/checkpoints") as saver:
        agent = create_react_agent(
            ChatOpenAI(model="scripted", api_key="none", base_url=job["url"]), [read_events], checkpointer=saver
        )
        slots = asyncio.Semaphore(job["at_once"])

        async def investigate():
            async with slots:
                state = await agent.ainvoke(
                    {"messages": [("user", "Why is it firing?")]}, {"configurable": {"thread_id": uuid.uuid4().hex}}
                )
            assert "Likely" in state["messages"][-1].content

        for count in (5, job["count"]):
            started, cpu = time.perf_counter(), time.process_time()
            await asyncio.gather(*(investigate() for _ in range(count)))
        print(json.dumps([time.perf_counter() - started, time.process_time() - cpu]))


with tempfile.TemporaryDirectory() as scratch:
    asyncio.run(main(scratch))
