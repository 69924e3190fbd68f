"""What a student is told: the mark, the one thing to fix, how the mark came about, and the rest."""

from __future__ import annotations

from collections.abc import Iterator

from cutcard.grading.mark import Grade
from cutcard.league.scoring.summary import Summary
from cutcard.publish.player import PlayerView
from cutcard.publish.templating import render
from cutcard.store.store import Store

Trouble = tuple[str, object]  # its kind, which chooses the template's paragraph, and its facts


def feedback(store: Store, summary: Summary, grade: Grade, out_of: float) -> str:
    tally = summary.tallies.get(grade.entrant or "")
    values = {"league": summary.league, "grade": grade, "out_of": out_of}
    if tally is None or grade.status == "excused":
        return render("feedback.txt", player=None, **values)
    player, entrant = PlayerView(store, tally), tally.entrant
    troubles = list(_troubles(player, grade)) or _best_gain(grade)
    repairs = [each for each in entrant.repairs if each not in entrant.routine_repairs]
    return render("feedback.txt", player=player, troubles=troubles, repairs=repairs, **values)


def _troubles(player: PlayerView, grade: Grade) -> Iterator[Trouble]:
    """The most pressing first."""
    tally = player.tally
    if tally.entrant.readable:
        yield from (("expulsion", group) for group in player.expulsions)
        if tally.substitutions:
            yield "slips", tally.slips
    if hints := tally.entrant.program.hints:
        yield "hints", hints
    yield from (("advice", each) for each in grade.advice)


def _best_gain(grade: Grade) -> list[Trouble]:
    lost = [x for x in grade.criteria if x.points < x.max and not (x.pending or x.extra)]
    return [("lost points", max(lost, key=lambda x: x.max - x.points))] if lost else []
