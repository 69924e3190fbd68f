"""Give a YAML mapping's values their types, collecting every error instead of stopping at one."""

from __future__ import annotations

import dataclasses
import typing
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from cutcard.core.text import suggest
from cutcard.plugins import plain_name

from .document import Node, Problems
from .values import Text, as_meant, is_parsed, path_from, reword

__all__ = ["Keys", "Section", "Text", "adapter", "key", "later", "path_from"]


class Keys(BaseModel):
    # `Section.read` checks one key at a time, so that a wrong one does not hide the others.
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    def for_students(self) -> dict[str, Any]:
        """The keys that say that students may see them, as a league file would write them."""
        names = {name for name, field in type(self).model_fields.items() if field.repr}
        return self.model_dump(mode="json", include=names, exclude_none=True)


K = TypeVar("K", bound=Keys)


def key(meaning: str, default: Any = None, public: bool = False, **checks: Any) -> Any:
    """Declare a key. A default of `...` makes it required. `checks` are pydantic's, such as ge."""
    return Field(default, description=meaning, repr=public, **checks)  # repr: it may be shown


def later(meaning: str, alias: str | None = None) -> Any:
    """Declare a key that `Section.read` skips, since it needs the game, a plugin or the disk.

    Its type serves only the schema. Take its value from the section, not from the model.
    """
    return key(meaning, exclude=True, alias=alias)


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
        self.is_mapping = node.blank or isinstance(node.value, dict)
        if isinstance(node.value, dict):
            for key, child in node.value.items():
                if self._nodes.setdefault(plain_name(key), child) is not child:
                    problems.add(child.line, self._prefix + key, "is given twice")
                self._as_typed[plain_name(key)] = key
        elif not self.is_mapping:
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
        if getattr(kind, "__origin__", kind) is str:  # where `null` is a word like any other
            node = self._nodes.get(plain_name(key))
            node = None if node is None or node.value == "" else node
        if node is None or (node.value == "" and is_parsed(kind)):
            return default
        try:
            return adapter(kind).validate_python(as_meant(node.plain(), kind))
        except ValidationError as failure:
            for error in failure.errors():
                self.complain(key, reword(error, kind))
        return default

    def read(self, model: type[K]) -> K:
        """The keys that a model declares. One that is wrong gets its default, or else None."""
        values: dict[str, Any] = {}
        for name, field in model.model_fields.items():
            if field.exclude:
                continue
            key, default = field.alias or name, None if field.is_required() else field.default
            optional = type(None) in typing.get_args(field.annotation)
            kind: Any = typing.get_args(field.annotation)[0] if optional else field.annotation
            if field.is_required() and self.is_mapping and not self.has(key):
                meaning = field.description or ""
                self.complain(key, f"is missing; give {meaning[:1].lower()}{meaning[1:]}")
            if isinstance(kind, type(Keys)) and (self.has(key) or not optional):
                section = self.section(key)
                values[name] = section.read(kind)
                section.finish()
            else:
                checked = Annotated[kind, *field.metadata] if field.metadata else kind
                values[name] = self.take(key, checked, default)
        return model.model_construct(**values)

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
