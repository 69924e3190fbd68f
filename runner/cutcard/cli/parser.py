"""Build the parser from `commands.json`, since TOML or YAML would slow every start.

Each command goes by its handler, as `module.function` in this package. Each argument has the
keywords of `add_argument`, laid over the `shared` ones of its name. A `type` is a key of `_TYPES`,
and only one of a command's `exclusive` flags may be given.
"""

import argparse
import json
import os
import re

import cutcard


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cutcard",
        description="Run tournaments between students' game players, each in its own sandbox.",
        epilog="To begin with a game of your own: cutcard init new-game FOLDER",
    )
    parser.add_argument("--version", action="version", version=f"cutcard {cutcard.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    with open(os.path.join(os.path.dirname(__file__), "commands.json"), "rb") as file:
        listed = json.load(file)
    for handler, command in listed["commands"].items():
        name, summary, exclusive = handler.partition(".")[2], command["summary"], None
        # An abbreviation that works today would break when a flag is added.
        each = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        each.set_defaults(handler=handler)
        for argument, own in command["arguments"].items():
            keywords = listed["shared"].get(argument, {}) | own
            if "type" in keywords:
                keywords["type"] = _TYPES[keywords["type"]]
            if keywords.pop("exclusive", False):
                exclusive = exclusive or each.add_mutually_exclusive_group()
                exclusive.add_argument(argument, **keywords)
            else:
                each.add_argument(argument, **keywords)
    return parser


def _whole(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"must be a whole number, not {text!r}")
    return int(text)


def _gap(text: str) -> float:
    if not re.fullmatch(r"\d+\.?\d*|\.\d+", text):
        raise argparse.ArgumentTypeError(f"must be a number such as 0.5, not {text!r}")
    return float(text)


def _positive(text: str) -> int:
    if not _whole(text):
        raise argparse.ArgumentTypeError("must be above zero")
    return int(text)


_TYPES = {"whole": _whole, "gap": _gap, "positive": _positive, "lower": str.lower}
