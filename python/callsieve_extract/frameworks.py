"""Asks each framework's objects for the definitions that the framework would send.

A reader yields a `Found` for each tool, and any other object that should be searched in turn.
"""

import functools
import inspect

from .definitions import library_of_tool, read_unknown_tool
from .found import Found, function_tool, hosted_tool, inherits, is_a, is_function, remote_tools
from .pydantic_ai_tools import read_pydantic_ai


async def read_langchain_tool(tool):
    from langchain_core.utils.function_calling import convert_to_openai_tool

    yield Found(tool.name, convert_to_openai_tool(tool), function=getattr(tool, "func", None))


async def read_langchain_toolkit(toolkit):
    yield toolkit.get_tools()


async def read_langchain_runnable(runnable):
    """A model with bound tools, a chain, a `ToolNode`, an agent or a graph."""
    fields = vars(runnable)
    yield (fields.get("kwargs") or {}).get("tools")
    yield [getattr(node, "bound", None) for node in fields.get("nodes", {}).values()]
    yield [getattr(runnable, key, None) for key in ("tools_by_name", "tools", "bound", "steps")]
    # `create_agent` keeps the tools for its response format only in the closures of its nodes and edges.
    for branches in getattr(fields.get("builder"), "branches", {}).values():
        for function in filter(is_function, (getattr(each.path, "func", None) for each in branches.values())):
            for name in inspect.getclosurevars(function).nonlocals.get("structured_output_tools", ()):
                yield Found(name, skip_reason="the agent's response format is sent as a tool to some models only")


async def read_agents_tool(tool):
    if tool.is_enabled is False:
        yield Found(getattr(tool, "tool_name", None) or tool.name, skip_reason="it is disabled")
    elif is_a(tool, "agents", "Handoff"):
        yield function_tool(tool.tool_name, tool.tool_description, tool.input_json_schema, tool.strict_json_schema)
        if target := getattr(tool, "_agent_ref", None):
            yield target()
    else:
        found = function_tool(tool.name, tool.description, tool.params_json_schema, tool.strict_json_schema)
        if namespace := getattr(tool, "_tool_namespace", None):
            about = {"name": namespace, "description": tool._tool_namespace_description}
            found.definition = {"type": "namespace", **about, "tools": [found.definition]}
        yield found


async def read_agents_agent(agent):
    from agents import handoff

    for tool in agent.tools:
        yield tool if is_a(tool, "agents", "FunctionTool") else hosted_tool(tool.name)
    for server in agent.mcp_servers:
        yield remote_tools(server.name)
    for target in getattr(agent, "handoffs", []):
        yield [handoff(target), target] if is_a(target, "agents", "Agent") else target


def mcp_tool(tool, function=None):
    return Found(tool.name, tool.model_dump(mode="json", by_alias=True, exclude_unset=True), function=function)


async def read_mcp_server(server):
    for tool in await server.list_tools():
        yield mcp_tool(tool, getattr(server._tool_manager.get_tool(tool.name), "fn", None))


async def read_low_level_mcp_server(server):
    """Calls the `tools/list` handler itself, because a client would start the server's lifespan."""
    from mcp import types

    async def list_page(cursor):
        params = types.PaginatedRequestParams(cursor=cursor)
        if hasattr(server, "get_request_handler"):
            entry = server.get_request_handler("tools/list")
            return entry and await entry.handler(None, params)
        handler = server.request_handlers.get(types.ListToolsRequest)  # Version 1 of the SDK.
        return handler and (await handler(types.ListToolsRequest(method="tools/list", params=params))).root

    cursors = [None]
    for cursor in cursors:
        if page := await list_page(cursor):
            for tool in page.tools:
                yield mcp_tool(tool)
            following = page.model_dump(by_alias=True).get("nextCursor")
            if following and following not in cursors:
                cursors.append(following)


async def read_fastmcp_server(server):
    # Version 2 has only `get_tools`, which gives the tools by name and includes the disabled ones.
    if hasattr(server, "list_tools"):
        tools = [(tool.name, tool) for tool in await server.list_tools()]
    else:
        tools = [(name, tool) for name, tool in (await server.get_tools()).items() if tool.enabled]
    for name, tool in tools:
        yield mcp_tool(tool.to_mcp_tool(name=name), getattr(tool, "fn", None))


async def read_fastmcp_tool(tool):
    """A tool object, or a function under the `@tool` decorator that belongs to no server."""
    from fastmcp import FastMCP

    server = FastMCP()
    server.add_tool(tool)
    async for found in read_fastmcp_server(server):
        yield found


async def read_smolagents_tool(tool):
    from smolagents.models import get_tool_json_schema

    yield Found(tool.name, get_tool_json_schema(tool))


async def read_smolagents_agent(agent):
    from smolagents.models import get_tool_json_schema

    yield list(agent.tools.values())
    for managed in agent.managed_agents.values():
        yield Found(managed.name, get_tool_json_schema(managed))
        yield managed


# The first row that matches is used.
READERS = [
    ("langchain_core", ["BaseTool"], read_langchain_tool),
    ("langchain_core", ["BaseToolkit"], read_langchain_toolkit),
    ("langchain_core", ["Runnable"], read_langchain_runnable),
    ("agents", ["FunctionTool", "Handoff"], read_agents_tool),
    ("agents", ["AgentBase", "Agent"], read_agents_agent),
    ("mcp", ["MCPServer", "FastMCP"], read_mcp_server),
    ("mcp", ["Server"], read_low_level_mcp_server),
    ("fastmcp", ["FastMCP"], read_fastmcp_server),
    ("fastmcp", ["Tool"], read_fastmcp_tool),
    ("pydantic_ai", ["Agent", "WrapperAgent", "AbstractToolset", "Tool"], read_pydantic_ai),
    ("smolagents", ["Tool"], read_smolagents_tool),
    ("smolagents", ["MultiStepAgent"], read_smolagents_agent),
]


@functools.lru_cache(maxsize=None)
def reader_of_class(cls):
    known = next((read for package, names, read in READERS if inherits(cls, package, *names)), None)
    return known or (read_unknown_tool if library_of_tool(cls) else None)


def reader_of(value):
    if is_function(value):
        return read_fastmcp_tool if is_a(getattr(value, "__fastmcp__", None), "fastmcp", "ToolMeta") else None
    return reader_of_class(type(value))
