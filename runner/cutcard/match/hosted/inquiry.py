"""Find whose answer an engine refused or failed on, when it does not say.

The seat that answered last may be innocent: an engine can collect several moves, or tell a rival of
one, before it judges them. So the engine is run again on the recorded answers, with one changed.
"""

import contextlib
import json
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from cutcard.core.errors import GameError
from cutcard.core.faults import PlayerError, Reason
from cutcard.match.engine import Call, Engine
from cutcard.match.live import LiveMatch
from cutcard.match.spec import Entrant

from .answers import AnswerReader
from .seats import ProgramSeat, PythonSeat

Changes = dict[int, str]  # the replies to give instead, by their place among the answers
_OURS = ("import ", "__time_left__")  # the calls that are not for the player to answer
_NO_CHOICE = ("null", "")  # what comes back from telling a player something
_WENT_ON = "it went on"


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
    answers: Sequence[Answer]
    calls: dict[int, list[tuple[str, Any]]]  # what each seat was sent, as far as that was kept
    new_engine: Callable[[], Engine]
    start: dict[str, Any]

    def __post_init__(self) -> None:
        answers = self.answers
        began = max((n for n, each in enumerate(answers, 1) if not each.seat), default=0)
        places = [n for n in range(began, len(answers)) if not answers[n].name.startswith(_OURS)]
        self._choices = _choices(answers, places)
        # The place of each seat's last move in this round, or else of the last call that it had.
        moves = (n for n in (*places, *self._choices) if not answers[n].is_a_look)
        self._last = {answers[n].seat: n for n in moves}

    def refused(self, place: str) -> list[int]:
        """The seat whose answer the engine refused at that place, or else all that may be it."""
        answers, entrants = self.answers, self.match.spec.seats
        latest = [answers[n].seat for n in sorted(self._last.values())[-1:]]
        if len({entrants[seat - 1].id for seat in self._last}) < 2:
            return latest
        if self._choices and self._others_were_judged(place):
            return [answers[self._choices[-1]].seat]
        all_gave_nothing = not self._choices and answers[-1].reply in _NO_CHOICE
        return self.causes() or (latest if all_gave_nothing else list(self._last))

    def causes(self) -> list[int]:
        """The seats without whose answer the engine would have gone on."""
        return [
            seat
            for seat in self._last
            if any(self._goes_on(self._opinion(seat, each)) for each in self._deputies(seat))
            or self.made_plain(seat)
        ]

    def made_plain(self, seat: int) -> Changes:
        """The seat's answers that have odd numbers, made plain, if the engine takes them so."""
        own = {n: x.reply for n, x in enumerate(self.answers) if x.seat == seat and x.reply}
        changes = {n: plain for n in own if (plain := plainest(own[n])) != own[n]}
        return changes if self._goes_on(changes, same_questions=False) else {}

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
        return rivals < own and place in map(self._ending, trials)

    def _goes_on(self, changes: Changes, same_questions: bool = True) -> bool:
        return bool(changes) and self._ending(self.changed(changes, same_questions)) == _WENT_ON

    def _ending(self, answers: Sequence[Answer]) -> str | None:
        """`_WENT_ON` if a new engine takes every answer and goes on, or the place of a refusal."""
        left = deque(answers)
        with contextlib.closing(self.new_engine()) as engine, contextlib.suppress(GameError):
            for message in engine.messages(self.start):
                match message:
                    case ["show", _]:
                        continue
                    case ["refuse", _, place, _]:
                        return str(place)
                    case ["expel", *_]:
                        break
                call = message if isinstance(message, Call) else Call(0, "end", {})
                while left and left[0].is_a_look and not left[0].fits(call):
                    left.popleft()  # it was a look at an answer that has been replaced
                if not left:
                    return None if call.name.startswith("__") else _WENT_ON
                if not (answer := left.popleft()).fits(call):
                    break
                if answer.fault is not None:
                    engine.context_of(answer.fault)
                call.reply = answer.reply
        return None

    def _deputies(self, seat: int) -> Iterator[Entrant]:
        """Who may answer in a seat's place: the staff at the table, classmates, and the starter."""
        spec, handout = self.match.spec, self.match.game.handout
        others = {x.id: x for n, x in enumerate(spec.seats, 1) if n != seat}.values()
        yield from sorted(others, key=lambda each: each.ranked)[:2]
        if handout and (program := spec.seats[seat - 1].program).python:
            folder = f"{spec.terms.game_plugins[0].snapshot}/{handout}"
            yield Entrant("the starter", replace(program, digest=folder))

    def _opinion(self, seat: int, deputy: Entrant) -> Changes:
        """Where a deputy's answers differ, from the seat's last move on.

        A player may keep the state of the game, so it is sent all that the seat was.
        """
        spec = replace(self.match.spec, seats=(deputy,) * len(self.match.spec.seats))
        match = replace(self.match, spec=spec, overhear=None)
        match.watched = self.match.watched
        player = (PythonSeat if deputy.program.python else ProgramSeat)(seat, match)
        player.call_referee = lambda: None
        own = [n for n, each in enumerate(self.answers) if each.seat == seat]
        calls = {n: Call(seat, *sent) for n, sent in zip(own, self.calls[seat], strict=False)}
        with contextlib.ExitStack() as stack, contextlib.suppress(PlayerError):
            stack.callback(player.leave)
            player.start()
            for call in calls.values():
                try:
                    player.answer(call)
                except PlayerError as error:
                    if error.reason != Reason.RAISED:  # which its process survives
                        raise
        late = {n: x.reply for n, x in calls.items() if n >= self._last[seat] and x.reply}
        return {n: reply for n, reply in late.items() if reply != self.answers[n].reply}


def _choices(answers: Sequence[Answer], places: Sequence[int]) -> list[int]:
    """Without the calls that only made each seat's agent, or only told several seats something."""
    idle, has_agent, real = defaultdict[str, set[int]](set), set[int](), set[str]()
    for each in (answers[n] for n in places):
        is_agent = str(each.reply).startswith('["object"') and each.seat not in has_agent
        if is_agent:
            has_agent.add(each.seat)
        if is_agent or each.reply in _NO_CHOICE:
            idle[each.name].add(each.seat)
        else:
            real.add(each.name)
    return [n for n in places if answers[n].name in real or len(idle[answers[n].name]) < 2]


def plainest(reply: str) -> str:
    """With an int for each number that equals one. An engine may take 1.0 for 1, and pass it on."""

    def plain(written: Any) -> Any:
        match written:
            case float() | ["fraction" | "decimal" | "complex", *_] | ["numpy", _, None, _]:
                number: Any = AnswerReader((), {}).value(json.dumps(written))
                nearest = complex(number).real
                if abs(nearest) < 2**53 and number == int(nearest):
                    return int(nearest)
            case list():
                return list(map(plain, written))
        return written

    with contextlib.suppress(Exception):  # it comes from a player
        changed = json.dumps(plain(written := json.loads(reply)))
        return reply if changed == json.dumps(written) else changed
    return reply
