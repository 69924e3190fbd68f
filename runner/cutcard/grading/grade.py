"""Run a league, mark it, and write the marks and the feedback."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from cutcard.core.text import listing
from cutcard.league.league import League
from cutcard.rubric.criterion import Criterion, Evidence
from cutcard.rubric.rubric import Rubric
from cutcard.running.run import Run, Warn
from cutcard.runtimes.prepare import Progress
from cutcard.scoring.standings import warnings_of
from cutcard.scoring.summary import Summary
from cutcard.store.store import Store

from . import history, marksheet, outputs, second_opinion
from .feedback import feedback
from .fitness import check_fit_for_marks, fairness_warnings, scorings_that_count
from .flags import common_causes, flags_of
from .gradebook import Gradebook
from .marks import Grade, grade_of
from .marksheet import Marksheet
from .people import People, find_people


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
    rubric = rubric.prepared(people.handed_in)
    ids = [person.id for person in people.everyone]
    book = Gradebook(gradebook, ids, column, league.name) if gradebook else None
    warnings = [*fairness_warnings(league, rubric, new_deals), *people.warnings]
    for warning in warnings:
        warn(warning)

    with Run(league, out, jobs, progress, warn) as run:
        outputs.check_folder(run.folder)
        scorings = [*scorings_that_count(league), *second_opinion.scorings_needed(league)]
        summary = run.play(new_deals=new_deals, more_scorings=scorings)
        store, folder = run.store, run.folder
        outputs.finish(folder)
        warnings += warnings_of(summary)
        grades = _mark(league, rubric, people, summary, store, warnings)
        warnings += history.note_feedback(store, summary, people.handed_in, new_deals)
        enrolled = [grades[person.id] for person in people.enrolled]
        warnings += book.warnings(enrolled, rubric.points) if book else []
        if not book and (folder / outputs.GRADEBOOK).exists():
            warnings.append(f"without --gradebook, the old copy is moved to {outputs.PREVIOUS}/")
        causes = common_causes(people.handed_in, summary)
        warnings += [each.headline for each in causes]
        before = history.stored_grades(folder)
        sheet = Marksheet(
            name=league.name,
            out_of=rubric.points,
            criteria=tuple(each.name for each in rubric.criteria),
            grades=tuple(enrolled),
            unmatched=tuple(grades[person.id] for person in people.unmatched),
            changes=None if before is None else marksheet.changes(before, grades),
            column=book.title if book else None,
            warnings=tuple(dict.fromkeys(warnings)),
            causes=tuple(causes),
        )
        outputs.publish(folder, dict(_files(sheet, summary, store, book)))
        store.set_note(history.GRADED, store.plan_digest())
    return sheet


def _mark(
    league: League,
    rubric: Rubric,
    people: People,
    summary: Summary,
    store: Store,
    warnings: list[str],
) -> dict[str, Grade]:
    flags = flags_of(people.handed_in, league.game, summary, store)
    stale = history.stale_overrides(store, summary, people.everyone)
    grades, doubts = {}, {}
    for person in people.everyone:
        criteria = rubric.criteria if person.entry else ()
        evidence = [_evidence(person.id, each, rubric, summary) for each in criteria]
        found = doubts[person.id] = [
            doubt
            for criterion, each in zip(criteria, evidence, strict=True)
            for doubt in second_opinion.doubts(league, summary, criterion, each)
        ]
        own = [*flags.get(person.id, ()), *(doubt.flag for doubt in found)]
        own += [stale[person.id]] if person.id in stale else []
        advice = [doubt.advice for doubt in found if doubt.advice]
        grades[person.id] = grade_of(person, rubric, evidence, own, advice)
    warnings += second_opinion.warnings(doubts)
    warnings += _incomplete(grades.values())
    for id_, flag in stale.items():
        earned = grades[id_].earned
        warnings.append(f"{id_}: {flag.text}" + (f"; it now earns {earned:g}" if earned else ""))
    return grades


def _evidence(id_: str, criterion: Criterion, rubric: Rubric, summary: Summary) -> Evidence:
    scoring, league = criterion.scoring or summary.scoring, summary.league
    estimates = summary.estimates[scoring]
    references = {entry.id: estimates[entry.id] for entry in rubric.references}
    tally, unit = summary.tallies[id_], scoring.unit(league.unit)
    return Evidence(id_, tally, estimates[id_], references, league.deals, scoring, unit)


def _incomplete(grades: Iterable[Grade]) -> Iterator[str]:
    waiting = [g.id for g in grades if any(mark.pending for mark in g.criteria) and not g.override]
    if waiting:
        yield f"a manual mark is missing, and counts as 0 for now, for {listing(waiting)}"


def _files(
    sheet: Marksheet, summary: Summary, store: Store, book: Gradebook | None
) -> Iterator[tuple[str, bytes]]:
    yield outputs.GRADES_JSON, replace(sheet, changes=None).to_json().encode()
    yield outputs.GRADES_CSV, f"{marksheet.render(sheet, 'csv')}\n".encode()
    if book:
        yield outputs.GRADEBOOK, book.filled(sheet.grades)
    stems = outputs.file_stems([grade.id for grade in sheet.everyone])
    for grade in sheet.everyone:
        text = feedback(store, summary, grade, sheet.out_of)
        yield f"{outputs.FEEDBACK}/{stems[grade.id]}.txt", text.encode()
