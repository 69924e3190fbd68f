"""Mark results that are made up, so that a rubric can be tried on many without playing any."""

from types import SimpleNamespace

from cutcard.core.faults import Fault, FaultKind, Reason
from cutcard.course.class_list import Work
from cutcard.grading.fitness import check_fit_for_marks
from cutcard.grading.mark import grade_of
from cutcard.grading.marker import evidence_for, places
from cutcard.grading.people import Person
from cutcard.league.scoring.summary import Summary, Tally
from cutcard.load import load_league
from cutcard.match.spec import Program
from cutcard.programs.entry import Entry
from cutcard.store.records import EntrantRecord
from cutcard.store.store import SeatRow
from helpers import numbers_league

RIVAL = "builtin:zero"
CRASH = Fault(FaultKind.EXCEPTION, 1, 1, Reason.NO_PLAYER, {"text": "made up"})
NO_START = Fault(FaultKind.LOAD, 0, -1, Reason.NO_PLAYER, {"text": "made up"})


def rubric_file(folder, criteria, **settings):
    """`criteria` are lines of YAML, which start on line 3 of the file."""
    defaults = {"schedule": "gauntlet", "opponents": [RIVAL], "deals": 10}
    file = numbers_league(folder, {"s": 1}, **defaults | settings)
    listed = "".join(f"    - {{{each}}}\n" for each in criteria)
    file.write_text(f"grading:\n  criteria:\n{listed}{file.read_text()}")
    return file


def league_with(folder, criteria, **settings):
    league = load_league(rubric_file(folder, criteria, **settings))
    check_fit_for_marks(league)
    return league


def matches_of(id_, results, start=0):
    """Two to a deal, one in each seat. A result is a score against 0, or that and a fault."""
    for number, result in enumerate(results, start):
        score, fault = result if isinstance(result, tuple) else (result, None)
        deal, seat = divmod(number, 2)
        sitters = [(seat + 1, id_, score, fault), (2 - seat, RIVAL, 0, None)]
        yield [
            SeatRow(f"{id_}{number}", deal, 0, n, who, who, value, None, why, None, None, "{}")
            for n, who, value, why in sorted(sitters)
        ]


def summary_of(league, results):
    scorings = league.scoring, *league.rubric.measures(league.scoring)
    ledgers = {each: each.ledger() for each in scorings}
    tallies = {
        id_: Tally(EntrantRecord(id_, ":" not in id_, Program(), content="x", source="x"))
        for id_ in (*results, RIVAL)
    }
    for id_, own in results.items():
        for match in matches_of(id_, own):
            for row in match:
                tallies[row.player].add(row, match)
            for ledger in ledgers.values():
                ledger.add(match)
    record = SimpleNamespace(
        name="", unit="points", deals=league.deals, terms=league.terms, scoring="", notes=()
    )
    record.is_cumulative, record.adds_deals = False, league.adds_deals
    estimates = {each: ledger.estimates(tallies) for each, ledger in ledgers.items()}
    return Summary(record, league.scoring, tallies, estimates, 0, 0, True, (), None, None, "", ())


def marked(league, **results):
    """Each student's grade. An id with a colon is a player that the rubric names."""
    summary, rubric = summary_of(league, results), league.rubric
    rows = places(summary)
    return {
        id_: grade_of(
            Person(id_, "", Work(Entry(id_))),
            rubric,
            [evidence_for(id_, (id_,), c, rubric, summary, lambda: rows) for c in rubric.criteria],
        )
        for id_ in rows
    }


def points_of(grades):
    return {id_: [mark.points for mark in grade.criteria] for id_, grade in grades.items()}
