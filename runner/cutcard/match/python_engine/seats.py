"""The seats that `run` is given. They turn an engine's calls into messages to the referee."""

import binascii
import enum
import io
import pickle
import sys
import weakref
from collections.abc import Mapping
from functools import partial
from types import FunctionType
from typing import Any, NoReturn

from cutcard.core.faults import Reason
from cutcard.core.paths import inner_path
from cutcard.core.text import one_line, size
from cutcard.match.hosted.answers import AnswerReader
from cutcard.sdk._objects import NOTHING, own, rival
from cutcard.sdk._values import AnswerError, class_name

from .arguments import describe, describe_call
from .channel import Channel, Request
from .stand_ins import Remote, StandIn, class_for, known_class

MOST_SENT = 16 * 2**20
_MOST_KEPT = 50  # of the calls that made objects


class EngineSeat:
    def __init__(self, number: int, channel: Channel) -> None:
        self.number = number
        self._channel = channel
        self._handout = channel.handout
        self._names = list(map(class_name, self._handout.returns))
        self._reader = AnswerReader(self._handout.returns, self._stand_in)
        self._imported = {"builtins", own.__module__}
        self._stand_ins: weakref.WeakValueDictionary[int, StandIn] = weakref.WeakValueDictionary()
        self._unused: set[int] = set()  # whose objects the player can let go of
        self._makers: list[dict[str, Any]] = []
        self._made: list[Remote] = []  # by the latest answer
        self.unlisted: type | None = None  # a value class of its last answer that `returns` lacks

    def __repr__(self) -> str:
        return f"<seat {self.number}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a seat stays with the engine")

    def call(self, target: str, /, *args: object, **kwargs: object) -> Any:
        """Call a function or a class, named as `module:name`, in the player's process."""
        module, _, name = str(target).partition(":")
        if not module or not name:
            self._channel.fail(
                f"seat.call takes a name such as agent:Agent, and was given {target!r}"
            )
        return self.ask("function", module, name, args, kwargs)

    def expel(self, reason: str) -> NoReturn:
        """An invalid move, in the teacher's words."""
        self._channel.expel(self.number, Reason.REFUSED, text=str(reason))

    def run(
        self, files: Mapping[str, str] | None = None, stdin: str = "", read: str | None = None
    ) -> str:
        """Write the files, run the program once, and give the file `read`, or else its stdout."""
        files = dict(files or {})
        if not all(isinstance(each, str) for each in (stdin, *files.values())):
            self._channel.fail("seat.run takes text for `stdin` and for each of `files`")
        if outside := [name for name in (*files, read or "x") if inner_path(name) is None]:
            self._channel.fail(
                f"seat.run was given {outside[0]}, which is outside the seat's folder"
            )
        order = {"files": {inner_path(name): text for name, text in files.items()}, "stdin": stdin}
        given = {**files, "stdin": stdin} if stdin else files
        return self._to_program("run", order | {"read": read and inner_path(read)}, (), given)

    def send(self, line: str) -> None:
        self._to_program("send", {"line": str(line).removesuffix("\n")}, (line,), {})

    def read_line(self) -> str:
        return self._to_program("read_line", {}, (), {})

    def _to_program(self, name: str, order: dict[str, Any], *given: Any) -> str:
        request = Request(self.number, name, order, name != "send", partial(describe, *given))
        return self._channel.ask(request)

    def ask(self, action: str, target: Any, name: str, args: Any = (), kwargs: Any = None) -> Any:
        with self._channel.turn:  # an engine may call from several threads
            pickler = _Pickler(self, self._channel)
            call = pickler.dumps((action, target, name, args, kwargs or {}), name)
            order: dict[str, Any] = {"call": binascii.b2a_base64(call, newline=False).decode()}
            self._import([*sorted(pickler.modules), *([target] if action == "function" else [])])
            unused = [self._unused.pop() for _ in range(len(self._unused))]
            order["returns"] = self._names
            order["drop"] = [n for n in unused if n not in self._stand_ins]
            is_move = action != "get" and not name.startswith("__")
            shown = name if action != "get" else f"__getattr__({name})"
            arguments = partial(describe_call, call, pickler.own.__getitem__)
            request = Request(self.number, shown, order, is_move, arguments, self._makers)
            if action == "method" and is_move:
                target._cutcard_remote.is_agent = True
            elif action == "method":
                target._cutcard_remote.is_answer = True
            text = self._channel.ask(request)
            if is_move:
                self.unlisted = None
            if text == NOTHING and not is_move:
                return NOTHING
            return self._read(text, request, by_an_agent=is_move and bool(pickler.own))

    def _import(self, modules: list[str]) -> None:
        """Apart from the call that needs them, so that they count as start-up and not as a move."""
        if fresh := [name for name in modules if name not in self._imported]:
            self._imported.update(fresh)
            request = Request(self.number, f"import {', '.join(fresh)}", {"import": fresh}, False)
            self._channel.ask(request)

    def _read(self, text: str, request: Request, by_an_agent: bool) -> object:
        self._made = []
        try:
            answer = self._reader.value(text)
        except AnswerError as error:
            self._channel.expel(self.number, Reason.BAD_ANSWER, request, text=str(error))
        for remote in self._made if by_an_agent else ():
            remote.is_answer = True
        if self._made and len(self._makers) < _MOST_KEPT:
            self._makers.append(request.order)
        return answer

    def _stand_in(self, number: int, classes: list[str], methods: list[str]) -> StandIn:
        if type(number) is not int or not 0 <= number < 2**53:
            raise ValueError("no object has such a number")
        exact = known_class(classes[0])
        if exact and self._handout.has_class(exact) and _is_a_value(exact):
            self.unlisted = exact
        if (stand_in := self._stand_ins.get(number)) is None:
            remote = Remote(self, number, class_for(classes, self._may_be), frozenset(methods))
            stand_in = self._stand_ins[number] = StandIn(remote)
            weakref.finalize(stand_in, self._unused.add, number)
            self._made.append(remote)
        return stand_in

    def _may_be(self, cls: type) -> bool:
        """A stand-in never passes for a value, which the engine would trust not to change."""
        is_returned = any(issubclass(cls, x) or issubclass(x, cls) for x in self._handout.returns)
        return self._handout.has_class(cls) and not is_returned


def _is_a_value(cls: type) -> bool:
    return issubclass(cls, enum.Enum) or cls.__eq__ is not object.__eq__


class _Pickler(pickle.Pickler):
    def __init__(self, seat: EngineSeat, channel: Channel) -> None:
        self._file = io.BytesIO()
        super().__init__(self._file, protocol=4)
        self._seat, self._channel = seat, channel
        self.modules: set[str] = set()  # that the player will need
        self.own: dict[int, StandIn] = {}

    def dumps(self, call: object, name: str) -> bytes:
        try:
            self.dump(call)
        except Exception as error:
            why = one_line(str(error), 500)
            self._channel.fail(f"the arguments of {name} cannot be sent: {why}")
        if self._file.tell() > MOST_SENT:
            self._channel.fail(f"the arguments of {name} are past the limit of {size(MOST_SENT)}")
        return self._file.getvalue()

    def reducer_override(self, thing: Any) -> Any:
        if type(thing) is StandIn:
            remote = thing._cutcard_remote
            if remote.owner is self._seat:
                self.own[remote.number] = thing
                return own, (remote.number,)
            self._channel.passed_on[self._seat.number].add(remote)
            return rival, (remote.owner.number, remote.number)
        if isinstance(thing, type | FunctionType):
            if self._channel.handout.is_private(sys.modules.get(thing.__module__)):
                raise TypeError(f"players cannot import {thing.__name__}; move it to the handout")
            self.modules.add(thing.__module__)
        return NotImplemented
