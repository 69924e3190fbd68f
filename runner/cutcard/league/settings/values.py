"""The kinds of value that a key may have, read as people type them."""

import re
import shlex
import typing
from collections import abc
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer

from cutcard.core.text import shorten, size, suggest
from cutcard.plugins import plain_name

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
    "is_instance": "must be a list",  # which is how pydantic refuses a Sequence
    "dict": "must be keys and values",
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


@dataclass(frozen=True)
class Like:
    """What an error shows of a mapping whose keys are the user's own."""

    example: str


def is_parsed(kind: Any) -> bool:
    return any(isinstance(each, Parsed) for each in typing.get_args(kind))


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


Text = Annotated[str, Field(min_length=1)]
Points = Annotated[float, Field(ge=0, le=10**6)]
Share = Annotated[float, Parsed.by(read_share, "a percentage, such as 10%")]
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
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if not isinstance(value, str) or is_parsed(kind):
        return value
    if origin is Annotated:
        return as_meant(value, arguments[0])
    if origin is Literal:
        return next((c for c in arguments if plain_name(str(c)) == plain_name(value)), value)
    if type(None) in arguments:
        return None if value.lower() in ("none", "null") else as_meant(value, arguments[0])
    if origin in (list, tuple, abc.Sequence):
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
    if error["type"] == "literal_error" and typing.get_origin(kind) is Literal:
        return f"cannot be {given}; {suggest(str(given), map(str, typing.get_args(kind)))}"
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
