"""Words for messages, and the cleaning that keeps other people's text harmless."""

import difflib
import json
import re
from collections.abc import Collection, Iterable, Mapping

from .faults import FaultKind, Substitutions
from .steps import Move, Tell
from .wire import plain

# Control codes but tab and newline; Unicode's line breaks and direction overrides; surrogates.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    """`text`, with escapes for characters that could control a terminal or fail to encode."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str, most: int = 200) -> str:
    return shorten(printable(" ".join(text.split())), most)


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def as_json(value: object, most: int = 300) -> str:
    try:
        return shorten(printable(json.dumps(value, ensure_ascii=False, default=plain)), most)
    except (RecursionError, ValueError):
        return "a value too large to show"


def describe_step(step: Tell | Move) -> str:
    """A step in the protocol's own terms, for any game."""
    name, fields = (
        (step.name, step.data) if isinstance(step, Tell) else (step.ask.name, step.ask.view)
    )
    call = f"{name}({', '.join(f'{key}={as_json(value)}' for key, value in fields.items())})"
    if isinstance(step, Tell):
        return call
    why = "no legal answer, so " if step.forced else ""
    return f"{call} -> {why}{as_json(step.answer)}"


def suggest(word: str, known: Iterable[str]) -> str:
    """The end of an error about an unknown `word`: the nearest known one, or else all of them."""
    choices = sorted(known)
    lowered = {choice.lower(): choice for choice in choices}
    if nearest := difflib.get_close_matches(word.lower()[:100], lowered, n=1):
        return f"did you mean {lowered[nearest[0]]}?"
    return f"choose from {listing(choices)}" if choices else "there are none to choose from"


def listing(items: Iterable[str], most: int = 25) -> str:
    shown = list(items)
    if len(shown) > most:
        shown[most:] = ["..."]
    return ", ".join(shown)


def count(number: int, noun: str) -> str:
    plural = noun + ("es" if noun.endswith(("ch", "s")) else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def amount(number: float, sign: bool = False) -> str:
    """12, 12.5 or 1,000,000, never 12.0 or 1e+06."""
    return f"{number:{'+' if sign and number else 'z'},.2f}".rstrip("0").rstrip(".")


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.3g} ms"
    if seconds < 120:
        return f"{seconds:.3g} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} hours"


def size(number: float) -> str:
    return f"{number / 2**20:.4g} MB" if number >= 2**20 else f"{number / 2**10:.4g} KB"


def outcome(change: float) -> str:
    """Words that follow a player's name."""
    return f"{'wins' if change > 0 else 'loses'} {amount(abs(change))}" if change else "breaks even"


def walkover(expelled: Collection[int], names: Mapping[int, str], counts: bool = True) -> str:
    """Why a round was not played to its end."""
    gone = " and ".join(names[seat] for seat in expelled)
    why = f"since {gone} {'was' if len(expelled) == 1 else 'were'} expelled"
    left = " and ".join(name for seat, name in names.items() if seat not in expelled)
    if left and counts:
        return f"It is a walkover for {left}, {why}."
    return f"Play stops, {why}." + (f" The match does not count for {left}." if left else "")


def moves_in(substitutions: Collection[Substitutions]) -> str:
    """Such as "3 invalid moves", or "3 moves" if there were other causes too."""
    kinds = {fault.kind for each in substitutions for fault in each.examples}
    noun = "invalid move" if kinds == {FaultKind.INVALID_MOVE} else "move"
    return count(sum(each.count for each in substitutions), noun)
