"""Has each framework send the tools of its file to MODEL_URL, and prints what callsieve's extractor finds in each.

One process serves them all, because the frameworks are slow to import.
"""

import asyncio
import json
import os
import sys
import urllib.request
from pathlib import Path

import agents
import fastmcp
import mcp
from openai import AsyncOpenAI

import fastmcp_server
import langchain_tools
import low_level_server
import mcp_server
import openai_agents
import pydantic_agent
import smolagents_tools

URL = os.environ["MODEL_URL"]


def post_listed(prompt, tools):
    """An MCP server sends nothing to a model, so its list is posted as a client would pass it on."""
    listed = [{"name": each.name, "description": each.description, "parameters": each.input_schema} for each in tools]
    functions = [{"type": "function", "function": {k: v for k, v in each.items() if v is not None}} for each in listed]
    body = {"model": "m", "messages": [{"role": "user", "content": prompt}], "tools": functions}
    urllib.request.urlopen(f"{URL}/chat/completions", json.dumps(body).encode()).read()


async def main():
    agents.set_tracing_disabled(True)
    model = agents.OpenAIChatCompletionsModel("m", AsyncOpenAI(base_url=URL, api_key="none"))
    await agents.Runner.run(openai_agents.agent, "openai_agents.py", run_config=agents.RunConfig(model=model))
    await langchain_tools.agent.ainvoke({"messages": "langchain_tools.py"})
    await pydantic_agent.agent.run("pydantic_agent.py", deps="ada")
    smolagents_tools.agent.run("smolagents_tools.py")

    for module in (mcp_server, low_level_server):
        async with mcp.Client(module.mcp) as client:
            page = await client.list_tools()
            more = (await client.list_tools(cursor=page.next_cursor)).tools if page.next_cursor else []
            post_listed(f"{module.__name__}.py", page.tools + more)
    async with fastmcp.Client(fastmcp_server.mcp) as client:
        post_listed("fastmcp_server.py", await client.list_tools())


asyncio.run(main())

here = Path(__file__).resolve().parent
sys.path.append(str(here.parents[3] / "python"))
from extract_tools import read  # noqa: E402

print(json.dumps({name: read(here / name) for name in sys.argv[1:]}))
