"""What the matches show that a teacher should look at. None of it changes a mark."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from cutcard.core import Game
from cutcard.core.errors import ConfigError
from cutcard.core.faults import Fault, Reason
from cutcard.core.notes import Note
from cutcard.course.grouping import gathered
from cutcard.grading.rubric.criterion import REFERENCE
from cutcard.league.scoring.summary import Summary, Tally
from cutcard.programs.intake.files import Guess
from cutcard.store.store import Store

from .copies import copies
from .twins import twins
from .waiting import kept_waiting

_FEWEST_ALIKE, _SHARE_ALIKE = 3, 0.2  # if so many students share a fault, suspect the assignment

_FROM_OUTSIDE = ("1", "2", "9", "15")  # the signals that a program does not earn by crashing
_GUESSES: dict[str, str] = {
    Guess.STARTER: "it was marked on the unchanged starter, though it has other work too",
    Guess.PASSED_OVER: "it has another player, which may be the one that was meant",
    Guess.HALF_RUN: "some lines of its notebook were left out, and its player may need them",
    Guess.BUILD_IN_DOUBT: "its build failed, perhaps because of the build line or this machine",
    Guess.BUILD_CUT_SHORT: "its build was cut short, perhaps by this machine",
}
_IF_IT_FAULTED: dict[str, str] = {  # or the repair did no harm
    Guess.DROPPED_LINES: "some lines of its notebook could not be run here",
    Guess.CHANGED_COPY: "it changed one of the handout's files, and the handout's own was used",
    Guess.PICKED: "it has several files that could be its player, and the likeliest played",
}


def flags_of(ids: list[str], game: Game, summary: Summary, store: Store) -> dict[str, list[Note]]:
    """By the entrant that each is about."""
    entrants = {id_: tally.entrant for id_, tally in summary.tallies.items()}
    copied = copies({id_: entrants[id_] for id_ in ids}, game, store, entrants.values())
    doubts = [x.about(id_).to_decide() for id_ in ids for x in _doubts(summary.tallies[id_])]
    flags = (*copied, *doubts, *twins(ids, game, store), *_disturbed(summary, store))
    return gathered((flag.subject, flag) for flag in (*flags, *kept_waiting(summary, store)))


def _doubts(tally: Tally) -> Iterator[Note]:
    """What we had to guess, and the faults that may not be the student's."""
    # The repairs themselves quote the student's text, so only `explain` shows them.
    guesses = _GUESSES | (_IF_IT_FAULTED if tally.faults or tally.slips else {})
    for code in sorted(guesses.keys() & {each.code for each in tally.entrant.notes}):
        yield Note.of(code, guesses[code])
    is_notebook = any(each.code == "notebook" for each in tally.entrant.notes)
    if is_notebook and not tally.never_started and any(x.at_start for _, x in tally.faults):
        yield Note.of("unsteady_notebook", "its notebook loaded in only some of its matches")
    notes = tally.entrant.notes
    if changed := [x.facts["file"] for x in notes if x.code == Guess.USES_CHANGED_COPY]:
        wording = (
            "its player uses {files:5}, which it changed, and the handout's own was used; "
            "say in the game's `editable` which files students fill in, or give it []"
        )
        yield Note.of(Guess.USES_CHANGED_COPY, wording, files=changed)
    if signalled := sum(fault.facts.get("signal") in _FROM_OUTSIDE for _, fault in tally.faults):
        wording = "a signal ended it in {matches:count match}"
        yield Note.of("signalled", wording, matches=signalled)
    raised = {fault.facts.get("type") for _, fault in (*tally.faults, *tally.slips)}
    if ModuleNotFoundError.__name__ in raised:
        wording = (
            "it imports a module that was neither handed in nor installed here; "
            "if the course allows that one, install it"
        )
        yield Note.of("module_missing", wording)
    if any(fault.reason == Reason.NO_ANSWER for _, fault in tally.faults):
        wording = (
            "it was expelled for a fault that the league forgives; "
            "make the plugin catch `NoAnswer`, and play a move"
        )
        yield Note.of("not_forgiven", wording)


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
                    f"{id_} was expelled in match {match}, so marks that rest on it would be "
                    f"wrong:\n{fault.detail}\nIf this machine was the cause, use --again {id_}"
                )
            wording = "{rival} was expelled in match {match}, at its table"
            flag = Note.of("rival_expelled", wording, rival=id_, match=match).to_decide()
            flags |= {each: flag.about(each) for each in students}
    return flags.values()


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
        wording = (
            "{number} of {out_of} submissions have the same fault, so the assignment itself may "
            "be the cause ({cause})"
        )
        facts = {"number": len(self.ids), "out_of": self.out_of, "cause": self.cause}
        return Note.of("common_fault", wording, **facts)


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
