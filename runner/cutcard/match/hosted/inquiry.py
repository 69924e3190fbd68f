"""Find whose answer an engine refused or failed on, when it does not say.

The seat that answered last may be innocent: an engine can collect several moves, or tell a rival of
one, before it judges them. So the engine is run again on the recorded answers, with one changed.
"""

import base64
import contextlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from cutcard.core.faults import PlayerError, Reason
from cutcard.core.text import GameError
from cutcard.match.engine import Call, Engine
from cutcard.match.live import LiveMatch
from cutcard.match.spec import Entrant

from .answers import AnswerReader
from .seats import ProgramSeat, PythonSeat

Changes = dict[int, str]  # the replies to give instead, by their place among the answers
_OURS = ("import ", "__time_left__")  # the calls that are not for the player to answer
_MOST_ERRORS = 20  # of a deputy, whose process survives an exception
_NO_CHOICE = ("null", "")  # what comes back from telling a player something
# How an engine fares: it gets past every answer, asks other questions, or refuses one or fails.
_WENT_ON, _STRAYED, _ENDED = "went on", "strayed", "ended"


@dataclass(slots=True)
class Answer:
    """What came of a call. One from seat 0 marks the end of a round."""

    seat: int
    name: str
    checksum: int | None = None  # of the call; None if it need not be the same next time
    reply: str | None = None
    fault: dict[str, str] | None = None  # its facts

    @property
    def is_a_look(self) -> bool:
        """At an object of the player's, such as the last that it answered with."""
        return self.name.startswith("__")

    def fits(self, call: Call) -> bool:
        is_alike = (self.seat, self.name) == (call.seat, call.name)
        return is_alike and self.checksum in (None, call.checksum)


@dataclass
class Inquiry:
    match: LiveMatch
    calls: dict[int, list[tuple[str, Any]]]  # what each seat was sent, as far as that was kept
    new_engine: Callable[[], Engine]
    start: dict[str, Any]
    answers: Sequence[Answer]

    def __post_init__(self) -> None:
        answers = self.answers
        began = max((n for n, each in enumerate(answers, 1) if not each.seat), default=0)
        places = [n for n in range(began, len(answers)) if not answers[n].name.startswith(_OURS)]
        self._choices = _choices(answers, places)
        # The place of each seat's last move in this round, or else of the last call that it had.
        moves = (n for n in (*places, *self._choices) if not answers[n].is_a_look)
        self._last = {answers[n].seat: n for n in moves}

    def refused(self, place: str) -> tuple[list[int], bool]:
        """The seats whose answer it may have refused at that place, and whether that is sure."""
        answers, entrants = self.answers, self.match.spec.seats
        latest = [answers[n].seat for n in sorted(self._last.values())[-1:]]
        if len({entrants[seat - 1].id for seat in self._last}) < 2:
            return latest, bool(latest)
        if self._choices and self._others_were_judged(place):
            return [answers[self._choices[-1]].seat], True
        found, untried = self.causes()
        all_gave_nothing = not self._choices and answers[-1].reply in _NO_CHOICE
        if seats := found or (latest if all_gave_nothing else []):
            return seats, len(seats) == 1
        return untried or list(self._last), False

    def causes(self) -> tuple[list[int], list[int]]:
        """The seats without whose answer the engine goes on, with all that are not cleared.

        If there are none, the second list has any seats that the teacher's could not answer for.
        A classmate may answer so as to frame its rival. So it is asked only if the teacher's own
        players show nothing, and then clears a seat only by meeting the same end.
        """
        odd = {seat for seat in self._last if self.made_plain(seat)}
        untried = []
        for ranked, clearing in [(False, {_STRAYED, _ENDED}), (True, {_ENDED})]:
            endings = {seat: set(self._trials(seat, ranked)) for seat in self._last}
            if found := odd | {seat for seat, own in endings.items() if _WENT_ON in own}:
                return [n for n in endings if n in found or not endings[n] & clearing], []
            if not ranked and any(endings.values()):
                untried = [seat for seat, own in endings.items() if not own]
        return [], untried

    def _trials(self, seat: int, ranked: bool) -> Iterator[str]:
        """How it ends with another's answer for the seat's last move, or for its last look."""
        spec, handout = self.match.spec, self.match.game.handout
        others = {x.id: x for n, x in enumerate(spec.seats, 1) if n != seat and x.ranked == ranked}
        deputies = list(others.values())[:2]
        if handout and not ranked and (program := spec.seats[seat - 1].program).python:
            folder = f"{spec.terms.game_plugins[0].snapshot}/{handout}"
            deputies.append(Entrant("the starter", replace(program, digest=folder)))
        for deputy in deputies:
            replies = self._replies_of(deputy, seat)
            for start in replies.keys() & {self._last[seat], max(replies, default=0)}:
                changes = {n: reply for n, reply in replies.items() if n >= start}
                yield self._ending(self.changed(changes, same_questions=True), seat)

    def made_plain(self, seat: int) -> Changes:
        """The seat's answers that have odd numbers, made plain, if the engine takes them so."""
        own = {n: x.reply for n, x in enumerate(self.answers) if x.seat == seat and x.reply}
        changes = {n: plain for n in own if (plain := plainest(own[n])) != own[n]}
        return changes if changes and self._ending(self.changed(changes), seat) == _WENT_ON else {}

    def changed(self, changes: Changes, same_questions: bool = False) -> list[Answer]:
        """With `same_questions`, a later choice stands only for the question that it answered."""
        answers = [replace(each, checksum=None) for each in self.answers]
        for n in self._choices if same_questions else ():
            if n > min(changes) and answers[n].reply not in _NO_CHOICE:
                answers[n].checksum = self.answers[n].checksum
        for n, reply in changes.items():
            answers[n].reply, answers[n].fault = reply, None
        return answers

    def _others_were_judged(self, place: str) -> bool:
        """Whether the other seats' moves had passed the same check before the last was asked for.

        They had, if nonsense in place of the latest of them is refused there in time.
        """
        answers, last = self.answers, self._choices[-1]
        before = [n for n in self._choices if answers[n].seat != answers[last].seat]
        if not before:
            return True
        seat = answers[before[-1]].seat
        rivals, own = self._last.get(seat, before[-1]), self._last.get(answers[last].seat, last)
        earlier = [answers[n] for n in before if n < rivals and answers[n].seat == seat]
        # A move that is made twice is illegal in most games.
        guesses = [answers[own].reply, "null", *(each.reply for each in earlier[-1:])]
        trials = (self.changed({rivals: x})[:own] for x in dict.fromkeys(guesses) if x)
        return rivals < own and any(self._ending(each, seat, place) == place for each in trials)

    def _ending(self, answers: Sequence[Answer], changed: int, place: str = "") -> str:
        """How a new engine fares with that seat's answers changed; `place` if it refuses there."""
        left = iter(answers)
        with contextlib.closing(self.new_engine()) as engine, contextlib.suppress(GameError):
            for message in engine.messages(self.start):
                match message:
                    case ["show", _]:
                        continue
                    case ["refuse", _, where, _] if where == place:
                        return place
                    case ["refuse" | "expel", *_]:
                        break
                call = message if isinstance(message, Call) else Call(0, "end", {})
                # A look at an answer that has been replaced is passed over.
                due = (x for x in left if x.seat != changed or not x.is_a_look or x.fits(call))
                if (answer := next(due, None)) is None:
                    return _STRAYED if call.name.startswith("__") else _WENT_ON
                if not answer.fits(call):
                    return _STRAYED
                if answer.fault is not None:
                    engine.context_of(answer.fault)
                call.given = answer.reply
        return _ENDED

    def _replies_of(self, deputy: Entrant, seat: int) -> Changes:
        """From the seat's last move on. It may keep the game's state, so it is sent every call."""
        spec = replace(self.match.spec, seats=(deputy,) * len(self.match.spec.seats))
        match = replace(self.match, spec=spec, overhear=None)
        match.watched = self.match.watched
        player = (PythonSeat if deputy.program.python else ProgramSeat)(seat, match)
        own = [n for n, each in enumerate(self.answers) if each.seat == seat]
        calls = {n: Call(seat, *sent) for n, sent in zip(own, self.calls[seat], strict=False)}
        with contextlib.ExitStack() as stack, contextlib.suppress(PlayerError):
            stack.callback(player.leave)
            player.start()
            errors = 0
            for call in calls.values():
                try:
                    player.answer(call)
                except PlayerError as error:
                    errors += 1
                    if error.reason != Reason.RAISED or errors > _MOST_ERRORS:
                        raise
        last = self._last[seat]
        return {n: x.reply for n, x in calls.items() if n >= last and x.reply is not None}


def _choices(answers: Sequence[Answer], places: Sequence[int]) -> list[int]:
    """Without the calls that only made each seat's agent, or only told several seats something."""
    kinds, seats = defaultdict[str, set[str]](set), defaultdict[str, set[int]](set)
    has_agent: set[int] = set()
    for each in (answers[n] for n in places):
        kind = "nothing" if each.reply in _NO_CHOICE else "choice"
        if str(each.reply).startswith('["object"') and each.seat not in has_agent:
            kind = "agent"
            has_agent.add(each.seat)
        kinds[each.name].add(kind)
        seats[each.name].add(each.seat)
    idle = {x for x in kinds if kinds[x] in ({"agent"}, {"nothing"}) and len(seats[x]) > 1}
    return [n for n in places if answers[n].name not in idle]


def plainest(reply: str) -> str:
    """With an int for each number that equals one. An engine may take 1.0 for 1, and pass it on."""
    with contextlib.suppress(ValueError, RecursionError):
        written = json.JSONDecoder().raw_decode(reply)[0]
        changed = json.dumps(_plain(written))
        return reply if changed == json.dumps(written) else changed
    return reply


def _plain(written: Any) -> Any:
    with contextlib.suppress(Exception):  # any part may be forged, and must not hide the others
        match written:
            case float() | ["float" | "fraction" | "decimal" | "complex" | "numpy", *_]:
                number: Any = AnswerReader((), {}).value(json.dumps(written))
                if getattr(number, "ndim", 0):
                    whole = number.real.astype("<i8")
                    if number.dtype.kind in "fc" and (whole == number).all():
                        return ["numpy", "<i8", whole.shape, base64.b64encode(whole).decode()]
                elif abs(nearest := complex(number).real) < 2**53 and number == int(nearest):
                    return int(nearest)
            case list():
                return list(map(_plain, written))
    return written
