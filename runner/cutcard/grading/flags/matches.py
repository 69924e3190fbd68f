"""What the matches show that a teacher should look at. None of it changes a mark."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from cutcard.core import Game
from cutcard.core.errors import ConfigError
from cutcard.core.faults import Fault, Reason
from cutcard.core.text import count
from cutcard.grading.mark import Flag
from cutcard.grading.rubric.options import REFERENCE
from cutcard.league.scoring.summary import Summary, Tally
from cutcard.programs.intake.files import Guess
from cutcard.store.store import Store

from .copies import copies
from .twins import Twins

_FEWEST_ALIKE, _SHARE_ALIKE = 3, 0.2  # if so many students share a fault, suspect the assignment

_GUESSES = {
    Guess.STARTER: "it was marked on the unchanged starter, though it has other work too",
    Guess.PASSED_OVER: "it has another player, which may be the one that was meant",
    Guess.DROPPED_LINES: "some lines of its notebook could not be run here",
    Guess.BUILD_CUT_SHORT: "its build was cut short, perhaps by this machine; grade again to retry",
}


def flags_of(
    ids: Collection[str], game: Game, summary: Summary, store: Store
) -> dict[str, list[Flag]]:
    flags: dict[str, list[Flag]] = {id_: [] for id_ in ids}
    copied = copies({id_: summary.tallies[id_].entrant for id_ in ids}, game, store)
    disturbed = _disturbed(summary, store)
    twins = Twins(store, game)
    for id_, own in flags.items():
        if id_ in copied:
            own.append(Flag(copied[id_], urgent=True))
        own += [*_guesses(summary.tallies[id_]), *_perhaps_this_machine(summary.tallies[id_])]
        own += _not_forgiven(summary.tallies[id_])
        if id_ in disturbed:
            own.append(Flag(disturbed[id_], urgent=True))
        if twin := twins.flag(id_):
            own.append(Flag(twin))
    return flags


def _guesses(tally: Tally) -> Iterator[Flag]:
    """The repairs themselves quote the student's text, so the flag only says where to see them."""
    for guess in sorted({*Guess}.intersection(each.code for each in tally.entrant.notes)):
        is_harmless = guess == Guess.DROPPED_LINES and not (tally.faults or tally.slips)
        text = f"{_GUESSES[Guess(guess)]} (see `cutcard explain DIR {tally.entrant.id}`)"
        yield Flag(text, urgent=not is_harmless)


def _perhaps_this_machine(tally: Tally) -> Iterator[Flag]:
    again = f"use --again {tally.entrant.id}"
    if signalled := [match for match, fault in tally.faults if "signal" in fault.facts]:
        what = f"a signal ended it in {count(len(signalled), 'match')}"
        yield Flag(f"{what}; if this machine sent it, {again}", urgent=True)
    raised = {fault.facts.get("type") for _, fault in (*tally.faults, *tally.slips)}
    if ModuleNotFoundError.__name__ in raised:
        what = "it imports a module that was neither handed in nor installed here"
        yield Flag(f"{what}; if the course allows that one, install it and {again}", urgent=True)


def _not_forgiven(tally: Tally) -> Iterator[Flag]:
    """The league promised to forgive a fault, but the hosted game had no move to play instead."""
    if any(fault.reason == Reason.NO_ANSWER for _, fault in tally.faults):
        what = "it was expelled for a fault that the league forgives"
        yield Flag(f"{what}; make the plugin catch `NoAnswer`, and play a move", urgent=True)


def _disturbed(summary: Summary, store: Store) -> dict[str, str]:
    """Flags for the students at whose table one of the teacher's own players was expelled.

    That may be down to one student's odd play, so it stops the grading only if it bears on all.
    """
    flags: dict[str, str] = {}
    for id_, tally in summary.tallies.items():
        for match, fault in () if tally.entrant.ranked else tally.faults:
            table = [seat.player for seat in store.match(match)[1].seats]
            students = [each for each in table if summary.tallies[each].entrant.ranked]
            what = f"{id_} was expelled in match {match}"
            if not students or fault.at_start or id_.startswith(REFERENCE):
                raise ConfigError(
                    f"{what}, so marks that rest on it would be wrong:\n{fault.detail}\n"
                    f"If this machine was the cause, use --again {id_}"
                )
            flags |= dict.fromkeys(students, f"{what}, at its table")
    return flags


@dataclass(frozen=True)
class CommonCause:
    cause: str
    ids: tuple[str, ...]
    example: str  # the first one's fault
    out_of: int

    @property
    def headline(self) -> str:
        return (
            f"{len(self.ids)} of {self.out_of} submissions have the same fault, so the "
            f"assignment itself may be the cause ({self.cause})"
        )


def common_causes(ids: Collection[str], summary: Summary) -> list[CommonCause]:
    """The faults that so many students share that the assignment is probably to blame."""
    fewest = max(_FEWEST_ALIKE, _SHARE_ALIKE * len(ids))
    return [each for each in all_causes(ids, summary) if len(each.ids) >= fewest]


def all_causes(ids: Collection[str], summary: Summary) -> list[CommonCause]:
    """The commonest first."""
    shared: dict[str, dict[str, Fault]] = {}
    for id_ in ids:
        tally = summary.tallies[id_]
        for _, fault in (*tally.faults, *tally.slips):
            shared.setdefault(fault.cause, {}).setdefault(id_, fault)
    return [
        CommonCause(cause, tuple(faults), next(iter(faults.values())).detail, len(ids))
        for cause, faults in sorted(shared.items(), key=lambda each: -len(each[1]))
    ]
