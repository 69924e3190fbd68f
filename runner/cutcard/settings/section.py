"""Give a YAML mapping's values their types, collecting every error instead of stopping at one."""

from __future__ import annotations

import dataclasses
import re
import typing
from collections import abc
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError

from cutcard.core.text import shorten, suggest
from cutcard.plugins import plain_name

from .document import Node, Problems

_SECONDS = {"": 1, "ms": 0.001, "s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60}
_SECONDS |= {"h": 3600, "hour": 3600}
_BYTES = {letter + end: 1024**n for n, letter in enumerate("kmg", 1) for end in ("", "b", "ib")}
_WORDING = {
    "int": "must be a whole number",
    "float": "must be a number",
    "finite": "must be a number",
    "bool": "must be true or false",
    "string_type": "must be plain text",
    "string_too_short": "must not be empty",
    "list": "must be a list",
    "tuple": "must be a list",
    "sequence": "must be a list",
    "dict": "must be keys and values",
}


def read_number(text: str) -> float | None:
    """A number as people type it: 1000, 1_000, 1,000, 12,5 or -0,150."""
    if re.fullmatch(r"[-+]?[1-9]\d{0,2}([, ']\d{3})+(\.\d+)?", text):
        return float(re.sub("[, ']", "", text))
    if re.fullmatch(r"[-+]?(\d+(_\d+)*([.,]\d+)?|[.,]\d+)", text):
        return float(text.replace(",", "."))
    return None


def _measure(units: dict[str, Any], example: str) -> BeforeValidator:
    def read(text: object) -> object:
        found = re.fullmatch(r"([\d_,.]*\d) ?([a-z]*)", str(text).strip().lower()[:50])
        number = read_number(found[1]) if found else None
        scale = (units.get(found[2]) or units.get(found[2].removesuffix("s"))) if found else None
        if not number or not scale:
            raise ValueError(f"must be {example}")
        return round(number * scale) if units is _BYTES else round(number * scale, 9)

    return BeforeValidator(read)


Seconds = Annotated[float, _measure(_SECONDS, "a time above zero, such as 1s, 500ms or 0.5")]
Bytes = Annotated[int, _measure(_BYTES, "a size with its unit, such as 256MB"), Field(le=2**50)]
Text = Annotated[str, Field(min_length=1)]


def whole(least: int, most: int) -> Any:
    return Annotated[int, Field(ge=least, le=most)]


@cache
def adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


class Section:
    """A mapping. Take each key that it may have, then call `finish` to report the others."""

    def __init__(self, node: Node, problems: Problems, name: str = "") -> None:
        self.problems = problems
        self.line = node.line if name else None
        self._prefix = f"{name}." if name else ""
        self.keys_taken: list[str] = []
        self._nodes: dict[str, Node] = {}
        self._as_typed: dict[str, str] = {}
        if isinstance(node.value, dict):
            for key, child in node.value.items():
                if self._nodes.setdefault(plain_name(key), child) is not child:
                    problems.add(child.line, self._prefix + key, "is given twice")
                self._as_typed[plain_name(key)] = key
        elif not node.blank:
            problems.add(
                node.line, name, "must be `key: value` lines, with a space after each colon"
            )

    def node(self, key: str) -> Node | None:
        """The key's value as it stands, or None if the key is absent or left blank."""
        self.keys_taken.append(key)
        node = self._nodes.get(plain_name(key))
        return None if node is None or node.blank else node

    def items(self, key: str) -> list[Node]:
        """The key's list. One item needs no brackets."""
        node = self.node(key)
        if node is None:
            return []
        items = node.value if isinstance(node.value, list) else [node]
        return [item for item in items if item.quoted or item.value != ""]

    def by_id(self, key: str, example: str) -> dict[str, Node]:
        """A mapping whose keys are the user's own, and so stay as they were typed."""
        node = self.node(key) or Node({})
        if isinstance(node.value, dict):
            return node.value
        self.complain(key, f"must be like {example}")
        return {}

    def section(self, key: str) -> Section:
        return Section(self.node(key) or Node({}), self.problems, self._prefix + key)

    def take(self, key: str, kind: Any, default: Any = None) -> Any:
        """The key's value as a `kind`. If it is absent or wrong, `default`."""
        node = self.node(key)
        if kind in (str, Text):  # where `null` is a word like any other
            node = self._nodes.get(plain_name(key))
            node = None if node is None or node.value == "" else node
        if node is None:
            return default
        try:
            return adapter(kind).validate_python(_as_meant(node.plain(), kind))
        except ValidationError as failure:
            for error in failure.errors():
                self.complain(key, _word(error, kind))
        return default

    def take_fields(self, kind: type[Any]) -> dict[str, Any]:
        """A key for each field of a dataclass that has defaults. The values are JSON's."""
        defaults, kinds = kind(), typing.get_type_hints(kind, include_extras=True)
        values = {}
        for name in (field.name for field in dataclasses.fields(defaults)):
            value = self.take(name, kinds[name], getattr(defaults, name))
            if type(value) is int and abs(value) > 10**12:
                self.complain(name, f"must be within {10**12:,}")
            # Older pydantic warns of a tuple as the default of a sequence.
            values[name] = adapter(kinds[name]).dump_python(value, mode="json", warnings=False)
        return values

    def path(self, key: str, folder: Path) -> Path | None:
        text = self.take(key, Text)
        return path_from(text, folder) if text else None

    def plain(self, key: str) -> Any:
        return self._nodes[plain_name(key)].plain()

    def complain(self, key: str, message: str) -> None:
        node = self._nodes.get(plain_name(key))
        self.problems.add(node.line if node else self.line, self._prefix + key, message)

    def has(self, key: str) -> bool:
        node = self._nodes.get(plain_name(key))
        return node is not None and (node.quoted or node.value != "")

    def finish(self, elsewhere: dict[str, str] | None = None) -> None:
        """`elsewhere` says where keys belong that people put here by mistake."""
        known = set(map(plain_name, self.keys_taken))
        homes = {plain_name(key): home for key, home in (elsewhere or {}).items()}
        for plain, key in self._as_typed.items():
            if plain in homes and plain not in known:
                self.complain(key, f"belongs {homes[plain]}")
            elif ":" in key:
                self.complain(key, "needs a space after the colon")
            elif plain not in known and self._nodes[plain].after_comma:
                advice = "text that has a comma needs quotation marks inside braces"
                self.complain(key, f"is read as a key with no value; {advice}")
            elif plain not in known:
                self.complain(key, f"unknown key; {suggest(key, set(self.keys_taken))}")


def _as_meant(value: Any, kind: Any) -> Any:
    """Read text as people mean it: any letter case in a choice, 1,000, `none`, a list of one."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if not isinstance(value, str):
        return value
    if origin is Annotated:
        return _as_meant(value, arguments[0])
    if origin is Literal:
        return next((c for c in arguments if plain_name(str(c)) == plain_name(value)), value)
    if type(None) in arguments:
        return None if value.lower() in ("none", "null") else _as_meant(value, arguments[0])
    if origin in (list, tuple, abc.Sequence):
        return [] if value.lower() == "none" else [value]
    if kind is float and (number := read_number(value)) is not None:
        return number
    if kind is int and re.fullmatch(r"-?\d{1,3}([, ']\d{3})+", value):
        return re.sub("[, ']", "", value)
    if kind is int and re.fullmatch(r"[1-9]\d{0,2}\.000", value):
        return f"{value} (one thousand times more in some countries)"
    return value


def _word(error: Any, kind: Any) -> str:
    given, limits = error["input"], error.get("ctx", {})
    if error["type"] == "literal_error" and typing.get_origin(kind) is Literal:
        return f"cannot be {given}; {suggest(str(given), map(str, typing.get_args(kind)))}"
    if error["type"] == "value_error":
        message = str(limits["error"])
    elif "ge" in limits or "le" in limits:
        message = (
            f"must be at least {limits['ge']:,}"
            if "ge" in limits
            else f"must be at most {limits['le']:,}"
        )
    else:
        known = (text for start, text in _WORDING.items() if error["type"].startswith(start))
        message = next(known, error["msg"].replace("Input should", "must"))
    return f"{message}, not {shorten(given, 60)}" if isinstance(given, str) and given else message


def path_from(text: str, folder: Path) -> Path:
    """A path as typed on any system, relative to `folder`."""
    # In double quotes, YAML has already read the \n of "players\new.py" as a line break.
    text = text.replace("\n", "/n").replace("\t", "/t").replace("\\", "/").replace("\0", "")
    return folder / (Path.home() / text[2:] if text.startswith("~/") else text)


def read_share(section: Section, key: str, default: str = "0") -> float:
    text = section.take(key, Text, default)
    found = re.fullmatch(r"(\d+(?:[.,]\d+)?) ?%|0", text)
    share = float((found[1] or "0").replace(",", ".")) / 100 if found else None
    if share is None or share > 1:
        section.complain(key, f"must be a percentage, such as 10%, not {text}")
    return share or 0.0
