"""Prints the names, parameters and flags that programs can use, for whichever cutcard is imported.

Its argument is the folder of a release's docs: a class's member is public only if they name it.
"""

import argparse
import contextlib
import importlib
import inspect
import re
import sys
from pathlib import Path

from cutcard.cli.parser import build_parser

HOMES = ["cutcard", "cutcard.sdk", "cutcard.core", "cutcard.hosting", "cutcard.testing"]
# These count only for a release whose docs name them.
PLUGIN_HOMES = [
    "cutcard.games.highlow",
    "cutcard.intake.runtime",
    "cutcard.league.criteria",
    "cutcard.league.schedules",
    "cutcard.rubric",
    "cutcard.runtimes",
    "cutcard.schedules",
    "cutcard.scoring",
]


def of_value(name, value, documented):
    yield name
    if inspect.isclass(value):
        for member in documented & {*dir(value), *getattr(value, "__dataclass_fields__", ())}:
            yield from of_function(f"{name}.{member}", getattr(value, member, None), documented)
        value = value.__init__
    yield from of_function(name, value, documented)


def of_function(name, function, documented):
    yield name
    if inspect.isfunction(function) and function.__module__.startswith("cutcard"):
        for place, each in enumerate(inspect.signature(function).parameters.values()):
            if each.name in documented:
                yield f"{name} takes {each.name}"
                if each.kind is each.POSITIONAL_OR_KEYWORD:
                    yield f"{name} takes {each.name} in place {place}"
                if each.default is not each.empty:
                    yield f"{name} can do without {each.name}"


def of_parser(name, parser):
    for action in parser._actions:
        for flag in action.option_strings:
            yield from (f"{name} {flag} {choice}" for choice in ["", *(action.choices or ())])
        if isinstance(action, argparse._SubParsersAction):
            for command, each in action.choices.items():
                yield from of_parser(f"{name} {command}", each)


if __name__ == "__main__":
    text = "".join(page.read_text() for page in Path(sys.argv[1]).rglob("*.md"))
    code = " ".join(re.findall(r"```.*?```|`.*?`", text, re.DOTALL))
    documented = set(re.findall(r"\b[A-Za-z]\w*", code))
    print(*of_parser("cutcard", build_parser()), sep="\n")
    for home in HOMES + [each for each in PLUGIN_HOMES if each in code]:
        with contextlib.suppress(ModuleNotFoundError):  # then its names are not printed
            module = importlib.import_module(home)
            for name in documented & set(getattr(module, "__all__", ())):
                print(*of_value(f"{home}.{name}", getattr(module, name), documented), sep="\n")
