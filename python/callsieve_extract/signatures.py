"""Makes tools of plain typed functions and Pydantic models."""

import inspect
import re
import typing

from .docstrings import read_docstring

FRAMEWORK_PACKAGE = re.compile(r"(mcp|fastmcp|agents|pydantic_ai|langchain\w*|langgraph)(\.|$)")
INJECTED_TYPE = re.compile(r"Context|Runtime|RunnableConfig|^Injected")


def is_model(value):
    return inspect.isclass(value) and hasattr(value, "model_json_schema")


def annotations_of(value):
    if is_model(value):
        return [field.annotation for field in value.model_fields.values()] + list(value.__bases__)
    try:
        return list(typing.get_type_hints(value).values())
    except NameError:  # Its schema will fail too, with the name.
        return []


def types_within(annotation):
    return [annotation] + [inner for argument in typing.get_args(annotation) for inner in types_within(argument)]


def is_injected(annotation):
    """Whether a framework fills in a parameter of this type, such as MCP's `Context`."""
    for part in types_within(annotation):
        kind = typing.get_origin(part) or part
        for cls in (kind if inspect.isclass(kind) else type(kind)).__mro__:
            if FRAMEWORK_PACKAGE.match(cls.__module__) and INJECTED_TYPE.search(cls.__name__):
                return True
    return False


def without_injected(function):
    """The function, or a stand-in whose signature lacks the parameters that a framework fills in."""
    hints = typing.get_type_hints(function, include_extras=True)
    parameters = inspect.signature(function).parameters
    kept = [each for name, each in parameters.items() if not is_injected(hints.get(name))]
    if len(kept) == len(parameters):
        return function

    def stand_in(): ...

    stand_in.__signature__ = inspect.Signature(kept)
    stand_in.__annotations__ = {each.name: hints[each.name] for each in kept if each.name in hints}
    return stand_in


def schema_of(value):
    from pydantic import TypeAdapter
    from pydantic.json_schema import GenerateJsonSchema

    class WithoutFieldTitles(GenerateJsonSchema):
        """A title that repeats the field's name only costs tokens."""

        def field_title_should_be_set(self, schema):
            return False

    if is_model(value):
        return value.model_json_schema(schema_generator=WithoutFieldTitles)
    value = without_injected(value)
    parameters = inspect.signature(value).parameters
    if any(each.kind in (each.POSITIONAL_ONLY, each.VAR_POSITIONAL) for each in parameters.values()):
        raise TypeError("a tool's arguments have names, so it cannot take *args or positional-only parameters")
    lone = typing.get_type_hints(value).get(next(iter(parameters))) if len(parameters) == 1 else None
    if is_model(lone):
        return schema_of(lone)
    return TypeAdapter(value).json_schema(schema_generator=WithoutFieldTitles)


def extract(name, value):
    try:
        schema = schema_of(value)
    except Exception as error:
        return {"name": name, "error": str(error).split("\n")[0]}
    # A model's inherited docstring would be that of BaseModel.
    summary, described = read_docstring(inspect.cleandoc(value.__doc__ or ""))
    for key, field in schema.get("properties", {}).items():
        if key in described:
            field.setdefault("description", described[key])
    overrides = {} if is_model(value) else {"name": name}
    return {"name": name, "schema": schema, "overrides": {**overrides, "description": summary} if summary else overrides}


def skip_reason(name, value, users):
    """Python has no exports, so a member that does not look like a tool is skipped."""
    if is_model(value):
        return f"it is part of {users[value]}" if value in users else None
    untyped = [key for key, each in inspect.signature(value).parameters.items() if each.annotation is each.empty]
    if untyped:
        return f"its parameter {untyped[0]} has no type"
    return "it is the program's entry point" if name == "main" else None


def extract_signatures(module, members):
    """The functions and models among the members that the module defines itself, or that it lists in `__all__`."""
    found = {name: value for name, value in members.items() if callable(value)}
    found = {name: value if is_model(value) else inspect.unwrap(value) for name, value in found.items()}
    found = {name: value for name, value in found.items() if is_model(value) or inspect.isfunction(value)}
    if hasattr(module, "__all__"):
        return [extract(name, value) for name, value in found.items()]

    found = {name: value for name, value in found.items() if value.__module__ == module.__name__}
    users = {
        used: name
        for name, value in found.items()
        for annotation in annotations_of(value)
        for used in types_within(annotation)
        if is_model(used) and used is not value
    }
    return [{**extract(name, value), "skipReason": skip_reason(name, value, users)} for name, value in found.items()]
