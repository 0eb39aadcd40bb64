"""Recognises JSON definitions, and the tool objects of libraries that have no reader."""

import sys

from .found import Found, hosted_tool


async def read_unknown_tool(tool):
    """An instance of a library's `...Tool` class: a typed definition, a hosted tool, or one that has no reader."""
    library, kind = library_of_tool(type(tool)), type(tool).__name__
    name = getattr(tool, "name", None)
    name = name if isinstance(name, str) else kind
    try:
        fields = tool.model_dump(mode="json", by_alias=True, exclude_unset=True)
    except Exception:  # It is no Pydantic model, or it holds code.
        fields = None
    if is_definition(fields):
        yield fields
    elif library == "agents":
        yield hosted_tool(name)
    else:
        yield Found(name, skip_reason=f"callsieve cannot read {library}'s {kind}")


def library_of_tool(cls):
    bases = (each for each in cls.__mro__ if each.__name__.endswith("Tool") and is_installed(each))
    return next((each.__module__.split(".")[0] for each in bases), None)


def is_installed(cls):
    return "-packages" in (getattr(sys.modules.get(cls.__module__), "__file__", None) or "")


def is_definition(value):
    """Whether this is a tool's JSON in the shape of some API. callsieve itself reads the shapes."""
    if type(value) is not dict:
        return False
    if any(value.get(key) for key in ("functionDeclarations", "function_declarations", "toolSpec")):
        return True
    if value.get("type") in ("function", "namespace") and ("name" in value or type(value.get("function")) is dict):
        return True
    keys = ("parameters", "input_schema", "inputSchema", "parametersJsonSchema", "parameters_json_schema")
    schemas = [value[key] for key in keys if type(value.get(key)) is dict]
    has_schema = any(str(each.get("type")).lower() == "object" or "properties" in each for each in schemas)
    return has_schema and "name" in value
