from mcp.server.mcpserver import Context, MCPServer

mcp = MCPServer("shop")


@mcp.tool(name="stock_check")
async def check(sku: str, ctx: Context, count: int = 1) -> bool:
    """Says whether an item is in stock."""
    return True


@mcp.resource("item://{sku}")
def item(sku: str) -> str:
    return sku


@mcp.prompt()
def review(text: str) -> str:
    return text
