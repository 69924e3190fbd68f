"""Start an engine, and talk to it.

An engine is a teacher's command that owns the loop and calls the players: a hosted game, or a
file of tests. It gets a fresh process for each match, outside the sandbox. Any command will do
that speaks this protocol on its stdin and stdout, with one JSON value on each line.

We speak first, with an object that says what to play. From then on the engine sends a message,
and waits for our reply:

    ["call", seat, name, order]           Have that seat carry out the order; see `Call`.
    ["expel", seat, kind, reason, facts]  That seat has a fault which only the engine can see.
    ["refuse", why, place, facts]         An answer is illegal, and we must find out whose. `place`
                                          names the check, and `facts` are for each seat's fault.
    ["show", {"caption": , "things": }]   Add a frame to the replay.
    ["end", result]                       A round is over, with its scores or a test's outcome.
                                          The result is null if there was no round left to play.
    ["fail", why, seats]                  Nothing is scored. `seats`, if the engine gives them, are
                                          all that may have caused it.

If an order has a "call", that is a number of bytes, which follow the line. They are its pickle.

The reply to a call is ["reply", answer, failure], and to the others it is ["go"]. If the player
fails, we first send ["explain", facts] with the facts of its fault. The engine either fails in
its place, or sends ["explained", facts] with what the player had been given. Should play go on,
the answer is then null, and `failure` has whatever the engine may know of it.

Whatever ends a match gets no reply, since we end the process. So an engine cannot swallow it.
"""

import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import orjson

from cutcard.core import Ask
from cutcard.core.faults import PlayerError
from cutcard.core.text import GameError, duration, printable
from cutcard.sandbox.clock import Allowance, Conversation, Ended, LineTooLong, Overrun
from cutcard.sandbox.own_clock import OwnClock
from cutcard.sandbox.process import Launch

from .blame import describe_status
from .hosted.record import ANYTHING
from .live import LiveMatch

_LONGEST_LINE = 2**26
_STRETCHES = 10  # how many times its longest wait it may use in all


class Call(Ask):
    """A question whose order and reply go past the referee, which records only a summary.

    An order for Python is whatever `sdk/_objects.py` takes. One for a program has the arguments
    of `run`, `send` or `read_line`, whichever is the call's name.
    """

    def __init__(self, seat: int, name: str, order: dict[str, Any]) -> None:
        super().__init__(seat, name, {}, ANYTHING, None)
        self.order = order
        self.explain: Callable[[PlayerError], PlayerError] = lambda error: error
        self.settled: str | None = None  # by an earlier try, whatever the player says now
        self.given: str | None = None  # by the player
        self.failure: dict[str, Any] = {}

    @property
    def reply(self) -> str | None:
        return self.given if self.settled is None else self.settled

    @property
    def checksum(self) -> int:
        """Of a pickled call alone, since the rest of its order follows the garbage collector."""
        return zlib.crc32(self.order.get("call") or orjson.dumps(self.order))

    @property
    def is_for_python(self) -> bool:
        return "call" in self.order or "import" in self.order


def python_engine(module: str, snapshot: str, match: LiveMatch) -> Launch:
    """The command that runs a module of `python_engine/` in a copy of a snapshot."""
    files, main = match.snapshots / snapshot, f"cutcard.match.python_engine.{module}"
    preload = match.spec.terms.preload
    return Launch(files, (), match.limits.caps, python=True, main=main, preload=preload)


class Engine:
    """`title` names it when it fails."""

    def __init__(self, command: Launch, title: str, match: LiveMatch) -> None:
        self._sandbox, self._title = match.sandbox, title
        command = replace(command, clock=OwnClock(match.clock))
        self._process = match.sandbox.start_apart(command, confined=False)
        self._conversation = Conversation(self._process, match.patrol, _LONGEST_LINE)
        self._patience = max(match.limits.match, match.limits.start)
        self._allowance = Allowance(self._patience, self._patience)
        self._used = 0.0
        self.received = 0  # in bytes

    def messages(self, start: dict[str, Any]) -> Iterator[Call | list[Any]]:
        """Each gets its reply when the next is wanted, so a `Call` must be settled by then."""
        message = self._exchange(start)
        while True:
            if message[0] == "call":
                call = Call(*message[1:])
                call.explain = self.explain
                yield call
                message = self._exchange(["reply", call.reply, call.failure])
            else:
                yield message
                message = self._exchange(["go"])

    def explain(self, error: PlayerError) -> PlayerError:
        """Add the arguments of the call that failed, unless it is the teacher who is to blame."""
        return type(error)(error.kind, error.reason, **error.facts | self.context_of(error.facts))

    def context_of(self, facts: dict[str, str]) -> dict[str, str]:
        return dict(self._exchange(["explain", facts])[1])

    def _exchange(self, ours: object) -> list[Any]:
        try:
            line = self._conversation.exchange(orjson.dumps(ours) + b"\n", self._allowance)
            message: list[Any] = orjson.loads(line)
            if size := message[0] == "call" and message[3].get("call", 0):
                message[3]["call"] = self._conversation.read(size, self._allowance)
        except Overrun:
            patience = duration(self._patience)
            raise self.failure(f"it went for {patience} without calling a player") from None
        except (Ended, LineTooLong):
            status = self._process.stop().status
            raise self.failure(f"its process {describe_status(status)}") from None
        self.received += len(line) + size
        self._used += self._conversation.cpu + self._conversation.sleep
        if self._used > _STRETCHES * self._patience:
            raise self.failure(f"it used more than {duration(_STRETCHES * self._patience)} in all")
        if message[0] == "fail":
            raise self.failure(*message[1:])
        return message

    def failure(self, why: str, seats: Iterable[int] = ()) -> GameError:
        self._sandbox.check_disk()
        lines = [f"{self._title} failed, through no player's fault:", why]
        if printed := self.printed().splitlines()[-5:]:
            lines += ["The last that it printed:", *(f"  | {line[:200]}" for line in printed)]
        return GameError("\n".join(lines), seats)

    def printed(self) -> str:
        """Since this was last asked."""
        self._process.catch_up_on_log()
        return printable(self._process.log.news()).replace(f"{self._process.folder}/", "")

    def close(self) -> None:
        self._process.close()
