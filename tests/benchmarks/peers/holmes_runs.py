"""HolmesGPT's own loop and prompt, with one tool, on threads as its server runs it. It saves nothing."""

import json
import logging
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from holmes.core.llm import DefaultLLM
from holmes.core.prompt import build_initial_ask_messages
from holmes.core.tool_calling_llm import ToolCallingLLM
from holmes.core.tools import (
    StructuredToolResult,
    StructuredToolResultStatus,
    Tool,
    ToolParameter,
    Toolset,
    ToolsetStatusEnum,
)
from holmes.core.tools_utils.tool_executor import ToolExecutor

job = json.loads(sys.argv[1])
logging.disable(logging.WARNING)


class ReadEvents(Tool):
    def _invoke(self, params, context):
        return StructuredToolResult(
            status=StructuredToolResultStatus.SUCCESS, data=job["results"][params["contains"]], params=params
        )

    def get_parameterized_one_liner(self, params):
        return "read_events"


parameters = {name: ToolParameter(type="string") for name in ("source", "contains")}
toolset = Toolset(
    name="events",
    description="Events",
    enabled=True,
    tools=[ReadEvents(name="read_events", description="Reads events.", parameters=parameters)],
)
toolset.status = ToolsetStatusEnum.ENABLED
tools, model = ToolExecutor([toolset]), DefaultLLM("openai/gpt-4o", api_key="none", api_base=job["url"])


def investigate(number):
    result = ToolCallingLLM(tools, 8, model, None).call(
        build_initial_ask_messages(f"Why is alert {number} firing?", None, tools)
    )
    assert "Likely" in result.result and len(result.tool_calls) == 4


def timed(count):
    started, cpu = time.perf_counter(), time.process_time()
    with ThreadPoolExecutor(job["at_once"]) as threads:
        list(threads.map(investigate, range(count)))
    return time.perf_counter() - started, time.process_time() - cpu


timed(5)
print(json.dumps(timed(job["count"])))
