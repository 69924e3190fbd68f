"""Find whose answer an engine refused or failed on, when it does not say.

The seat that answered last may be innocent: an engine can collect several moves, or tell a rival of
one, before it judges them. So the engine is run again with one answer changed at a time.
"""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from cutcard.core.faults import PlayerError, Reason
from cutcard.match.engine import Call
from cutcard.match.live import LiveMatch
from cutcard.match.spec import Entrant

from .rerun import PASSED, Answer, plainest
from .seats import ProgramSeat, PythonSeat

Changes = dict[int, str]  # the replies to give instead, by their place among the answers
_OURS = ("import ", "__time_left__")  # the calls that are not for the player to answer
_NO_CHOICE = ("null", "")  # what comes back from telling a player something


class Inquiry:
    """`calls` has what each seat was sent, as far as that was kept."""

    def __init__(
        self,
        match: LiveMatch,
        answers: Sequence[Answer],
        calls: Mapping[int, Sequence[tuple[str, dict[str, object]]]],
        run_on: Callable[[Sequence[Answer]], str],
    ) -> None:
        self._match, self._answers, self._calls, self._run_on = match, answers, calls, run_on
        began = max((n for n, each in enumerate(answers, 1) if not each.seat), default=0)
        places = [n for n in range(began, len(answers)) if not answers[n].name.startswith(_OURS)]
        self._choices = _choices(answers, places)
        # The place of each seat's last move in this round, or else of the last call that it had.
        moves = (n for n in (*places, *self._choices) if not answers[n].is_a_look)
        self._last = {answers[n].seat: n for n in moves}
        self._opinions: dict[tuple[int, str], Changes] = {}

    def refused(self, place: str) -> list[int]:
        """The seats whose answers the engine refused at that place. Empty if that is not sure."""
        answers, entrants = self._answers, self._match.spec.seats
        latest = [answers[n].seat for n in sorted(self._last.values())[-1:]]
        if len({entrants[seat - 1].id for seat in self._last}) < 2:
            return latest
        if self._choices and self._others_were_judged(place):
            return [answers[self._choices[-1]].seat]
        if self.causes:
            return self.causes if len(self.causes) == 1 else []
        for deputy in self._deputies(0):  # several answers may be illegal at once
            changes = {seat: self._opinion(seat, deputy) for seat in self._last}
            if self._passes(*changes.values()):
                but = {seat: [changes[x] for x in changes if x != seat] for seat in changes}
                return [seat for seat in changes if not self._passes(*but[seat])]
        all_gave_nothing = not self._choices and answers[-1].reply in _NO_CHOICE
        return latest if all_gave_nothing else []

    @cached_property
    def causes(self) -> list[int]:
        """The seats without whose answer the engine would have gone on."""
        return [
            seat
            for seat in self._last
            if any(self._passes(self._opinion(seat, each)) for each in self._deputies(seat))
            or self.passes_if_plain(seat)
        ]

    def passes_if_plain(self, seat: int) -> Changes:
        """The seat's answers that have odd numbers, made plain, if the engine takes them so."""
        own = {n: x.reply for n, x in enumerate(self._answers) if x.seat == seat and x.reply}
        changes = {n: plain for n in own if (plain := plainest(own[n])) != own[n]}
        return changes if self._passes(changes, same_questions=False) else {}

    def _others_were_judged(self, place: str) -> bool:
        """Whether the other seats' moves had passed the same check before the last was asked for.

        They had, if nonsense in place of the latest of them is refused there in time.
        """
        answers, last = self._answers, self._choices[-1]
        before = [n for n in self._choices if answers[n].seat != answers[last].seat]
        if not before:
            return True
        seat = answers[before[-1]].seat
        rivals, own = self._last.get(seat, before[-1]), self._last.get(answers[last].seat, last)
        earlier = [answers[n] for n in self._choices if n < rivals and answers[n].seat == seat]
        # A move that is made twice is illegal in most games.
        guesses = [answers[own].reply, "null", *(each.reply for each in earlier[-1:])]
        trials = (self.changed({rivals: x}, False)[:own] for x in dict.fromkeys(guesses) if x)
        return rivals < own and any(self._run_on(each) == place for each in trials)

    def _passes(self, *parts: Changes, same_questions: bool = True) -> bool:
        changes = {n: reply for part in parts for n, reply in part.items()}
        return bool(changes) and self._run_on(self.changed(changes, same_questions)) == PASSED

    def changed(self, changes: Changes, same_questions: bool) -> list[Answer]:
        """After a change, a choice stands only for the very question that it was made for."""
        first, made = min(changes), self._choices if same_questions else ()
        choices = {n for n in made if self._answers[n].reply not in _NO_CHOICE}
        return [
            replace(
                Answer(each.seat, each.name, reply=changes[n]) if n in changes else each,
                checksum=each.checksum if n > first and n in choices else None,
            )
            for n, each in enumerate(self._answers)
        ]

    def _deputies(self, seat: int) -> Iterator[Entrant]:
        """Who may answer in a seat's place: the staff at the table, classmates, and the starter."""
        spec, handout = self._match.spec, self._match.game.handout
        others = {x.id: x for n, x in enumerate(spec.seats, 1) if n != seat}.values()
        yield from sorted(others, key=lambda each: each.ranked)[:2]
        if handout and (program := spec.seats[seat - 1].program).python:
            folder = f"{spec.terms.game_plugins[0].snapshot}/{handout}"
            yield Entrant("the starter", replace(program, digest=folder))

    def _opinion(self, seat: int, deputy: Entrant) -> Changes:
        """Where a deputy's answers differ, from the seat's last move on. It is asked only once."""
        if (seat, deputy.id) not in self._opinions:
            own = [n for n, each in enumerate(self._answers) if each.seat == seat]
            replies = zip(own, self._ask(seat, deputy), strict=False)
            late = {n: x for n, x in replies if n >= self._last[seat] and x is not None}
            changes = {n: x for n, x in late.items() if x != self._answers[n].reply}
            self._opinions[seat, deputy.id] = changes
        return self._opinions[seat, deputy.id]

    def _ask(self, seat: int, deputy: Entrant) -> list[str | None]:
        """A player may keep the state of the game, so it is sent all that the seat was."""
        spec = replace(self._match.spec, seats=(deputy,) * len(self._match.spec.seats))
        match = replace(self._match, spec=spec, overhear=None)
        match.watched = self._match.watched
        player = (PythonSeat if deputy.program.python else ProgramSeat)(seat, match)
        player.call_referee = lambda: None
        calls = [Call(seat, name, order) for name, order in self._calls[seat]]
        with contextlib.ExitStack() as stack, contextlib.suppress(PlayerError):
            stack.callback(player.leave)
            player.start()
            for call in calls:
                try:
                    player.answer(call)
                except PlayerError as error:
                    if error.reason != Reason.RAISED:  # which its process survives
                        raise
        return [each.reply for each in calls]


def _choices(answers: Sequence[Answer], places: Sequence[int]) -> list[int]:
    """Without the calls that only made each seat's agent, or only told several seats something."""
    idle, has_agent = defaultdict[str, set[int]](set), set[int]()
    real: set[str] = set()
    for each in (answers[n] for n in places):
        is_agent = str(each.reply).startswith('["object"') and each.seat not in has_agent
        if is_agent:
            has_agent.add(each.seat)
        if is_agent or each.reply in _NO_CHOICE:
            idle[each.name].add(each.seat)
        else:
            real.add(each.name)
    return [n for n in places if answers[n].name in real or len(idle[answers[n].name]) < 2]
