"""The seats that `run` is given. They turn an engine's calls into messages to the referee."""

import enum
import importlib
import weakref
from collections.abc import Mapping
from functools import lru_cache, partial
from types import SimpleNamespace
from typing import Any, NoReturn

from cutcard.core.faults import Reason
from cutcard.core.paths import inner_path
from cutcard.core.text import one_line, size, worded
from cutcard.match.hosted.answers import CHANGEABLE, AnswerReader, change
from cutcard.sdk._objects import NOTHING, Objects
from cutcard.sdk._values import MOST_BYTES, TOO_LARGE, AnswerError, class_name, is_numeric

from .channel import Channel, Request, Unanswered
from .sending import Sender, describe, describe_call
from .stand_ins import Remote, StandIn, class_for, known_class

_MOST_WEIGHT = 512 * 2**20  # of a seat's answers in a match, since the engine may keep them all
_PER_READING = 100  # bytes that count towards a move's size, so that empty readings add up
_MOST_KEPT = 50  # of the calls that made objects


class EngineSeat:
    in_a_game = True  # A teacher's test instead lends everything, and reads objects at will.

    def __init__(self, number: int, channel: Channel) -> None:
        self.number = number
        self.turn = 0  # how many calls it has had that did more than read
        self.channel = channel
        self.handout = handout = channel.handout
        self._constants = handout.constants
        handout.find_constants()  # before the engine sets any of its modules' variables
        self._sender = Sender(number, handout, handout.lends if self.in_a_game else (object,))
        named: Any = {"object": self._stand_in, "same": self._same, "text": handout.constants.own}
        named["lent"] = self._lent
        self._reader = channel.readers[number] = AnswerReader(handout.returns, named)
        self._reader.in_a_test = not self.in_a_game
        self._class_for = lru_cache(lambda *names: class_for(names, handout))
        self._imported = {"builtins", Objects.__module__}
        self._told_of: list[str] | None = None  # the handout's modules
        self._stand_ins: weakref.WeakValueDictionary[int, StandIn] = weakref.WeakValueDictionary()
        self._unused: set[int] = set()  # whose objects the player can let go of
        self._makers: list[dict[str, Any]] = []
        self._made: list[Remote] = []  # by the latest answer
        self._takes_changes = False
        self._size = 0  # of the latest move, with what has been read of it
        self.unlisted: type | None = None  # a value class of its last answer that `returns` lacks

    def __repr__(self) -> str:
        return f"<seat {self.number}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a seat stays with the engine")

    def call(self, target: str, /, *args: object, **kwargs: object) -> Any:
        """Call a function or a class, named as `module:name`, in the player's process."""
        return self.ask("function", *self._split("call", target), args, kwargs)

    def make(self, target: str, /, *args: object, **kwargs: object) -> Any:
        """Make the student's subclass of the handout's class `module:Base`."""
        module, name = self._split("make", target)
        if not isinstance(getattr(importlib.import_module(module), name, None), type):
            self.channel.fail(f"seat.make takes a class of the handout, and was given {target}")
        return self.ask("make", module, name, args, kwargs)

    def _split(self, use: str, target: str) -> tuple[str, str]:
        module, _, name = str(target).partition(":")
        if not module or not name:
            self.channel.fail(f"seat.{use} takes a name such as agent:Agent, not {target!r}")
        return module, name

    def time_left(self) -> float:
        """The seconds that the seat has left of `limits.match`."""
        request = Request(self.number, "__time_left__", {"time_left": True}, False)
        return float(self.channel.ask(request))

    def expel(self, reason: str) -> NoReturn:
        """An invalid move, in the teacher's words."""
        self.channel.expel(self.number, Reason.REFUSED, text=str(reason))

    def run(
        self, files: Mapping[str, str] | None = None, stdin: str = "", read: str | None = None
    ) -> str:
        """Write the files, run the program once, and give the file `read`, or else its stdout."""
        files = dict(files or {})
        if not all(isinstance(each, str) for each in (stdin, *files.values())):
            self.channel.fail("seat.run takes text for `stdin` and for each of `files`")
        if outside := [name for name in (*files, read or "x") if inner_path(name) is None]:
            self.channel.fail(worded("outside_the_folder", name=outside[0]))
        order = {"files": {inner_path(name): text for name, text in files.items()}, "stdin": stdin}
        given = {**files, "stdin": stdin} if stdin else files
        return self._to_program("run", order | {"read": read and inner_path(read)}, (), given)

    def send(self, line: str) -> None:
        self._to_program("send", {"line": str(line).removesuffix("\n")}, (line,), {})

    def read_line(self) -> str:
        return self._to_program("read_line", {}, (), {})

    def _to_program(self, name: str, order: dict[str, Any], *given: Any) -> str:
        request = Request(self.number, name, order, name != "send", partial(describe, *given))
        return self.channel.ask(request)

    def ask(self, action: str, target: Any, name: str, args: Any = (), kwargs: Any = None) -> Any:
        """Have the player's process do something, and give what comes back."""
        with self.channel.turn:  # an engine may call from several threads
            is_move = not name.startswith("__")
            request, has_agent = self._request((action, target, name, args, kwargs or {}), is_move)
            self.turn, self._size = self.turn + 1, 0
            self.unlisted = None if is_move else self.unlisted
            try:
                text = self.channel.ask(request)
            except Unanswered:
                if not self.in_a_game:  # the test may expect the exception, and go on
                    self._take_changes()
                raise
            self._sender.note_arrival()
            self._take_changes()
            answer = self._value(text, request)
            is_made = action == "make" or (action == "function" and name[0].isupper())
            for remote in self._made:
                remote.is_given, remote.is_agent = True, is_made
                remote.is_answer = is_move and has_agent
            if type(answer) is StandIn and answer._cutcard_remote.poses:
                answer._cutcard_remote.is_answer = True
            return answer

    def read(self, whole: Remote | None, action: str, target: Any, name: str, *args: object) -> Any:
        """Likewise, but within the time and the size of the player's latest move."""
        with self.channel.turn:
            request, _ = self._request((action, target, name, args, {}), False)
            request.order["reads"] = True
            request.name = name if name.startswith("__") else f"__getattr__({name})"
            text = self.channel.ask(request)
            self._size, self._made = self._size + _PER_READING, []
            value = NOTHING if text == NOTHING else self._value(text, None, action == "changes")
            for remote in self._made if whole and whole.is_fixed else ():
                remote.is_given, remote.is_answer = True, bool(whole and whole.is_answer)
            return value

    def _request(self, call: tuple[Any, ...], is_move: bool) -> tuple[Request, bool]:
        """And whether the call holds any of the player's own objects."""
        (action, target, name, args, kwargs), channel = call, self.channel
        self.handout.find_constants()
        if is_own := type(target) is StandIn:
            call = action, target._cutcard_remote.number, name, args, kwargs
        try:
            order, pickling = self._sender.order(call)
        except Exception as error:
            channel.fail(f"the arguments of {name} cannot be sent: {one_line(str(error), 500)}")
        channel.note_call(self.number, name, order, pickling.rivals)
        fresh = sorted(pickling.modules - self._imported)
        if action in ("function", "make"):
            fresh += {f"{target}:{name}" if action == "make" else target} - self._imported
        if fresh or self._told_of is not self._constants.modules:
            # Apart from the call, so that they count as start-up and not as a move.
            self._imported.update(fresh)
            self._told_of = self._constants.modules
            course = list(map(class_name, self.handout.returns)), self._told_of
            imports = {"import": fresh, "course": course}
            channel.ask(Request(self.number, f"import {', '.join(fresh)}", imports, False))
        if unused := self._unused and [self._unused.pop() for _ in range(len(self._unused))]:
            order["drop"] = [n for n in unused if n not in self._stand_ins]
        if not self.in_a_game:
            order["in_test"] = True
        arguments = partial(describe_call, order, pickling.own, self._constants.by_key)
        # The starter cannot be tried in the place of an answer that is read or called.
        makers = self._makers if is_move and action != "apply" else ()
        has_agent = is_own or bool(pickling.own)
        return Request(self.number, name, order, is_move, arguments, makers), has_agent

    def _take_changes(self) -> None:
        changes = self.read(None, "changes", None, "__changes__") if self._sender.lent else ()
        try:
            for index, now in changes:
                thing = self._sender.lent[index]
                is_data = isinstance(thing, (*CHANGEABLE, SimpleNamespace)) or is_numeric(thing)
                # Never a constant, nor a library's object, which the whole process may share.
                is_constant = self.in_a_game and id(thing) in self._constants.keys
                if is_data or (self.handout.has_class(type(thing)) and not is_constant):
                    change(thing, now)
        except Exception as error:
            text = f"its change to an argument cannot come back: {error}"
            self.channel.expel(self.number, Reason.BAD_ANSWER, text=text)

    def _value(self, text: str, request: Request | None, is_change: bool = False) -> object:
        self._size, self._made, self._takes_changes = self._size + len(text), [], is_change
        try:
            if self._size > MOST_BYTES + 2 * _PER_READING:
                raise AnswerError(TOO_LARGE)
            answer = self._reader.value(text)
            if self._reader.weight > _MOST_WEIGHT:
                raise AnswerError(f"with its other answers, it takes over {size(_MOST_WEIGHT)}")
        except AnswerError as error:
            self.channel.expel(self.number, Reason.BAD_ANSWER, request, text=str(error))
        if request and self._made and len(self._makers) < _MOST_KEPT:
            self._makers.append(request.order)
        # The `repr` of anything more could run the course's code, or be slow.
        is_plain = type(answer) is tuple and len(text) < 200 and text.count("[") == 1
        return self._constants.own(answer) if is_plain else answer

    def _lent(self, index: int) -> object:
        if self.in_a_game and not self._takes_changes:
            raise AnswerError("it is a part of an argument, which the player could change later")
        return self._sender.lent[index]

    def _same(self, key: Any, outline: dict[str, str], instead: list[Any]) -> object | None:
        """The engine's own object, if the player shows that it knows what that holds."""
        if sent := self._sender.by_key.get(key):
            thing = sent.thing
        elif self._constants.keys.get(id(thing := self._constants.by_key.get(key))) != key:
            return None  # a second name, as in `WINNER = choice(DOORS)`, may be a secret
        ours = self._constants.outline(thing)
        # A note on a move does not make it another, unless the game takes such moves by value.
        if ours.items() - outline.items() or (instead[0] == "value" and ours != outline):
            return None
        if instead[0] == "object":
            self._unused.add(int(instead[1]) % 2**53)  # a forged number harms only its forger
        return thing

    def _stand_in(self, number: int, classes: list[str], methods: list[str]) -> StandIn:
        if type(number) is not int or not 0 <= number < 2**53:
            raise ValueError("no object has such a number")
        exact = known_class(classes[0])
        is_a_value = exact and (issubclass(exact, enum.Enum) or exact.__eq__ is not object.__eq__)
        is_withheld = exact in self.handout.returns  # its fields, which is no fault of the game's
        if exact and is_a_value and not is_withheld and self.handout.has_class(exact):
            self.unlisted = exact
        if (earlier := self._stand_ins.get(number)) is not None:
            # A player may give one object for all its moves, and each must read as it did.
            old = earlier._cutcard_remote
            old.poses |= old.is_agent and self.in_a_game and not self._takes_changes
            if not (old.is_fixed and old.turn != self.turn and (old.is_answer or old.readings)):
                return earlier
        cls, names = self._class_for(*classes), frozenset(map(str, methods))
        self._made.append(Remote(self, number, cls, names, self.turn))
        stand_in = self._stand_ins[number] = StandIn(self._made[-1])
        weakref.finalize(stand_in, self._unused.add, number)
        if earlier is not None:
            old.later = stand_in
        return stand_in
