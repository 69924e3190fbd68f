"""What a student is told. Everything here comes from that student's own seats."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence

from cutcard.core import Mistake
from cutcard.core.substitutions import moves_in
from cutcard.core.text import printable
from cutcard.grading.mark import Grade
from cutcard.league.scoring.standings import MatchFault
from cutcard.league.scoring.summary import Summary, Tally
from cutcard.publish.coaching import MISTAKES_SHOWN, coaching
from cutcard.publish.faults import by_cause, each_substitution, expulsions, rule_of, where
from cutcard.publish.tables import section
from cutcard.store.records import LeagueRecord
from cutcard.store.store import Store

Paragraph = list[str]


def feedback(store: Store, summary: Summary, grade: Grade, out_of: float) -> str:
    """The mark, the one thing to fix, how the mark came about, and then the rest."""
    league, tally = summary.league, summary.tallies.get(grade.entrant or "")
    who = [grade.id, grade.name, f"(in {grade.team})" if grade.team else ""]
    lines = [f"{league.name}: feedback for {' '.join(filter(None, who))}", ""]
    lines += mark_lines(grade, out_of, league)
    if tally and grade.status != "excused":
        mistakes = store.mistakes(tally.entrant.id, MISTAKES_SHOWN) if league.coaching else ()
        troubles = list(_faults(tally)) if tally.entrant.readable else []
        if hints := tally.entrant.program.hints:
            troubles.append(["This is legal, but probably not meant:", *_indented(hints)])
        troubles += [_wrapped(each, "").splitlines() for each in grade.advice]
        if first := troubles[0] if troubles else _best_gain(grade, mistakes, league):
            lines += ["", "Fix this first:", *_indented(first)]
        lines += criteria_lines(grade)
        for trouble in troubles[1:]:
            lines += ["", *trouble]
        lines += section("Where the safe move was played", each_substitution(tally))
        lines += coaching(mistakes, league.cost_unit)
        repairs = [x for x in tally.entrant.repairs if x not in tally.entrant.routine_repairs]
        lines += section("To read your submission, cutcard", repairs)
        # One match's log is enough to debug with, and gives away only one deal.
        match, log = store.first_log(tally.entrant.id) or ("", "")
        printed = (f"| {line}" for line in log.splitlines())
        lines += section(f"What your player printed in match {match}", printed)
    return printable("\n".join(lines)) + "\n"


def mark_lines(grade: Grade, out_of: float, league: LeagueRecord) -> Iterator[str]:
    title = "Mark" if league.untried is None else "Practice mark"
    if grade.points is None:
        yield f"{title}: {grade.status}"
    elif league.untried:
        yield f"{title}: {grade.points:g} of the {out_of:g} points that can be tried here"
        yield "  This is only part of your mark. The real one also counts:"
        yield from (f"    {criterion}" for criterion in league.untried)
    else:
        yield f"{title}: {grade.points:g} of {out_of:g}"
    if grade.explanation:
        yield f"  {grade.explanation[0].upper()}{grade.explanation[1:]}."


def criteria_lines(grade: Grade) -> Iterator[str]:
    if grade.criteria and grade.status != "excused":
        yield from ["", "By criterion:"]
        for mark in grade.criteria:
            yield f"  {mark.name}: {mark.points:g} of {mark.max:g}{' extra' if mark.extra else ''}"
            yield _wrapped(mark.reason, " " * 6)
            yield from (_wrapped(line, "      > ") for line in mark.comment.splitlines() if line)


def _wrapped(text: str, indent: str) -> str:
    return textwrap.fill(text, 92, initial_indent=indent, subsequent_indent=indent)


def _indented(lines: Sequence[str]) -> Paragraph:
    return textwrap.indent("\n".join(lines), "  ").split("\n")


def _faults(tally: Tally) -> Iterator[Paragraph]:
    for group in by_cause(tally.faults):
        fault = group[0].fault
        headline = "Your player did not start" if tally.never_started else expulsions(group)
        yield [f"{headline}:", *_indented([fault.describe(for_student=True)]), rule_of(fault)]
    if tally.substitutions:
        lines = [f"The safe move was played in place of {moves_in(tally.substitutions.values())}."]
        for slip in tally.slips:
            lines.append(f"This happened {where(MatchFault.of(slip))}:")
            lines += _indented([slip.fault.describe(for_student=True)])
        yield lines


def _best_gain(grade: Grade, mistakes: Sequence[Mistake], league: LeagueRecord) -> Paragraph:
    """For a player without a fault."""
    lost = [
        mark
        for mark in grade.criteria
        if mark.points < mark.max and not (mark.pending or mark.extra)
    ]
    if not lost:
        return []
    worst = max(lost, key=lambda mark: mark.max - mark.points)
    lines = [f"{worst.name} lost you the most: {round(worst.max - worst.points, 2):g} points."]
    if worst.lacks:
        lines.append(f"It counts only with full points for {worst.lacks}.")
    elif mistakes and worst.scoring == league.scoring:
        lines.append(_wrapped(f"Your player {mistakes[0].sentence(league.cost_unit)}.", ""))
    return lines
