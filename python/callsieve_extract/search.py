"""Finds the framework tools and JSON definitions among a module's members."""

import ast
import asyncio
import collections
import gc

from .definitions import is_definition, is_installed
from .found import Found, inherits, is_function
from .frameworks import reader_of

COLLECTIONS = (list, tuple, set, frozenset, dict)
# Their toolsets and servers can rename what they hold, so a held object is read only through its holder.
RENAMING_PACKAGES = ("pydantic_ai", "fastmcp")


def package_of(value):
    packages = (cls.__module__.split(".")[0] for cls in type(value).__mro__)
    return next((package for package in packages if package in RENAMING_PACKAGES), None)


def held_by(holder):
    """The ids of what a framework's object refers to through that framework's own objects and through collections."""
    package, held, pending = package_of(holder), set(), [holder]
    for value in pending:
        if issubclass(type(value), COLLECTIONS) or package_of(value) == package:
            fresh = [each for each in gc.get_referents(value) if id(each) not in held]
            held.update(map(id, fresh))
            pending += fresh
    return held


def without_held(objects):
    holdings = {id(value): held_by(value) for _, value in objects if package_of(value)}

    def is_held(value):
        own = holdings.get(id(value), ())
        return any(id(value) in held and holder not in own for holder, held in holdings.items() if holder != id(value))

    return [(name, value) for name, value in objects if not is_held(value)]


def tool_objects(name, value, seen):
    """The definitions and framework objects in a value, at any depth of collections. `seen` keeps them alive."""
    if id(value) in seen:
        return
    if is_definition(value) or type(value) is Found or reader_of(value):
        seen[id(value)] = value
        yield name, value
    elif issubclass(type(value), COLLECTIONS):
        seen[id(value)] = value
        items = list(value.values() if isinstance(value, dict) else value)
        # In a list of definitions every entry counts, so that one which is broken is not passed over.
        is_tool_list = not isinstance(value, dict) and any(map(is_definition, items))
        for item in items:
            if is_tool_list and type(item) is dict and id(item) not in seen:
                seen[id(item)] = item
                yield name, item
            else:
                yield from tool_objects(name, item, seen)


async def read_all(objects, seen):
    from pydantic_core import to_jsonable_python

    results = []
    for name, value in objects:
        if type(value) is Found:
            results.append(value)
            continue
        try:
            if type(value) is dict:
                # A hand-written definition may hold its handler, or an enum member.
                results.append(Found(name, to_jsonable_python({k: v for k, v in value.items() if not callable(v)})))
            else:
                parts = [part async for part in reader_of(value)(value)]
                results += await read_all(list(tool_objects(name, parts, seen)), seen)
        except Exception as error:
            results.append(Found(name, error=str(error).split("\n")[0] or type(error).__name__))
    return results


def is_tool_class(value):
    kinds = [("langchain_core", "BaseTool", "BaseToolkit"), ("smolagents", "Tool")]
    return issubclass(type(value), type) and any(inherits(value, *kind) for kind in kinds)


def instances_of(classes, seen):
    """Makes an instance of each of the user's tool classes that has none yet."""
    for name, cls in classes.items():
        has_subclass = any(other is not cls and issubclass(other, cls) for other in classes.values())
        if has_subclass or any(type(value) is cls for value in list(seen.values())):
            continue
        try:
            yield name, cls()
        except Exception:
            yield name, Found(name, skip_reason="the class needs arguments; assign an instance of it to a variable")


def registries():
    """Every server, agent and toolset in the process. A file may add its functions to one that it does not name."""
    kinds = [("mcp", "MCPServer", "FastMCP"), ("fastmcp", "FastMCP"), ("pydantic_ai", "Agent", "AbstractToolset")]
    everything = gc.get_objects()
    classes = {cls for cls in set(map(type, everything)) if any(inherits(cls, *kind) for kind in kinds)}
    return [(type(value).__name__, value) for value in everything if type(value) in classes]


def nested_tools(module, results):
    """Tools that are decorated inside a function or class, and that the import did not bring to light."""
    known = {each.name for each in results} | {getattr(each.function, "__name__", None) for each in results}
    functions = (ast.FunctionDef, ast.AsyncFunctionDef)
    with open(module.__file__, "rb") as source:
        tree = ast.parse(source.read())
    for outer in (node for node in tree.body if isinstance(node, (*functions, ast.ClassDef))):
        for node in (node for node in ast.walk(outer) if node is not outer and isinstance(node, functions)):
            for decorator in node.decorator_list:
                called = ast.unparse(getattr(decorator, "func", decorator)).split(".")[-1]
                names = {node.name, *(each.value for each in ast.walk(decorator) if isinstance(each, ast.Constant))}
                if called in ("tool", "tool_plain", "function_tool") and not names & known:
                    reason = f"it is defined inside {outer.name}; assign it or what holds it to a global variable"
                    yield Found(node.name, skip_reason=reason)


def skip_clashing_outputs(results):
    schemas = collections.defaultdict(set)
    for each in results:
        if each.is_output:
            schemas[each.name].add(repr(each.definition))
    for each in results:
        if each.is_output and len(schemas[each.name]) > 1:
            each.definition, each.skip_reason = None, "several agents have different output tools of this name"


async def search(module, members):
    seen = {}
    # A marked function is read by itself only if no server offers it.
    functions = {name: value for name, value in members.items() if is_function(value)}
    others = {name: value for name, value in members.items() if name not in functions}
    objects = [each for name, value in others.items() for each in tool_objects(name, value, seen)]
    results = await read_all(without_held([each for each in objects if not is_function(each[1])]), seen)
    # A mounted server's functions are not known to the server that it is mounted on.
    offered = await read_all([each for each in objects if package_of(each[1]) == "fastmcp"], seen)
    results += [Found("", function=each.function) for each in offered]
    classes = {name: value for name, value in members.items() if is_tool_class(value) and not is_installed(value)}
    results += await read_all(list(instances_of(classes, seen)), seen)
    if not results:
        for registry in without_held(registries()):
            offered = await read_all([registry], seen)
            if any(each.function is function for each in offered for function in functions.values()):
                results += offered
    if not results:
        results = await read_all([(name, value) for name, value in functions.items() if reader_of(value)], seen)
    return results + list(nested_tools(module, results))


def extract_framework_tools(module, members):
    """The tools as callsieve reads them, and the members that have nothing to do with them."""
    results = asyncio.run(search(module, members))
    skip_clashing_outputs(results)
    tools = []
    for each in (each for each in results if each.name):
        fields = {"definition": each.definition, "error": each.error, "skipReason": each.skip_reason}
        tools.append({"name": each.name, "origin": "framework", **{k: v for k, v in fields.items() if v is not None}})

    behind_tools = {id(each.function) for each in results if each.function}

    def is_unrelated(value):
        is_tool_object = not is_function(value) and reader_of(value)
        return not (id(value) in behind_tools or is_tool_object or is_tool_class(value))

    return tools, {name: value for name, value in members.items() if is_unrelated(value)}
