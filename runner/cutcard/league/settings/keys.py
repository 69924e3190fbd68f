"""Give a league file's values their types, reporting every error at its line.

Pydantic checks one value at a time, because a model that it refuses gives no values at all. The
checks of the game, the players and the rubric need the good ones, to report their errors too.
"""

import dataclasses
from collections.abc import Collection, Mapping
from functools import cache
from typing import Annotated, Any, ClassVar, Self, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from cutcard.core.text import suggest
from cutcard.plugins import plain_name

from .nodes import Node
from .values import Like, as_meant, is_parsed, reword

_NOT_A_MAPPING = "must be `key: value` lines, with a space after each colon"


def key(meaning: str, default: Any = None, **checks: Any) -> Any:
    """Declare a key. A default of `...` makes it required. `checks` are pydantic's, such as ge."""
    return Field(default, description=meaning, **checks)


class Keys(BaseModel):
    """A mapping's values. One that is wrong has been reported, and has its default or else None.

    Where plugins may add keys, set `extra="allow"`, and call `refuse_unknown` once they are known.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)
    short_for: ClassVar[str | None] = None  # the key that plain text may stand for
    _node: Node

    @classmethod
    def read(cls, node: Node) -> Self:
        is_mapping, fields = node.is_null or isinstance(node.value, dict), cls.model_fields
        values = {name: None if x.is_required() else x.default for name, x in fields.items()}
        if is_mapping:
            for name, field in fields.items():
                if (value := _read_field(node[field.alias or name], field)) is not None:
                    values[name] = value
        elif cls.short_for and isinstance(node.value, str):
            values[cls.short_for] = node.value
        else:
            node.complain(_NOT_A_MAPPING)
        keys = cls.model_construct(None, **values)
        keys._node = node
        if cls.model_config["extra"] == "forbid":
            refuse_unknown(node, cls.names())
        if is_mapping:
            keys.check()
        return keys

    @classmethod
    def names(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @property
    def node(self) -> Node:
        return self._node

    def check(self) -> None:
        """Complain of keys that do not go together."""


def _read_field(node: Node, field: FieldInfo) -> Any:
    if not node.is_given:
        if field.is_required():
            meaning = field.description or "it"
            node.complain(f"is missing; give {meaning[0].lower()}{meaning[1:]}")
        return None
    kind: Any = field.annotation
    kind = get_args(kind)[0] if type(None) in get_args(kind) else kind
    return read(node, Annotated[kind, *field.metadata] if field.metadata else kind)


def read(node: Node, kind: Any) -> Any:
    """The node's value as a `kind`, which may hold Keys. None if it is left out or wrong."""
    bare, *marks = get_args(kind) if get_origin(kind) is Annotated else (kind,)
    origin, arguments = get_origin(bare), get_args(bare)
    if node.is_null:
        return _validated(node, kind)
    if _is_keys(bare):
        return bare.read(node)
    if origin is list and _is_keys(arguments[0]):
        return [arguments[0].read(each) for each in node.items]
    if origin is Union and _is_keys(arguments[-1]):  # a plain value, or keys in its place
        return read(node, arguments[-1 if isinstance(node.value, dict) else 0])
    if origin is not dict:
        return _validated(node, kind)
    if not isinstance(node.value, dict):
        examples = (f"must be like {each.example}" for each in marks if isinstance(each, Like))
        node.complain(next(examples, _NOT_A_MAPPING))
    values = {}
    for name, each in node.mapping.items():  # whose keys are the user's own, and stay as typed
        if (each.is_null or each.value == "") and arguments[1] is not Any:
            each.complain("has no value")
        elif (value := read(each, arguments[1])) is not None:
            values[name] = value
    return values


def _is_keys(kind: Any) -> bool:
    return isinstance(kind, type(Keys)) and issubclass(kind, Keys)


def _validated(node: Node, kind: Any, default: Any = None) -> Any:
    is_text = getattr(kind, "__origin__", kind) is str  # where `null` is a word like any other
    is_empty = node.value == "" and (is_text or is_parsed(kind))
    if not node.is_given or is_empty or (node.is_null and not is_text):
        return default
    try:
        return adapter(kind).validate_python(as_meant(node.plain(), kind))
    except ValidationError as failure:
        for error in failure.errors():
            node.complain(reword(error, kind))
    except ValueError as ambiguity:
        node.complain(str(ambiguity))
    return default


@cache
def adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def read_dataclass(node: Node, kind: type[Any]) -> dict[str, Any]:
    """A key for each field of a plugin's dataclass, which has defaults. The values are JSON's."""
    defaults, kinds = kind(), get_type_hints(kind, include_extras=True)
    values = {}
    for name in (field.name for field in dataclasses.fields(defaults)):
        value = _validated(node[name], kinds[name], getattr(defaults, name))
        if type(value) is int and abs(value) > 10**12:
            node[name].complain(f"must be within {10**12:,}")
        # Older pydantic warns of a tuple as the default of a sequence.
        values[name] = adapter(kinds[name]).dump_python(value, mode="json", warnings=False)
    return values


def refuse_unknown(
    node: Node, known: Collection[str], elsewhere: Mapping[str, str] | None = None
) -> None:
    """`elsewhere` says where keys belong that people put here by mistake."""
    homes = {plain_name(name): home for name, home in (elsewhere or {}).items()}
    allowed = set(map(plain_name, known))
    for name, child in node.mapping.items():
        if node[plain_name(name)] is not child and plain_name(name) in allowed:
            child.complain("is given twice")
        elif ":" in name:
            child.complain("needs a space after the colon")
        elif plain_name(name) not in allowed:
            home = homes.get(plain_name(name))
            child.complain(f"belongs {home}" if home else f"unknown key; {suggest(name, known)}")
