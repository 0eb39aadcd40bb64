"""Imports the Python file that its argument names, and prints the tools that it defines as one line of JSON.

`callsieve schema` runs it with the user's own interpreter, so it needs nothing but their Pydantic 2.
"""

import importlib
import importlib.util
import json
import os
import sys
import traceback
from pathlib import Path

from callsieve_extract.search import extract_framework_tools
from callsieve_extract.signatures import extract_signatures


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


def extract_all(module):
    public = [name for name in vars(module) if not name.startswith("_")]
    members = {name: getattr(module, name) for name in getattr(module, "__all__", public)}
    tools, others = extract_framework_tools(module, members)
    return tools + extract_signatures(module, others)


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
