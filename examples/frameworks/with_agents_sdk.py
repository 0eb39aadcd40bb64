"""The OpenAI Agents SDK through callsieve. Needs `pip install openai-agents`.

    python with_agents_sdk.py MODEL
"""

import os
import sys

from agents import Agent, OpenAIChatCompletionsModel, Runner, function_tool, set_tracing_disabled
from openai import AsyncOpenAI

base_url = os.environ.get("OPENAI_BASE_URL", "http://127.0.0.1:8787/v1")
api_key = os.environ.get("OPENAI_API_KEY", "unused")


def multiply(a: int, b: int) -> int:
    """Multiplies two whole numbers."""
    return a * b


# Otherwise the SDK sends traces to OpenAI, whatever the base URL.
set_tracing_disabled(True)
model = OpenAIChatCompletionsModel(sys.argv[1], AsyncOpenAI(base_url=base_url, api_key=api_key))
agent = Agent(name="Calculator", model=model, tools=[function_tool(multiply)])
print(Runner.run_sync(agent, "What is 6 times 7?").final_output)
