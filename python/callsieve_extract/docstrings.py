"""Reads the descriptions in a docstring."""

import inspect
import re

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
