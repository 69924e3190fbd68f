"""Run a league, mark it, and write the marks and the feedback."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from cutcard.core.errors import ConfigError
from cutcard.core.seeds import derive
from cutcard.league.league import League
from cutcard.rubric.criteria import UNMARKED, Evidence
from cutcard.rubric.rubric import REFERENCE, Rubric
from cutcard.running.plan import count_tables
from cutcard.running.run import Run, Warn
from cutcard.runtimes.prepare import Progress
from cutcard.scoring.standings import Summary, summarise
from cutcard.store.store import Store

from . import lookalikes, marksheet, outputs
from .feedback import feedback
from .gradebook import Gradebook
from .marks import Grade, grade_of, is_late
from .marksheet import Marksheet
from .people import People, find_people

GRADED = "plan last graded"
_SHORTEST_SAFE_SEED = 20


def grade_league(
    league: League,
    out: Path | None = None,
    *,
    gradebook: Path | None = None,
    column: str | None = None,
    new_deals: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
    warn: Warn = lambda _: None,
) -> Marksheet:
    """Everything that can be wrong with the teacher's files is found before any match."""
    rubric = check_fit_for_marks(league)
    league = replace(league, sandbox=league.sandbox or "required")
    people = find_people(league, rubric, league.roster or gradebook)
    handed_in = [person.id for person in people.everyone if person.entry]
    settings = [each.test.prepare(each.settings, handed_in) for each in rubric.criteria]
    ids = [person.id for person in people.everyone]
    book = Gradebook(gradebook, ids, column, league.name) if gradebook else None
    warnings = [*_fairness_warnings(league, rubric, new_deals), *people.warnings]
    for warning in warnings:
        warn(warning)

    with Run(league, out, jobs, progress, warn) as run:
        outputs.check_folder(run.folder)
        warnings += run.play(new_deals=new_deals).warnings
        store, folder = run.store, run.folder
        outputs.finish(folder)
        summary = summarise(store)
        evidence, flags = _evidence(league, rubric, summary), _flags(league, people, summary, store)
        grades = {
            each.id: grade_of(each, rubric, settings, evidence.get(each.id), flags.get(each.id, ()))
            for each in people.everyone
        }
        warnings += _note_feedback(store, summary, handed_in, new_deals)
        warnings += _incomplete(grades.values())
        enrolled = [grades[person.id] for person in people.enrolled]
        warnings += book.warnings(enrolled, rubric.points) if book else []
        if not book and (folder / outputs.GRADEBOOK).exists():
            warnings.append(f"without --gradebook, the old copy is moved to {outputs.PREVIOUS}/")
        before = stored_grades(folder)
        sheet = Marksheet(
            name=league.name,
            out_of=rubric.points,
            criteria=tuple(each.name for each in rubric.criteria),
            grades=tuple(enrolled),
            unmatched=tuple(grades[person.id] for person in people.unmatched),
            changes=None if before is None else marksheet.changes(before, grades),
            column=book.title if book else None,
            warnings=tuple(dict.fromkeys(warnings)),
        )
        outputs.publish(folder, dict(_files(sheet, rubric, summary, store, book)))
        store.set_note(GRADED, store.plan_digest())
    return sheet


def check_fit_for_marks(league: League) -> Rubric:
    problems = list(league.game.check_for_grading(league.terms.setup))
    players, tables_each = len(league.contestants), 1
    if players and not league.schedule.same_deals:
        tables_each = count_tables(league) * min(league.terms.setup.seats, players) // players
    if league.deals * tables_each < 2:
        problems.append(("deals", "must be at least 2 for an interval; 20 is a fair start"))
    if league.rubric is None:
        problems.append(("grading", "is missing; it lists the criteria for the marks"))
    if problems or league.rubric is None:
        raise ConfigError(
            "\n".join(f"{league.file}: {key}: {message}" for key, message in problems)
        )
    return league.rubric


def _fairness_warnings(league: League, rubric: Rubric, new_deals: bool) -> Iterator[str]:
    if not league.schedule.same_deals:
        yield (
            f"under `schedule: {league.schedule.name}` classmates affect each other's marks, "
            "and a regrade can move them; use `schedule: gauntlet`"
        )
    if league.seed and len(league.seed) < _SHORTEST_SAFE_SEED and not new_deals:
        yield "the seed is short enough to guess, and gives away every card; leave `seed` out"
    for id_, override in rubric.overrides.items():
        if override.points > rubric.points:
            yield f"the override of {id_}, {override.points:g}, is above the full {rubric.points:g}"
    for entry in league.contestants:
        is_late(entry, rubric)  # which refuses times that cannot be compared
    undecided = [each for each in league.contestants if each.ranked and each.late is None]
    if rubric.late_penalty and not rubric.due and any(each.submitted for each in undecided):
        yield "the download gives times, but without `due` nobody is late"
    if rubric.late_penalty and all(e.late is None and not e.submitted for e in league.contestants):
        yield "the submissions do not say when they came; mark late ones with `late: true`"


def _evidence(league: League, rubric: Rubric, summary: Summary) -> dict[str, Evidence]:
    estimates = {id_: tally.samples.estimate() for id_, tally in summary.tallies.items()}
    references = {entry.id: estimates[entry.id] for entry in rubric.references}
    return {
        id_: Evidence(id_, tally, estimates[id_], references, league.deals)
        for id_, tally in summary.tallies.items()
    }


def _flags(league: League, people: People, summary: Summary, store: Store) -> dict[str, list[str]]:
    entrants = [summary.tallies[each.id].entrant for each in people.everyone if each.entry]
    copies = lookalikes.identical(entrants)
    disturbed = _disturbed(summary, store)
    flags: dict[str, list[str]] = {}
    for entrant in entrants:
        faults = summary.tallies[entrant.id].faults
        found = [
            entrant.id in copies
            and f"its files are identical to those of {', '.join(copies[entrant.id])}",
            disturbed.get(entrant.id),
            lookalikes.builtin_twin(store, league.game, entrant.id),
            faults and "`player:`" in faults[0].detail and faults[0].detail,
        ]
        flags[entrant.id] = [flag for flag in found if isinstance(flag, str)]
    return flags


def _disturbed(summary: Summary, store: Store) -> dict[str, str]:
    """Flags for the students at whose table one of the teacher's own players was expelled.

    That may be down to one student's odd play, so it stops the grading only if it bears on all.
    """
    flags: dict[str, str] = {}
    for id_, tally in summary.tallies.items():
        for fault in () if tally.entrant.ranked else tally.faults:
            table = [seat.player for seat in store.match(fault.match)[1].seats]
            students = [each for each in table if summary.tallies[each].entrant.ranked]
            what = f"{id_} was expelled in match {fault.match}"
            if not students or fault.round == 0 or id_.startswith(REFERENCE):
                raise ConfigError(
                    f"{what}, so marks that rest on it would be wrong:\n{fault.detail}"
                )
            flags |= dict.fromkeys(students, f"{what}, at its table")
    return flags


def _note_feedback(
    store: Store, summary: Summary, ids: list[str], new_deals: bool
) -> Iterator[str]:
    """Record what had been handed in when these deals were first fed back, and compare."""
    key = f"first feedback on {derive(summary.league.seed, 'feedback')}"
    if store.note(GRADED) and not store.note(key) and not new_deals:
        yield "these deals are not those of the last grading, so every mark may have moved"
    now = {id_: summary.tallies[id_].entrant.content for id_ in ids}
    then = json.loads(store.note(key) or json.dumps(now))
    store.set_note(key, json.dumps(then))
    changed = [id_ for id_ in now if now[id_] and now[id_] != then.get(id_)]
    if changed:
        yield (
            f"{', '.join(changed)} changed after feedback was written, and a log or a fault can "
            "reveal the deals; --new-deals marks everyone again on fresh ones"
        )


def _incomplete(grades: Iterable[Grade]) -> Iterator[str]:
    waiting = [
        grade.id
        for grade in grades
        if any(mark.reason == UNMARKED for mark in grade.criteria) and not grade.override
    ]
    if waiting:
        yield f"a manual mark is missing, and counts as 0 for now, for {', '.join(waiting)}"


def stored_grades(folder: Path) -> dict[str, Grade] | None:
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        return marksheet.load_grades((folder / outputs.GRADES_JSON).read_text())
    return None


def _files(
    sheet: Marksheet, rubric: Rubric, summary: Summary, store: Store, book: Gradebook | None
) -> Iterator[tuple[str, bytes]]:
    yield outputs.GRADES_JSON, replace(sheet, changes=None).to_json().encode()
    yield outputs.GRADES_CSV, f"{marksheet.render(sheet, 'csv')}\n".encode()
    if book:
        yield outputs.GRADEBOOK, book.filled(sheet.grades)
    grades = sheet.grades + sheet.unmatched
    stems = outputs.file_stems([grade.id for grade in grades])
    for grade in grades:
        text = feedback(store, grade, summary.tallies.get(grade.id), sheet.out_of, rubric.coaching)
        yield f"{outputs.FEEDBACK}/{stems[grade.id]}.txt", text.encode()
