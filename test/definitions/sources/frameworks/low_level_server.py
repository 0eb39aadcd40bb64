from mcp import types
from mcp.server import Server


async def _list_tools(ctx, params):
    page = params.cursor if params else None
    tool = types.Tool(name=page or "first", input_schema={"type": "object", "properties": {"n": {"type": "integer"}}})
    return types.ListToolsResult(tools=[tool], next_cursor=None if page else "second")


mcp = Server("pages", on_list_tools=_list_tools)
