"""A program whose bytes are relayed to an engine, in a protocol that we do not know.

Bytes do not show whose turn it is. So an answer is all that a player says until it is next sent
something, and a move is charged all the CPU time between the ends of two answers.

The engine is never told that a player has gone. It is left waiting, and so cannot swallow a fault.
"""

import sys
import time
from dataclasses import dataclass, field, replace
from typing import Any

from cutcard.core.faults import PlayerError, Reason
from cutcard.core.text import worded
from cutcard.match import blame
from cutcard.match.engine import Call
from cutcard.match.protocol import BadReply
from cutcard.sandbox.clock import Ended, Overrun
from cutcard.sandbox.own_clock import MatchClock
from cutcard.sdk._values import MOST_BYTES

from .seats import ProgramSeat, at_start
from .wires import Wire

TICK = 0.01
_MOVE = Call(0, "a move", {})
# After these, an engine that ends, or that speaks, is not just reacting to the latest answer.
_A_PAUSE, _A_LONG_PAUSE = 0.05, 0.15
_A_BACKLOG = 4096  # bytes that the engine never took, which are more than a stray line
_LONGEST_KEPT, _MOST_KEPT = 2000, 2**22  # bytes of one speech in the replay, and of them all


@dataclass
class Traffic:
    """What has been said at a table. Its times are by the wall clock, as an engine's are."""

    stirred: float = 0.0  # when anyone last spoke, or a player was at work
    answered: float = 0.0  # when a player last spoke
    joined: float = 0.0  # when a player last started or connected
    longest_wait: float = 0.0  # that the engine has put up with, for a move
    said: list[tuple[int, bool, bytearray]] = field(default_factory=list)
    room: int = _MOST_KEPT
    tells_idle_players: bool = False  # so that a message need not be a question
    speakers: frozenset[int] = frozenset()  # in this run of the engine
    unjudged: frozenset[int] = frozenset()  # the seats that have spoken since the engine did

    def note(self, seat: int, is_answer: bool, data: bytes) -> None:
        self.stirred = time.monotonic()
        if is_answer:
            self.answered, self.speakers = self.stirred, self.speakers | {seat}
        self.unjudged = self.unjudged | {seat} if is_answer else frozenset()
        if self.room > 0:
            if not self.said or self.said[-1][:2] != (seat, is_answer):
                self.said.append((seat, is_answer, bytearray()))
            kept = data[: _LONGEST_KEPT - len(self.said[-1][2])]
            self.said[-1][2].extend(kept)
            self.room -= len(kept) and len(kept) + 50  # so that short ones add up too


class RelayedSeat(ProgramSeat):
    wire, doing = Wire(), blame.STARTING

    def open(self, traffic: Traffic, arguments: list[str], port: int | None, wire: Wire) -> None:
        """It is expected to connect at `port`, or at any if that is 0, unless that is None."""
        own = self._entrant.program
        self.program = replace(own, arguments=(*own.arguments, *arguments))
        self._clock.match = MatchClock()  # or a rival that thinks meanwhile would use up its time
        self.wire, self._traffic, self.doing = wire, traffic, blame.STARTING
        self.process = self._launch(self._folder, connects=port or 0)
        self.is_unconnected, self.has_hung_up = port is not None, False
        self._is_direct = self.is_unconnected and not self.process.is_relayed  # with no sandbox
        self.opened = traffic.joined = time.monotonic()
        self._asked = self._answered = self._looked = self.opened
        # Its CPU time as the move began, as it last spoke, and at the last look.
        self._began = self._spoke = self._cpu = self._nap = 0.0
        self.unheard, self._question, self._answer_size = b"", b"", 0
        self._is_asleep = self._was_passed_over = self._is_mid_line = False
        # An engine may start a process for each move.
        self._time_to_start = 0 if self._number in traffic.speakers else self._limits.start
        self.allowance = self._allowance_for(_MOVE).plus(self._time_to_start)

    @property
    def has_arrived(self) -> bool:
        return not self.is_unconnected and (self.wire.is_plugged or self._is_direct)

    @property
    def may_owe(self) -> bool:
        """Whether the engine may be waiting for it, as far as its messages show."""
        return not self._answer_size or self._traffic.tells_idle_players

    @property
    def owes(self) -> bool:
        """Whether it is sure to be. A rival could otherwise frame it, with half an answer."""
        return not self._answer_size and not self._traffic.tells_idle_players and self._moves > 1

    @property
    def suspicion(self) -> tuple[bool, bool, float]:
        """Higher if an engine is likelier to be waiting for it. Players mostly take turns."""
        is_unfinished = (
            self._question.endswith(b"\n") and self._answer_size > 0 and self._is_mid_line
        )
        return bool(self.unheard) or is_unfinished, not self._answer_size, -self._answered

    def descriptors(self) -> list[Any]:
        own = [] if self.process.is_stopped else self.process.descriptors()
        return own if self.unheard else [*own, *self.wire.descriptors()]

    def hear_engine(self, data: bytes) -> None:
        self.is_unconnected = self._is_direct = False  # or the engine listens for something else
        if self._answer_size or self._traffic.answered > self._asked:
            self._asked = time.monotonic()
            self._traffic.tells_idle_players |= bool(self._question) and not self._answer_size
        if self._answer_size:  # the answer is over
            self._moves += bool(self._question)  # a greeting is no move
            self._began, self._answer_size, self._question = self._spoke, 0, b""
            self.allowance, self._time_to_start = self._allowance_for(_MOVE), 0
        self.unheard, self._question, self._nap = data, (self._question + data)[-200:], 0.0
        self._is_asleep, cut = False, "..." * (len(self._question) == 200)
        self.doing = {"method": _MOVE.name, "view": cut + repr(self._question)[1:]}
        self._traffic.note(self._number, False, data)

    def carry(self, patience: float = 0) -> None:
        """Send it what it has been told, and pass on what it says."""
        process, said = self.process, None
        was_connected = process.is_relayed and process.port
        if process.is_stopped:
            self.unheard = b""
        else:
            self.unheard = self.unheard and process.send(self.unheard)
            said = process.receive(patience)
        if process.is_relayed and process.port and not was_connected:
            self.wire.unplug()  # what it printed until now was no answer
            self.wire, self._answer_size = Wire(stub=self.wire.stub), 0
            self._traffic.joined = time.monotonic()
        self.is_unconnected = self.is_unconnected and not process.port
        self.has_hung_up |= said == b""
        if said and (self.is_unconnected or self._is_direct):
            process.log.add(said)
        if said and (self.wire.sink or was_connected):
            self._say(said)
        self.wire.write()

    def _say(self, data: bytes) -> None:
        traffic, cpu = self._traffic, self.process.cpu()
        self._check_time(cpu - self._began, self._nap)
        if self._time_to_start:
            self._start_cpu = max(self._start_cpu, cpu)
        else:
            self._total += cpu - self._spoke + self._nap
            if self._limit == self._told.move:
                self._slowest = max(self._slowest, cpu - self._began)
            if not self._answer_size and not self._was_passed_over:
                traffic.longest_wait = max(traffic.longest_wait, time.monotonic() - self._asked)
        self._spoke, self._nap, self._answer_size = cpu, 0.0, self._answer_size + len(data)
        if self._clock.is_taken is None:
            self._clock.is_taken = self._clock.is_in_use()
        self.wire.unsent += data
        traffic.note(self._number, True, data)
        self._answered, self._is_mid_line = traffic.answered, not data.endswith(b"\n")
        if self._total > self._limits.match:
            raise blame.for_match_total(self.doing, self._limits)
        if max(self._answer_size, len(self.wire.unsent)) > MOST_BYTES:
            raise self.fault(BadReply(worded("floods")))

    def _check_time(self, cpu: float, sleep: float) -> None:
        if self._is_direct:  # we see none of its moves
            if cpu > self._limits.start + self._limits.match:
                raise blame.for_match_total(self.doing, self._limits)
        elif cpu > self.allowance.cpu or cpu + sleep > self.allowance.with_sleep:
            is_flood = len(self.wire.unsent) > _A_BACKLOG
            raise self.fault(BadReply(worded("floods")) if is_flood else Overrun(), cpu)

    def look(self) -> None:
        """Keep its clock, and see whether it has broken a limit or ended."""
        process, before, self._looked = self.process, self._looked, time.monotonic()
        if self.has_hung_up and not process.is_stopped and process.has_ended():
            self.inspect()
            process.stop()
        self.catch_up()
        if process.is_stopped:
            return
        cpu = process.cpu()
        used, self._cpu = cpu - self._cpu, cpu
        if used or not self._is_asleep:  # since looking at every thread is slow
            # The end of its output is always there to be read, so it would never seem to sleep.
            self._is_asleep = not used if self.has_hung_up else process.asleep()
        # If it ran, part of the interval may have been a wait for a core.
        nap = self._is_asleep * (max(TICK - used, 0) if used else self._looked - before)
        self._nap += nap  # which counts only if it then answers, since it may just be waiting
        self._clock.match.advance(used + nap)
        self._clock.look(cpu, is_first=self._is_asleep)
        if not self._is_asleep:
            self._traffic.stirred = self._looked
        self._check_time(cpu - (self._spoke if self._answer_size else self._began), 0)

    def see_to_end(self) -> None:
        """That it has ended is a fault only if the engine still wants something of it."""
        status = self.process.stop().status
        if (status and self._is_direct) or (self.is_unconnected and not self._is_direct):
            raise self.fault(Ended())
        is_read_to_end = self.wire.is_closed and self._answer_size  # it had just one question
        # On Windows, a stub ends only with its wire.
        if (is_read_to_end or (sys.platform == "win32" and not status)) and not self.wire.unsent:
            self.wire.close(status)
        elif not status:
            self.wire.release(status)
        elif self.wire.is_wanted():
            raise self.fault(Ended())

    def _is_overdue(self, pause: float) -> bool:
        """Whether an engine that acts now may have tired of waiting for it."""
        traffic, now = self._traffic, time.monotonic()
        is_pause = now - max(traffic.answered, traffic.joined, self._asked) > pause
        is_unheard = not self._answer_size and not self._is_direct
        return is_unheard and is_pause and now - self._asked > traffic.longest_wait

    def note_that_engine_speaks(self) -> None:
        is_unprompted = bool(self._question) and self._traffic.answered < self._asked
        is_thinking = not self._is_asleep and not self._time_to_start
        self._was_passed_over |= self._is_overdue(_A_LONG_PAUSE) and (is_unprompted or is_thinking)

    def see_off(self) -> bool:
        """The engine has finished with it. Let it finish too, and say whether it was timed out."""
        is_left_out = not self.has_arrived and time.monotonic() - self.opened > _A_LONG_PAUSE
        is_left_out &= not self._is_direct  # where we may just have missed its connection
        process, is_late = self.process, is_left_out or self._is_overdue(_A_PAUSE)
        is_doubted, has_heard_the_end = is_late or self._was_passed_over, False
        try:
            while not process.is_stopped:
                self.carry(TICK / 5)
                self.look()
                if self._is_asleep and not process.is_stopped:
                    if self._answer_size or not is_doubted or self._nap > self.allowance.with_sleep:
                        break
                    if not has_heard_the_end and not self.is_unconnected:
                        process.hang_up()  # which wakes it only if it was waiting for input
                        if not process.asleep() or process.cpu() > self._cpu:
                            break
                        has_heard_the_end = True
        except PlayerError as error:  # It may go on thinking, once its game is over.
            if error.reason != Reason.CPU_TIME or (is_doubted and not self._answer_size):
                raise
        if is_left_out and self.is_unconnected:
            raise self.fault(Ended() if process.is_stopped else Overrun())
        is_doubted = self._was_passed_over or (is_late and self._answer_size > 0)
        was_timed_out = is_doubted and self.wire.is_unread() and not self.wire.is_probed
        self.inspect()
        self.wire.close(0)
        self._end_process()
        return is_left_out or was_timed_out

    def fault(self, trouble: Exception, cpu: float = 0.0) -> PlayerError:
        error = self._blame(trouble, self.doing, self.allowance, cpu)
        if not self.has_arrived and error.reason != Reason.OVER_CAP:
            return at_start(error, note=worded("never_connected"))
        return error

    def leave(self) -> None:
        self.wire.close(0)
        super().leave()
