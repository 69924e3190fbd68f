"""The wire protocol as pure functions: messages to bytes, and any bytes to a reply or a fault."""

import contextlib
import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import orjson

from cutcard.core.steps import encode
from cutcard.core.text import as_json, one_line, printable, shorten, worded

from .spec import Terms

VERSION = 1
_LONGEST_NAME = 40


class Aside(NamedTuple):
    """A line that is not the reply: a proposal, or what is left of a turn that was cut off."""

    proposed: list[object]  # one answer, or none


class BadReply(Exception):
    """Its text follows "the player"."""


class Raised(Exception):
    """The player sent an error in place of a reply."""

    def __init__(self, error: object) -> None:
        fields = error if isinstance(error, dict) else {"message": error}

        def text(key: str) -> str:
            value = fields.get(key) or ""
            return value if isinstance(value, str) else as_json(value)

        def name(key: str) -> str:
            """One word, since it stands among ours with nothing to set it apart."""
            return re.sub(r"[^\w.$]", "_", text(key)[:100])

        self.type = name("type") or "Error"
        self.classes = printable(text("classes")).split() or [self.type]  # its own, then its bases
        self.message = shorten(printable(text("message")), 1000)
        self.traceback = shorten(printable(text("traceback")), 4000).rstrip()
        self.method = name("in")
        self.about = name("about")


def start(game: str, terms: Terms, rules: Mapping[str, Any], seat: int, seed: int) -> bytes:
    limits: dict[str, object] = {"move": terms.limits.move, "match": terms.limits.match}
    if terms.limits.questions:
        limits["questions"] = terms.limits.questions
    message: dict[str, Any] = {"type": "start", "protocol": VERSION, "game": game, "seat": seat}
    message |= vars(terms.setup) | {"rules": rules, "seed": seed, "limits": limits}
    if terms.on_timeout != "expel":
        message["on_timeout"] = terms.on_timeout
    return orjson.dumps(message) + b"\n"


def ask(number: int, events: list[bytes], name: str, view: Mapping[str, Any]) -> bytes:
    fields = number, b",".join(events), orjson.dumps(name), encode(view, name)
    return b'{"type":"ask","id":%d,"events":[%b],"ask":%b,"view":%b}\n' % fields


def order(number: int, fields: dict[str, Any]) -> bytes:
    """For a hosted game's player. A pickle follows the line, which has only its length."""
    if type(pickled := fields.get("call", b"")) is str:  # as an appeal holds it
        return order(number, fields | {"call": pickled.encode("latin1")})
    return b"\n".join([orjson.dumps(fields | {"id": number}, len), pickled])


def with_limit(message: bytes, seconds: float) -> bytes:
    """For a reply that has some other time than `limits.move`."""
    return message.replace(b"}\n", b',"limit":%f}\n' % seconds, 1)


def tell(number: int, events: list[bytes]) -> bytes:
    return b'{"type":"tell","id":%d,"events":[%b]}\n' % (number, b",".join(events))


def read_hello(line: bytes) -> tuple[str | None, frozenset[str] | None]:
    """The player's name, and the events that it wants, or None for all of them."""
    reply = _parse(line)
    if reply.get("error") is not None:
        raise Raised(reply["error"])
    name, events = reply.get("name"), reply.get("events")
    if not isinstance(name, str | None):
        raise BadReply(f'sent {as_json(name)} as its "name", which must be text')
    if events is not None:
        if not isinstance(events, list) or not all(isinstance(each, str) for each in events):
            raise BadReply(f'sent {as_json(events)} as its "events", which must be a list of names')
        events = frozenset(events)
    return one_line(name or "", _LONGEST_NAME) or None, events


def read_answer(line: bytes, number: int, expected: bool = True, cut_off: int = 0) -> object:
    """The answer in the reply to message `number`, or an Aside. A `tell` needs no answer.

    `cut_off` is the last message for which the player's time ran out.
    """
    reply = _parse(line)
    id_ = reply.get("id")
    if type(id_) is int and 0 < id_ <= cut_off:
        return Aside([])
    if "answer" not in reply and "propose" in reply:
        return Aside([whole_if_it_is(reply["propose"])] if id_ == number else [])
    if reply.get("error") is not None:
        raise Raised(reply["error"])
    if type(id_) is not int or id_ != number:
        raise BadReply(worded("wrong_id", reply=as_json(reply), number=number))
    if expected and "answer" not in reply:
        raise BadReply(f'replied {as_json(reply)}, which has no "answer"')
    return whole_if_it_is(reply.get("answer"))


def whole_if_it_is(answer: object) -> object:
    if type(answer) is float and answer.is_integer() and abs(answer) < 2**53:
        return int(answer)  # JSON has one kind of number: 5.0 is 5
    return answer


def _parse(line: bytes) -> dict[str, Any]:
    try:
        reply = orjson.loads(line)
    except orjson.JSONDecodeError:
        reply = None
        # NaN is not JSON, but a player that sends it has made a bad move, not a bad message.
        with contextlib.suppress(ValueError, RecursionError):
            reply = json.loads(line.decode("utf-8-sig"))
    if not isinstance(reply, dict):
        shown = one_line(line.decode(errors="backslashreplace"), 100)
        raise BadReply(worded("not_json", line=shown or "an empty line"))
    return reply
