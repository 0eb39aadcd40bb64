from fastmcp import Context, FastMCP
from pydantic import BaseModel

notes = FastMCP("notes")
mcp = FastMCP("main")


class Note(BaseModel):
    title: str


@notes.tool
def save(note: Note, ctx: Context) -> None:
    """Saves a note."""


@mcp.tool(name="ping")
def is_alive() -> bool:
    return True


@mcp.resource("config://limits")
def limits() -> str:
    return "none"


mcp.mount(notes, namespace="notes")
