"""Spend further deals on the marks that are in doubt, until all are narrow or the time is spent.

docs/explanation/margins.md gives the rule.
"""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cache
from time import monotonic

from cutcard.core.text import Context, Note
from cutcard.league.further import FurtherDeals
from cutcard.league.scoring.scoring import Match, Scoring
from cutcard.league.scoring.summary import Summary, summarise

from .margins import Margins
from .mark import mark_for
from .marker import evidence_for, places
from .rubric.automatic import Loads
from .rubric.criterion import in_order
from .rubric.rubric import Rubric

_GROWTH = 1.2
_NEARLY_AS_WIDE = 0.8  # of the widest margin. Those play together, to keep the workers busy
_MOST_AHEAD = 4  # times the deals of anyone who is still in doubt


class Doubt:
    """The part of each entrant's margin that further deals could narrow, as its matches come in."""

    def __init__(self, rubric: Rubric, first: Summary) -> None:
        """`first` sums up the first deals. All the matches must then be added, those too."""
        self.rubric, self._first = rubric, first
        self._ledgers = {each: each.ledger() for each in first.estimates}
        # The other criteria are taken as certain, and as met, since a later mark by hand may be.
        criteria = [c if c.follows_deals else replace(c, test=Loads()) for c in rubric.criteria]
        self._criteria = in_order(criteria)

    def add(self, matches: Iterable[Match]) -> None:
        for match in matches:
            for scoring, ledger in self._ledgers.items():
                if scoring.can_read(match):
                    ledger.add(match)

    def margins(self, ids: Collection[str]) -> dict[str, float]:
        summary = self._summary([*ids, *(each.id for each in self.rubric.references)])
        rows = cache(lambda: places(self._summary(self._first.tallies)))
        criteria, found = self._criteria, {}
        for id_ in ids:
            seen = {c.name: evidence_for(id_, (), c, self.rubric, summary, rows) for c in criteria}
            marks = {c.name: mark_for(c, seen[c.name]).share for c in criteria if c.follows_deals}
            shares = dict.fromkeys(seen, 1.0) | marks
            found[id_] = round(Margins(criteria, seen, shares).whole(), 2)
        return found

    def _summary(self, ids: Collection[str]) -> Summary:
        estimates = {each: ledger.estimates(ids) for each, ledger in self._ledgers.items()}
        return replace(self._first, estimates=estimates)


def next_deals(wide: Mapping[str, float], deals: Mapping[str, int]) -> dict[str, int]:
    """Who plays next, the widest first, and how many deals each is then to have.

    Nobody gets far ahead, or a margin that can never be met would take all the time. No time
    comes into it, so a slow player gets its turn just as a quick one does.
    """
    most = _MOST_AHEAD * min(deals[id_] for id_ in wide)
    ready = sorted((id_ for id_ in wide if deals[id_] < most), key=lambda id_: (-wide[id_], id_))
    widest = (id_ for id_ in ready if wide[id_] >= _NEARLY_AS_WIDE * wide[ready[0]])
    return {id_: math.ceil(_GROWTH * deals[id_]) for id_ in widest}


def narrow_margins(
    doubt: Doubt, further: FurtherDeals, ids: Collection[str], seconds: float, context: Context
) -> None:
    """Play further deals for those of `ids` whose margins are wide."""
    narrow, deals, began = doubt.rubric.narrow, further.deals, monotonic()
    before, expected = sum(deals.values()), seconds

    def wide_among(margins: dict[str, float]) -> dict[str, float]:
        return {id_: x for id_, x in margins.items() if x > narrow and id_ not in further.failed}

    def in_time() -> bool:
        spent = monotonic() - began
        context.progress("further deals", round(spent), math.ceil(max(spent, expected)))
        return spent < seconds

    if wide := wide_among(doubt.margins(ids)):
        context.notes.add(Note.of("further_deals", number=len(wide), seconds=seconds))
    while wide:
        wanted = next_deals(wide, deals)
        doubt.add(further.play(wanted, in_time))
        if any(deals[id_] < wanted[id_] for id_ in wanted):
            return
        wide = wide_among(wide | doubt.margins(wanted))
        # Halving a margin takes four times as many deals.
        to_come = sum(deals[id_] * ((x / max(narrow, 0.01)) ** 2 - 1) for id_, x in wide.items())
        played = sum(deals.values()) - before
        expected = min((monotonic() - began) * (1 + to_come / played), seconds)


def follow_the_doubt(
    rubric: Rubric, measures: list[Scoring], more: float, until: float, further: FurtherDeals
) -> None:
    """New work gets the rubric's time, and then everyone gets `more`."""
    if not (further.new or more):
        return
    store, references = further.folder.store, {each.id for each in rubric.references}
    first = summarise(store, measures, first=True)
    if any(id_ in further.failed or first.tallies[id_].faults for id_ in references):
        return  # the grading is about to be refused
    doubt = Doubt(rubric, first)
    doubt.add(store.matches())
    for ids, seconds in (further.new, rubric.keys.time), (further.deals, more):
        if (seconds := min(seconds, until - monotonic())) > 0:
            narrow_margins(doubt, further, ids, seconds, further.folder.runner.context)
    further.remember()
