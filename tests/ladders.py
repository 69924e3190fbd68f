"""A season between made-up players of known strength: a real store, but no processes."""

import itertools
import statistics
from dataclasses import replace
from random import Random

from cutcard import read_standings
from cutcard.core import Setup
from cutcard.league.results_folder import keep_standings
from cutcard.league.schedules.built_in import balanced_tables
from cutcard.league.scoring.standings import rank
from cutcard.league.scoring.summary import summarise
from cutcard.match.result import MatchResult, SeatResult
from cutcard.match.spec import Program, Terms
from cutcard.store.records import EntrantRecord, LeagueRecord
from cutcard.store.store import Fixture, Store


class Ladder:
    """A seat wins its strength, plus luck, less the mean of that for its rivals."""

    def __init__(self, folder, strengths, scoring, seats=2, tables_each=None, luck=1.0, seed=0):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.strengths, self.versions = folder, dict(strengths), {}
        self._tables_each, self._luck, self._random = tables_each, luck, Random(seed)
        self._numbers = itertools.count()
        terms = Terms("made_up", 1, Setup(seats, 1, 0, {}))
        self.league = LeagueRecord(
            *("Ladder", terms, "", "round_robin", "cyclic", 1, scoring, "best_effort", ()),
            *("points", "points", "", ""),
            is_cumulative=True,
            opponents=(),
        )

    def resubmit(self, id_):
        self.versions[id_] = str(next(self._numbers))

    def night(self, tables=None, whole_season=True):
        """Gives the standings by id. Those of the night alone are quicker."""
        seats, ids = self.league.terms.setup.seats, sorted(self.strengths)
        if self._tables_each and not tables:
            count, seed = len(ids) * self._tables_each // seats, str(self._random.random())
            tables = [[ids[n] for n in x] for x in balanced_tables(len(ids), seats, count, seed)]
        plan, results = [], []
        for number, table in enumerate(tables or itertools.combinations(ids, seats)):
            deal = str(next(self._numbers))
            for turn in range(2):
                seating = (*table[turn:], *table[:turn])
                plan.append(Fixture(f"{deal}-{turn}", number, 0, number, deal, seating))
                results.append(MatchResult(plan[-1].match, deal, self._play(seating), b"", ()))
        entrants = [EntrantRecord(x, True, Program(), source=self.versions.get(x, "")) for x in ids]
        with Store(self.folder, create=True) as store:
            store.begin_league(self.league, entrants, plan)
            store.add(self.league.terms, results)
            store.end_league(None)
            keep_standings(store, summary := summarise(store, whole_season=whole_season))
        return {row.id: row for row in rank(summary, with_ties=False).standings}

    def _play(self, seating):
        made = [self.strengths[id_] + self._random.gauss(0, self._luck) for id_ in seating]
        scores = [own - (sum(made) - own) / (len(made) - 1) for own in made]
        return tuple(SeatResult(x, None, y, luck=0.0) for x, y in zip(seating, scores, strict=True))

    def change(self, **settings):
        self.league = replace(self.league, **settings)

    def standings(self):
        return read_standings(self.folder)

    def last_night_alone(self):
        with Store(self.folder) as store:
            return {row.id: row for row in rank(summarise(store), with_ties=False).standings}

    def agreement(self, rows):
        """The rank correlation of these standings with the truth."""
        order = sorted(self.strengths, key=self.strengths.get, reverse=True)
        return statistics.correlation(range(len(order)), [rows[id_].rank for id_ in order])


def term(folder, scoring, size, seed, nights=30, **settings):
    """The stronger half keep working: each night, one in ten of them hands in a better player."""
    random = Random(seed)
    strengths = {f"p{n:03}": random.gauss(0, 0.5) for n in range(size)}
    ladder = Ladder(folder, strengths, scoring, seed=seed, **settings)
    keen = sorted(strengths, key=strengths.get)[size // 2 :]
    for night in range(1, nights + 1):
        for id_ in keen:
            if random.random() < 0.1:
                ladder.strengths[id_] += 0.1
                ladder.resubmit(id_)
        rows = ladder.night(whole_season=night == nights)
    return ladder, rows
