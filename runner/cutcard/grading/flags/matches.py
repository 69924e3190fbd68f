"""What the matches show that a teacher should look at. None of it changes a mark."""

import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from cutcard.core import Game
from cutcard.core.faults import Fault, Reason
from cutcard.core.text import ConfigError, Note, worded
from cutcard.course.grouping import gathered
from cutcard.grading.rubric.criterion import REFERENCE
from cutcard.league.scoring.summary import Summary, Tally
from cutcard.match.hosted.game import BY_WINS
from cutcard.programs.intake.files import Guess
from cutcard.store.store import Store
from cutcard.wording import wordings

from .twins import twins

_FEWEST_ALIKE, _SHARE_ALIKE = 3, 0.2  # if so many students share a fault, suspect the assignment

_FROM_OUTSIDE = ("1", "2", "9", "15")  # the signals that a program does not earn by crashing


def flags_of(ids: list[str], game: Game, summary: Summary, store: Store) -> dict[str, list[Note]]:
    """By the entrant that each is about."""
    tallies, floor = summary.tallies, getattr(game, "worst", -math.inf)
    floor *= summary.league.terms.setup.rounds
    by_points = any(getattr(x, "scoring", x).name not in BY_WINS for x in summary.estimates)
    pays = by_points and any(each.lowest < floor - 1e-9 for each in tallies.values())
    doubts = [x.about(id_).to_decide() for id_ in ids for x in _doubts(tallies[id_], pays)]
    flags = (*doubts, *twins(ids, game, store), *_disturbed(summary, store))
    return gathered((flag.subject, flag) for flag in (*flags, *_kept_waiting(summary, store)))


def _doubts(tally: Tally, crashing_may_pay: bool) -> Iterator[Note]:
    """What we had to guess, and the faults that may not be the student's."""
    notes, faults = tally.entrant.notes, [x for _, x in tally.faults]
    codes = {each.code for each in notes}
    # The repairs themselves quote the student's text, so only `explain` shows them.
    more = wordings()["guesses_if_it_faulted"] if faults or tally.slips else {}
    for code in sorted((guesses := wordings()["guesses"] | more).keys() & codes):
        yield Note.of(code, guesses[code])
    changed = [x.facts["file"] for x in notes if x.code == Guess.USES_CHANGED_COPY]
    signalled = sum(fault.facts.get("signal") in _FROM_OUTSIDE for fault in faults)
    raised = {fault.facts.get("type") for _, fault in (*tally.faults, *tally.slips)}
    loads_at_times = not tally.never_started and any(fault.at_start for fault in faults)
    found: dict[str, Any] = {
        "unsteady_notebook": "notebook" in codes and loads_at_times,
        "uses_changed_copy": changed and {"files": changed},
        "signalled": signalled and {"matches": signalled},
        "module_missing": ModuleNotFoundError.__name__ in raised,
        "not_forgiven": any(fault.reason == Reason.NO_ANSWER for fault in faults),
        "worst_too_high": bool(faults) and crashing_may_pay,
    }
    for code, facts in found.items():
        if facts:
            yield Note.of(code, wordings()["doubts"][code], **{} if facts is True else facts)


def _disturbed(summary: Summary, store: Store) -> Iterable[Note]:
    """Flags for the students at whose table one of the teacher's own players was expelled.

    That may be down to one student's odd play, so it stops the grading only if it bears on all.
    """
    flags: dict[str, Note] = {}
    for id_, tally in summary.tallies.items():
        for match, fault in () if tally.entrant.ranked else tally.faults:
            table = [seat.player for seat in store.match(match)[1].seats]
            students = [each for each in table if summary.tallies[each].entrant.ranked]
            if not students or fault.at_start or id_.startswith(REFERENCE):
                raise ConfigError(
                    worded("staff_expelled", id=id_, match=match, detail=fault.detail)
                )
            flag = Note.of("rival_expelled", rival=id_, match=match).to_decide()
            flags |= {each: flag.about(each) for each in students}
    return flags.values()


def _kept_waiting(summary: Summary, store: Store) -> Iterator[Note]:
    """A teacher's program that was weakened flattered every student at its table."""
    for id_, tally in summary.tallies.items():
        matches = () if tally.entrant.ranked else tally.kept_waiting
        met = {seat.player for match in matches for seat in store.match(match)[1].seats}
        for each in sorted(met | {id_}) if tally.kept_waiting else ():
            if summary.tallies[each].entrant.ranked:
                note = Note.of("kept_waiting", rival=id_, matches=len(tally.kept_waiting))
                yield note.about(each).to_decide()


@dataclass(frozen=True)
class CommonCause:
    cause: str
    ids: tuple[str, ...]
    example: str  # the first one's fault
    out_of: int

    @property
    def is_common(self) -> bool:
        """Whether so many students share it that the assignment is probably to blame."""
        return len(self.ids) >= max(_FEWEST_ALIKE, _SHARE_ALIKE * self.out_of)

    @property
    def headline(self) -> Note:
        return Note.of("common_fault", number=len(self.ids), out_of=self.out_of, cause=self.cause)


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
