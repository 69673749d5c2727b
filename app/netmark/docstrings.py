"""The `Args` sections of docstrings, which also supply the CLI's help and the reference manual."""

import inspect
import re
from types import FunctionType

_ENTRY = re.compile(r"^    (\w+): (.*(?:\n {8}.*)*)", re.MULTILINE)


def get_summary(documented: object) -> str:
    return (inspect.getdoc(documented) or "").partition("\n")[0]


def get_description(documented: object) -> str:
    """Return the text before the first section."""
    return re.split(r"\n\n(?:Args|Attributes):", inspect.getdoc(documented) or "")[0]


def parse_entries(documented: object) -> dict[str, str]:
    """Return the text of each entry of the `Args` or `Attributes` section."""
    entries = _ENTRY.findall(documented.__doc__ or "")
    return {name: " ".join(text.split()) for name, text in entries}


def complete_arguments[T](cls: type[T]) -> type[T]:
    """Give each method the `Args` entries that it lacks, from the first method that has them.

    So a keyword that several methods share is documented once, and `help` shows it for each.
    """
    known_entries: dict[str, str] = {}
    for method in vars(cls).values():
        if not isinstance(method, FunctionType) or not method.__doc__:
            continue
        code = method.__code__
        has_keywords = bool(code.co_flags & inspect.CO_VARKEYWORDS)
        names = code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount + has_keywords]
        entries = parse_entries(method)
        known_entries = entries | known_entries
        if names:
            lines = [f"    {name}: {entries.get(name) or known_entries[name]}" for name in names]
            method.__doc__ = "\n".join([get_description(method), "", "Args:", *lines])
    return cls
