"""What the readers of frameworks give back, and how they recognise a framework's objects."""

import dataclasses
import inspect
import types


@dataclasses.dataclass
class Found:
    """A tool with its definition in any wire shape, or else with the reason why it has none."""

    # An entry without a name only says that its function is behind some tool.
    name: str
    definition: object = None
    # The file is refused for an error, and only gets a note for a skip reason.
    error: str = None
    skip_reason: str = None
    # The user's function behind the tool, where the framework leaves that function in the module.
    function: object = None
    # An agent's tool for its final answer. Agents give these the same name and different schemas.
    is_output: bool = False


def function_tool(name, description, schema, strict=None, **more):
    definition = {"name": name, "description": description, "parameters": schema, "strict": strict}
    return Found(name, definition, **more)


def hosted_tool(name):
    return Found(name, {"type": "hosted", "name": name})


def remote_tools(name):
    return Found(name, skip_reason="its tools are known only at run time; for an MCP server, give its URL or use --mcp")


def inherits(cls, package, *names):
    """Whether a class derives from one of these in the package. Names are compared so that nothing is imported."""
    return any(each.__module__.split(".")[0] == package and each.__name__ in names for each in cls.__mro__)


def is_a(value, package, *names):
    return inherits(type(value), package, *names)


def is_function(value):
    """`isinstance` would wake a lazy object, such as Django's settings."""
    return type(value) is types.FunctionType


async def resolved(value):
    return await value if inspect.isawaitable(value) else value
