"""Imports the Python file that its argument names, and prints the JSON Schemas of its models and typed functions.

`callsieve schema` runs it with the user's own interpreter, so it needs nothing but their Pydantic 2.
"""

import importlib
import importlib.util
import inspect
import json
import os
import re
import sys
import traceback
import typing
from pathlib import Path

SECTION = re.compile(
    r"^(?:(Args|Arguments|Parameters|Keyword Args|Attributes|Returns?|Yields?|Raises|Examples?|Notes?)(?::|\n-{3,})$"
    r"|(?=:\w+[^:\n]*:(?:\s|$)))",
    re.M,
)
GOOGLE_ENTRY = re.compile(r"^(\w+) *(?:\(.*?\))?:(.*(?:\n+ .*)*)", re.M)
NUMPY_ENTRY = re.compile(r"^(\w+)(?: *:.*)?((?:\n+ .*)+)", re.M)
SPHINX_ENTRY = re.compile(r"^:(?:param|arg) (?:[^:\n]* )?(\w+):(.*(?:\n .*)*)", re.M)


def read_docstring(text):
    """The summary, and the description of each parameter, of a Google, NumPy or Sphinx docstring."""
    summary, *sections = SECTION.split(text)
    entries = SPHINX_ENTRY.findall(text)
    for title, body in zip(sections[::2], sections[1::2]):
        if title in ("Args", "Arguments", "Parameters", "Keyword Args", "Attributes"):
            is_google = body.lstrip("\n").startswith(" ")
            entries += GOOGLE_ENTRY.findall(inspect.cleandoc(body)) if is_google else NUMPY_ENTRY.findall(body)
    return summary.strip(), {name: " ".join(words.split()) for name, words in entries}


def load(path):
    """Imports the file under its full name, so that its relative imports and its neighbours are found."""
    names = [] if path.stem == "__init__" else [path.stem]
    root = path.parent
    while (root / "__init__.py").exists():
        names.insert(0, root.name)
        root = root.parent
    sys.path[:1] = [str(root), os.getcwd()]
    if root != path.parent:
        return importlib.import_module(".".join(names))
    # A lone file may share its name with a module that is already loaded, such as `types`.
    name = f"{path.stem}_" if path.stem in sys.modules else path.stem
    spec = importlib.util.spec_from_file_location(name, path)
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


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


def schema_of(value):
    from pydantic import TypeAdapter
    from pydantic.json_schema import GenerateJsonSchema

    class WithoutFieldTitles(GenerateJsonSchema):
        """A title that repeats the field's name only costs tokens."""

        def field_title_should_be_set(self, schema):
            return False

    if is_model(value):
        return value.model_json_schema(schema_generator=WithoutFieldTitles)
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
    """Python has no exports, so what does not look like a tool is left out, with a word."""
    if is_model(value):
        return f"it is part of {users[value]}" if value in users else None
    untyped = [key for key, each in inspect.signature(value).parameters.items() if each.annotation is each.empty]
    if untyped:
        return f"its parameter {untyped[0]} has no type"
    return "it is the program's entry point" if name == "main" else None


def extract_all(module):
    declared = getattr(module, "__all__", None)
    names = [name for name in vars(module) if not name.startswith("_")] if declared is None else declared
    found = {name: getattr(module, name) for name in names}
    found = {name: value if is_model(value) else inspect.unwrap(value) for name, value in found.items() if callable(value)}
    found = {name: value for name, value in found.items() if is_model(value) or inspect.isfunction(value)}
    if declared is not None:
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


def read(path):
    try:
        from pydantic import TypeAdapter  # noqa: F401
    except ImportError:
        install = f'{sys.executable} -m pip install "pydantic>=2"'
        return {"error": f"needs Pydantic 2; run {install}, or name another interpreter with --python"}
    try:
        return {"exports": extract_all(load(path))}
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        where = f" (line {lines[-1]})" if lines else ""
        return {"error": f"cannot be imported: {type(error).__name__}: {error}{where}"}


def main():
    # What the file prints goes to standard error.
    result = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    extraction = read(Path(sys.argv[1]).resolve())
    # JSON has no Infinity, which a default or a bound may be.
    infinite = object()
    finite = json.loads(
        json.dumps(extraction),
        parse_constant=lambda _: infinite,
        object_hook=lambda fields: {key: value for key, value in fields.items() if value is not infinite},
    )
    json.dump(finite, result, default=lambda _: None)
    result.flush()
    sys.stdout.flush()
    os._exit(0)  # Threads that the file started must not hold the command.


if __name__ == "__main__":
    main()
