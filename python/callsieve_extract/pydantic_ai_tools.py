"""Lists the tools of a Pydantic AI agent, toolset or tool. The agent is never run, so no model is asked."""

import inspect

from .found import Found, function_tool, hosted_tool, is_a, remote_tools, resolved


class NeedsDeps(Exception):
    def __str__(self):
        return "its tools depend on the deps of a run"


class MissingDeps:
    """Stands in for a run's deps. Any use of it fails, so that no definition is built on a made-up value."""

    def refuse(self, *_):
        raise NeedsDeps()

    __getattr__ = __getitem__ = __bool__ = __eq__ = __str__ = __iter__ = __contains__ = __lt__ = __gt__ = refuse
    __hash__ = object.__hash__


def guard_prepare(tool, skipped):
    """Makes a tool that its `prepare` function cannot decide on, or hides, a skipped one."""
    prepare = inspect.unwrap(tool.prepare)

    async def guarded(context, definition):
        try:
            prepared = await resolved(prepare(context, definition))
        except Exception:
            prepared = None
        if prepared is None:
            reason = "its prepare function decides at run time whether and how it is offered"
            skipped.append(found_from(tool.tool_def, skip_reason=reason, function=tool.function))
        return prepared

    guarded.__wrapped__ = prepare
    tool.prepare = guarded


def found_from(definition, **more):
    description, strict = definition.description or "", definition.strict or None
    return function_tool(definition.name, description, definition.parameters_json_schema, strict, **more)


def toolset_of(value):
    from pydantic_ai.toolsets import FunctionToolset

    if is_a(value, "pydantic_ai", "Tool"):
        return FunctionToolset([value])
    if not is_a(value, "pydantic_ai", "Agent"):
        return value
    # This is how a run gets its toolset, with the output tools and `prepare_tools`. Old versions have no capabilities.
    capability = getattr(value, "root_capability", None)
    return value._get_toolset(run_capability=capability) if capability else value._get_toolset()


async def read_pydantic_ai(value):
    from pydantic_ai import RunContext
    from pydantic_ai.models import Model, ModelRequestParameters
    from pydantic_ai.models.test import TestModel
    from pydantic_ai.toolsets import FunctionToolset
    from pydantic_ai.usage import RunUsage

    while is_a(value, "pydantic_ai", "WrapperAgent"):
        value = value.wrapped
    skipped, functions = [], []

    def keep_local(toolset):
        if is_a(toolset, "pydantic_ai", "MCPServer", "MCPToolset", "FastMCPToolset", "DynamicToolset"):
            skipped.append(remote_tools(toolset.id or type(toolset).__name__))
            return FunctionToolset()
        for tool in toolset.tools.values() if isinstance(toolset, FunctionToolset) else []:
            functions.append(tool.function)
            if tool.prepare:
                guard_prepare(tool, skipped)
        return toolset

    model = getattr(value, "model", None)
    model = model if isinstance(model, Model) else TestModel()
    context = RunContext(deps=MissingDeps(), model=model, usage=RunUsage())
    tools = await toolset_of(value).visit_and_replace(keep_local).get_tools(context)
    # Each model adapts the schemas to its provider.
    parameters = ModelRequestParameters(function_tools=[tool.tool_def for tool in tools.values()])
    for definition in model.customize_request_parameters(parameters).function_tools:
        yield found_from(definition, is_output=definition.kind == "output")
    if capability := getattr(value, "root_capability", None):
        kinds = [getattr(tool, "kind", "a native tool") for tool in capability.get_native_tools()]
        # Every agent has a tool search that the user did not ask for.
        skipped += [hosted_tool(kind) for kind in kinds if kind != "tool_search"]
    for found in skipped:
        yield found
    # A toolset may rename its tools, so their functions cannot be matched by name.
    for function in functions:
        yield Found("", function=function)
