"""Declare a league file's keys, and read their values as people type them, each error at its line.

Pydantic checks one value at a time, because a model that it refuses gives no values at all. The
checks of the game, the players and the rubric need the good ones, to report their errors too.
"""

import copy
import dataclasses
import re
import shlex
import typing
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar, Union, get_args, get_origin

import pydantic
from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, TypeAdapter
from pydantic.fields import FieldInfo

from cutcard.core.text import ConfigError, shorten, size, suggest
from cutcard.course.grouping import gathered
from cutcard.plugins import pick, plain_name

from .nodes import Node

_SECONDS = {"": 1, "ms": 0.001, "s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60}
_SECONDS |= {"h": 3600, "hour": 3600}
_BYTES = {letter + end: 1024**n for n, letter in enumerate("kmg", 1) for end in ("", "b", "ib")}
_NOT_A_MAPPING = "must be `key: value` lines, with a space after each colon"
_WORDING = {  # by how the type of pydantic's error starts. It refuses a Sequence by is_instance
    ("int",): "must be a whole number",
    ("float", "finite"): "must be a number",
    ("bool",): "must be true or false",
    ("string_type",): "must be plain text",
    ("string_too_short",): "must not be empty",
    ("list", "tuple", "sequence", "is_instance"): "must be a list",
    ("dict",): "must be keys and values",
}


class Parsed(BeforeValidator):
    """A kind that has a parser of its own, which gets the text just as it was typed."""

    @classmethod
    def by(cls, read: Callable[[str], Any], example: str) -> Self:
        def parse(text: object) -> Any:
            if not isinstance(text, str) or (value := read(text)) is None:
                raise ValueError(f"must be {example}")
            return value

        return cls(parse)


class Like(str):
    """What an error shows of a mapping whose keys are the user's own."""


def is_parsed(kind: Any) -> bool:
    return any(isinstance(each, Parsed) for each in get_args(kind))


def read_number(text: str) -> float | None:
    """A number as people type it: 1000, 1_000, 1,000, 12,5 or -0,150."""
    if re.fullmatch(r"[-+]?[1-9]\d{0,2}([, ']\d{3})+(\.\d+)?", text):
        return float(re.sub("[, ']", "", text))
    if re.fullmatch(r"[-+]?(\d+(_\d+)*([.,]\d+)?|[.,]\d+)", text):
        return float(text.replace(",", "."))
    return None


def _measure(text: str, units: dict[str, Any]) -> float | None:
    found = re.fullmatch(r"([\d_,.' +]*\d) ?([a-z]*)", text.strip().lower()[:50])
    number = read_number(found[1]) if found else None
    scale = (units.get(found[2]) or units.get(found[2].removesuffix("s"))) if found else None
    return round((number or 0) * (scale or 0), None if units is _BYTES else 9) or None


def read_share(text: str) -> float | None:
    found = re.fullmatch(r"(\d+(?:[.,]\d+)?) ?%|0", text)
    share = float((found[1] or "0").replace(",", ".")) / 100 if found else None
    return None if share is None or share > 1 else share


@dataclasses.dataclass(frozen=True)
class Deduction:
    amount: float
    is_share: bool  # of the mark; or else it is in points

    def of(self, earned: float) -> float:
        return min(self.amount * earned if self.is_share else self.amount, earned)


def _read_deduction(text: str) -> Deduction | None:
    if (share := read_share(text)) is not None:
        return Deduction(share, is_share=True)
    points = read_number(re.sub(r"(?i) ?(points?|pts?)$", "", text))
    return Deduction(points, is_share=False) if points is not None and points >= 0 else None


def _read_command(words: Any) -> Any:
    """A list, or one line. No shell runs it."""
    if isinstance(words, str):
        try:
            words = shlex.split(words.replace("\\", "/"))
        except ValueError:
            raise ValueError("must be a command whose quotes are closed") from None
    is_text = isinstance(words, list) and all(isinstance(word, str) for word in words)
    if not is_text or "\0" in "".join(words) or words[:1] == [""]:
        raise ValueError("must be a command, such as [node, bot.js]")
    return words and [words[0].replace("\\", "/"), *words[1:]]


def at_least(least: int) -> AfterValidator:
    def check(amount: int) -> int:
        if amount < least:
            raise ValueError(f"must be at least {size(least)}")
        return amount

    return AfterValidator(check)


adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)
Text = Annotated[str, Field(min_length=1)]
Points = Annotated[float, Field(ge=0, le=10**6)]
Share = Annotated[float, Parsed.by(read_share, "a percentage, such as 10%")]
ShareOrPoints = Annotated[Deduction, Parsed.by(_read_deduction, "a percentage, or some points")]
Command = Annotated[tuple[str, ...], Parsed(_read_command)]
Seconds = Annotated[
    float,
    Parsed.by(lambda text: _measure(text, _SECONDS), "a time above zero, such as 1s, 500ms or 0.5"),
    PlainSerializer(lambda seconds: f"{seconds:.12g}s"),
]
Bytes = Annotated[
    int,
    Field(le=2**50),
    Parsed.by(lambda text: _measure(text, _BYTES), "a size with its unit, such as 256MB"),
    PlainSerializer(lambda n: f"{n / 1024:.15g}KB" if n % 2**20 else f"{n // 2**20}MB"),
]


def as_meant(value: Any, kind: Any) -> Any:
    """Read text as people mean it: any letter case in a choice, 1,000, `none`, a list of one.

    Raises ValueError for text that people mean in two ways.
    """
    origin, arguments = get_origin(kind), get_args(kind)
    if not isinstance(value, str) or is_parsed(kind):
        return value
    if origin is Annotated:
        return as_meant(value, arguments[0])
    if origin is Literal:
        return next((c for c in arguments if plain_name(str(c)) == plain_name(value)), value)
    if type(None) in arguments:
        return None if value.lower() in ("none", "null") else as_meant(value, arguments[0])
    if origin in (list, tuple, Sequence):
        return [] if value.lower() == "none" else [value]
    if kind is float and (number := read_number(value)) is not None:
        return number
    if kind is int and re.fullmatch(r"-?\d{1,3}([, ']\d{3})+", value):
        return re.sub("[, ']", "", value)
    if kind is int and re.fullmatch(r"[1-9]\d{0,2}\.000", value):
        advice = "in some countries that is a thousand times more, so write it without the point"
        raise ValueError(f"must be a whole number, not {value}; {advice}")
    return value


def reword(error: Any, kind: Any) -> str:
    given, limits = error["input"], error.get("ctx", {})
    if error["type"] == "literal_error" and get_origin(kind) is Literal:
        return f"cannot be {given}; {suggest(str(given), map(str, get_args(kind)))}"
    if error["type"] == "value_error":
        message = str(limits["error"])
    elif "ge" in limits:
        message = f"must be at least {limits['ge']:,}"
    elif "le" in limits:
        message = f"must be at most {limits['le']:,}"
    else:
        known = (text for start, text in _WORDING.items() if error["type"].startswith(start))
        message = next(known, error["msg"].replace("Input should", "must"))
    return f"{message}, not {shorten(given, 60)}" if isinstance(given, str) and given else message


def path_from(text: str, folder: Path) -> Path:
    """A path as typed on any system, relative to `folder`."""
    # In double quotes, YAML has already read the \n of "players\new.py" as a line break.
    text = text.replace("\n", "/n").replace("\t", "/t").replace("\\", "/").replace("\0", "")
    return folder / (Path.home() / text[2:] if text.startswith("~/") else text)


def key(meaning: str, default: Any = None, **checks: Any) -> Any:
    """Declare a key. A default of `...` makes it required. `checks` are pydantic's, such as ge."""
    return Field(default, description=meaning, **checks)


class Keys(pydantic.BaseModel):
    """A mapping's values. One that is wrong has been reported, and has its default or else None.

    Where plugins may add keys, set `extra="allow"`, and call `refuse_unknown` once they are known.
    """

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, defer_build=True)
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
        examples = (f"must be like {each}" for each in marks if isinstance(each, Like))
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
    except pydantic.ValidationError as failure:
        for error in failure.errors():
            node.complain(reword(error, kind))
    except ValueError as ambiguity:
        node.complain(str(ambiguity))
    return default


def read_dataclass(node: Node, kind: type[Any]) -> dict[str, Any]:
    """A key for each field of a plugin's dataclass, which has defaults. The values are JSON's."""
    defaults, kinds = kind(), typing.get_type_hints(kind, include_extras=True)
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


@dataclasses.dataclass(frozen=True)
class NoKeys:
    pass


class Part:
    name: str
    Keys: type[Any] = NoKeys  # a dataclass with defaults, whose annotations check the league file
    keys: Any = None  # an instance of it, once a league has chosen this part

    def with_keys(self, values: Mapping[str, Any]) -> Self:
        chosen = copy.copy(self)
        chosen.keys = self.Keys(**values)
        return chosen

    @property
    def written_keys(self) -> dict[str, Any]:
        return dataclasses.asdict(self.keys)

    def __eq__(self, other: object) -> bool:
        """By its keys' values, since a plugin that is loaded twice has two classes of keys."""
        own = repr((self.name, self.keys))
        return isinstance(other, Part) and own == repr((other.name, other.keys))

    def __hash__(self) -> int:
        return hash(self.name)


P = TypeVar("P", bound=Part)


def choose(node: Node, key: str, name: str | None, among: Mapping[str, Any]) -> Any:
    """The thing of that name, which the mapping's `key` gave. None if there is no such thing."""
    try:
        return pick(name, among, key) if name else None
    except ConfigError as error:
        node[key].complain(str(error))
        return None


def choose_part(node: Node, key: str, name: str | None, among: Mapping[str, P]) -> P | None:
    """The same, with the keys that it declares."""
    part: P | None = choose(node, key, name, among)
    return part and part.with_keys(read_dataclass(node, part.Keys))


def owners_of_keys(key: str, among: Mapping[str, Part]) -> dict[str, str]:
    """For each key that some part declares, the choices that give it an effect."""
    owners = gathered((x.name, p.name) for p in among.values() for x in dataclasses.fields(p.Keys))
    return {name: " or ".join(f"`{key}: {x}`" for x in parts) for name, parts in owners.items()}
