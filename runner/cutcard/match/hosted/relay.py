"""An engine that starts its players, or listens for them. We carry the bytes between.

It has two messages more than other engines:

    ["start", seat, arguments, port]  Start that seat's program, once the engine listens.
    ["ran", status]                   The course's own engine has ended.
"""

import contextlib
import re
import select
import time
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NoReturn, cast

import psutil

from cutcard.core.faults import PlayerError, Reason
from cutcard.core.text import GameError, duration, worded
from cutcard.match.engine import Call, Engine
from cutcard.match.live import LiveMatch
from cutcard.match.protocol import BadReply
from cutcard.sandbox.clock import Ended, Overrun
from cutcard.sandbox.process import Launch, Process

from .relayed_seat import TICK, RelayedSeat, Traffic
from .seats import most_calls
from .wires import Door, Wire

_A_LULL = 0.25  # between looks at an engine, while nothing happens
_IDLING = 0.02  # seconds of CPU time in a lull


class _Expulsion(Exception):
    """Its arguments are the seat and its error."""


class _Meanwhile:
    """An engine's process as its conversation sees it, which relays while that waits."""

    def __init__(self, process: Process, relay: "Relay") -> None:
        self._process, self._relay = process, relay

    def __getattr__(self, name: str) -> Any:
        return getattr(self._process, name)

    def receive(self, patience: float) -> bytes | None:
        self._relay.step()
        return self._process.receive(0)

    def asleep(self) -> bool:
        return not self._relay.seats and self._process.asleep()


class Relay(Engine):
    def __init__(self, command: Launch, title: str, match: LiveMatch) -> None:
        super().__init__(replace(command, listens=True), title, match)
        self._match, self._door = match, Door(self._process.folder)
        self.seats: dict[int, RelayedSeat] = {}  # those that have a process now
        self._starts: deque[list[Any]] = deque()
        self._traffic, self._looked = Traffic(), time.monotonic()
        self._timed_out: list[int] = []  # by the engine's own clock
        self._suspects: list[int] = []  # whose answers it failed on
        self._questions = Counter[int]()
        self._lulled = self._worked = self._cpu = 0.0  # of the engine, at the last lull

    def _as_heard(self, process: Process) -> Process:
        return cast(Process, _Meanwhile(process, self))

    def messages(self, start: dict[str, Any]) -> Iterator[Call | list[Any]]:
        try:
            for message in super().messages(start | {"stub": self._door.command}):
                match message:
                    case ["start", *order]:
                        self._starts.append(order)
                        continue
                    case ["ran", status]:
                        self._finish(has_failed=status != 0)
                        continue
                    case ["end", _]:  # a plugin may run the stubs itself
                        self._finish(has_failed=False)
                    case ["expel", seat, _, _, facts] if self._match.seats[seat].doing.get("view"):
                        facts |= self._match.seats[seat].doing
                yield from self._said()
                yield message
        except _Expulsion as expulsion:
            seat, error = expulsion.args
            yield from self._said()
            yield ["expel", seat, error.kind, error.reason, error.facts]

    def _said(self) -> Iterator[list[Any]]:
        said, self._traffic.said = self._traffic.said, []
        for seat, is_answer, data in said:
            text = data.decode(errors="backslashreplace")
            yield ["said", {"seat": seat, "is_answer": is_answer, "text": text}]

    @contextlib.contextmanager
    def _blaming(self, number: int) -> Iterator[RelayedSeat]:
        seat: RelayedSeat = self._match.seats[number]
        try:
            yield seat
        except PlayerError as error:
            limit = self._match.limits.match
            if error.reason == Reason.MATCH_TIME and self._questions[number] > most_calls(limit):
                raise self.failure(worded("quick_calls", limit=duration(limit))) from None
            raise _Expulsion(number, error) from None

    def step(self) -> None:
        """Wait a moment for anything to happen, and see to it."""
        seats, engine = self.seats.values(), self._process.descriptors()
        ends: list[Any] = [self._door.socket, *engine, *(x for s in seats for x in s.descriptors())]
        is_polling = not engine or any(seat.unheard or seat.wire.unsent for seat in seats)
        # What cannot be waited for is polled, often enough to add only a twentieth to a move.
        lately = max(time.monotonic() - self._traffic.answered, TICK) / 20
        ready = select.select(ends, [], [], min(lately, TICK) if is_polling else TICK)[0]
        for number in [*self.seats]:
            with self._blaming(number) as seat:
                self._carry(number, seat, ready)
        if self._door.socket in ready:
            (name, *arguments), wire = self._door.admit()
            # It may not take a rival's port, if it has been told its own.
            ports, named = self._process.listening(), re.findall(r"\d+", " ".join(arguments))
            port = max((x for x in ports if str(x) in named), default=0 if ports else None)
            self._open(int(name), arguments, port, wire)
        if time.monotonic() - self._looked > TICK:
            self._look()

    def _carry(self, number: int, seat: RelayedSeat, ready: list[Any]) -> None:
        heard = seat.wire.read() if seat.wire.source in ready else None
        if heard:
            for each in self.seats.values():
                each.note_that_engine_speaks()
            seat.hear_engine(heard)
            self._questions[number] += 1
        seat.carry()
        if not seat.wire.is_plugged and seat.process.is_relayed and seat.process.port:
            seat.wire.plug(self._process.connect(seat.process.port))
        is_killed = seat.wire.stub in ready
        if is_killed or (heard == b"" and self._traffic.answered > seat.opened):
            self._see_off(number, is_killed)
        elif heard == b"" and not seat.process.is_stopped:  # it is only the end of the question
            seat.process.hang_up()

    def _open(self, number: int, arguments: list[str], port: int | None, wire: Wire) -> None:
        if number in self.seats:
            self._see_off(number, is_gone=True)
        with self._blaming(number) as seat:
            seat.open(self._traffic, arguments, port, wire)
        self.seats[number] = seat

    def _see_off(self, number: int, is_gone: bool) -> None:
        with self._blaming(number) as seat:
            seat.wire.is_gone = is_gone
            self._timed_out += [number] * self.seats.pop(number).see_off()

    def _look(self) -> None:
        before, self._looked = self._looked, time.monotonic()
        for number in self.seats:
            with self._blaming(number) as seat:
                seat.look()
                if seat.process.is_stopped:
                    seat.see_to_end()
        if self._starts and all(seat.has_arrived for seat in self.seats.values()):
            (number, arguments, port), ports = self._starts[0], self._process.listening()
            if port in ports or (ports and not port):
                self._starts.popleft()
                self._open(number, arguments, port, Wire())
        if not self.seats:
            self._traffic.stirred = self._looked
        self._used += (self._looked - before) * (self._traffic.stirred < self._looked)
        self._check_total()
        if self._looked - max(self._traffic.stirred, self._lulled) > _A_LULL:
            self._see_to_lull()

    def _see_to_lull(self) -> None:
        """Nobody has spoken or worked for a while. Find whom the engine is waiting for."""
        now, before, self._cpu = self._looked, self._cpu, _cpu_of_family(self._process.pid)
        self._lulled, self._worked = now, now if self._cpu - before > _IDLING else self._worked
        quiet, seats = now - self._traffic.stirred, self.seats
        idle = min(quiet, now - self._worked)
        for number, seat in seats.items():
            if seat.has_hung_up and seat.wire.is_wanted() and idle > 2 * _A_LULL:
                how = Ended() if seat.process.is_stopped else BadReply(worded("hung_up"))
                raise _Expulsion(number, seat.fault(how))
            if seat.process.is_stopped:
                seat.wire.release(seat.process.stop().status)
        allowed = max(seat.allowance.with_sleep for seat in seats.values())
        if idle > allowed or quiet > max(allowed, self._patience):
            self._blame_for_silence(duration(round(quiet, 1)))

    def _blame_for_silence(self, quiet: str) -> NoReturn:
        """An engine may read from everyone, and stick at the first blank. So only one that goes
        unread clears its seat, and the likeliest seat is tried last."""
        seats = self.seats
        read = sorted(seats, key=lambda number: seats[number].suspicion)
        while read and not (seat := seats[read[0]]).unheard:
            seat.wire.is_wanted()
            time.sleep(_A_LULL)
            if seat.wire.is_wanted():
                break
            del read[0]
        absent = [n for n, seat in seats.items() if not seat.has_arrived]
        awaited = absent or [n for n in read if seats[n].owes] or read
        if len({self._match.spec.seats[n - 1].id for n in awaited}) == 1:
            raise _Expulsion(awaited[0], seats[awaited[0]].fault(Overrun()))
        self._check_all_started()
        suspects = sorted(n for n in awaited if seats[n].may_owe)
        raise self.failure(worded("whose_turn" if awaited else "stalled", time=quiet), suspects)

    def _finish(self, has_failed: bool) -> None:
        """A player's fault comes first, since it may be why the engine has failed."""
        self.step()
        self._suspects = sorted(self._traffic.unjudged) if has_failed else []
        for number in [*self.seats]:
            self._see_off(number, is_gone=True)
        if self._timed_out and not has_failed:
            raise self.failure(worded("own_timeout", seat=self._timed_out[0]), self._timed_out)
        if not has_failed:
            self._check_all_started()
        self._starts.clear()
        self._traffic.speakers, self._traffic.longest_wait = frozenset(), 0.0

    def _check_all_started(self) -> None:
        if self._starts:
            raise self.failure(worded("never_listened", seat=self._starts[0][0]))

    def failure(self, why: str, seats: Iterable[int] = ()) -> GameError:
        """Or one student's senseless answer would hold the mark of everyone whom it met."""
        return super().failure(why, seats or self._suspects)

    def close(self) -> None:
        self._door.socket.close()
        super().close()


def _cpu_of_family(pid: int) -> float:
    seconds = 0.0
    for member in [first := psutil.Process(pid), *first.children(recursive=True)]:
        with contextlib.suppress(psutil.Error):
            seconds += sum(member.cpu_times()[:4])
    return seconds
