"""What a student is told. Everything here comes from that student's own seats."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

from cutcard.core.errors import FaultKind
from cutcard.core.text import count, printable
from cutcard.report.coaching import MISTAKES_SHOWN, coaching
from cutcard.report.faults import RULES, by_cause, expulsions, where
from cutcard.scoring.standings import Tally
from cutcard.store.store import Store

from .marks import Grade


def feedback(store: Store, grade: Grade, tally: Tally | None, out_of: float, coach: bool) -> str:
    league = store.league()
    lines = [f"{league.name}: feedback for {f'{grade.id} {grade.name}'.strip()}", ""]
    lines += mark_lines(grade, out_of)
    if tally and grade.status != "unreadable":
        lines += _fault_lines(tally)
        if coach:
            lines += coaching(store.mistakes(grade.id, MISTAKES_SHOWN), league.cost_unit)
    if tally and tally.entrant.repairs:
        lines += [
            "",
            "To read your submission, cutcard:",
            *(f"  {r}" for r in tally.entrant.repairs),
        ]
    if tally:
        lines += _log_lines(store, tally)
    return printable("\n".join(lines)) + "\n"


def mark_lines(grade: Grade, out_of: float) -> Iterator[str]:
    yield f"Mark: {grade.status if grade.points is None else f'{grade.points:g} of {out_of:g}'}"
    for mark in grade.criteria if grade.status != "excused" else ():
        yield f"  {mark.name}: {mark.points:g} of {mark.max:g}"
        yield textwrap.fill(mark.reason, 96, initial_indent=" " * 6, subsequent_indent=" " * 6)
    if grade.explanation:
        yield f"  {grade.explanation[0].upper()}{grade.explanation[1:]}."


def _fault_lines(tally: Tally) -> Iterator[str]:
    for first, *more in by_cause(tally.faults):
        yield from ["", f"{expulsions(first, 1 + len(more))}:"]
        yield textwrap.indent(first.detail, "    ")
        yield f"  {RULES[FaultKind(first.kind)]}"
    if tally.faults:
        yield "  An expelled player gets the worst score that was still possible in that match."
    if first_one := tally.first_substitution:
        moves = count(tally.substituted, "invalid move")
        yield from ["", f"The safe move was played in place of {moves}, {where(first_one)}:"]
        yield textwrap.indent(first_one.detail, "    ")


def _log_lines(store: Store, tally: Tally) -> Iterator[str]:
    """One match's log is enough to debug with, and gives away only one deal."""
    found = store.first_log(tally.entrant.id)
    if found:
        match, log = found
        yield from ["", f"What your player printed in match {match}:"]
        yield from (f"  | {line}" for line in log.splitlines())
