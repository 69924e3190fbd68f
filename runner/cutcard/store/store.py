"""The results of a folder. No other package knows its tables.

Invariants:
- A match is stored whole or not at all, under the hash of its spec.
- The plan lists the matches of the league that was last run here. Only those count,
  unless the season is cumulative. For that, each match is noted under the last run that had it.
- The league, its entrants and its first stage are replaced together, in one transaction.
"""

import contextlib
import functools
import itertools
import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from cutcard.core.faults import Fault, Substitutions
from cutcard.core.referee import Outcome
from cutcard.core.table import Mistake, Mistakes, Stakes
from cutcard.core.text import ConfigError
from cutcard.match.result import MatchResult, SeatResult, Usage
from cutcard.match.spec import Terms

from . import records
from .folder import FILE_NAME, SNAPSHOTS, connect, explain
from .history import History, Names
from .records import Contest, EntrantRecord, LeagueRecord, Night

SAMPLES_IN_A_SERIES = 2**32
_FIXTURES_AT_ONCE = 1000
_guards_from = functools.cache(lambda text: frozenset(text.split()))  # matches share a few sets
_FIXTURE = "match, sample, stage, table_number, seating"
_OUTCOME = "player, name, score, luck, fault, substitutions, per_bet, mean_bet, usage"


class Fixture(NamedTuple):
    """A match of the plan, played or not."""

    match: str
    sample: int  # matches on the same deal have the same number
    stage: int
    table: int  # its place in the stage
    deal: str
    players: tuple[str, ...]  # by seat


class SeatRow(NamedTuple):
    """A seat of a match that counts, without the bulky parts."""

    match: str
    sample: int
    table: int
    seat: int
    player: str
    name: str | None
    score: float
    luck: float | None
    fault: Fault | None
    substitutions: Substitutions | None
    stakes: Stakes | None
    stored_usage: str
    counts: bool = True  # for this seat, under the league's scoring
    paid: bool | None = True  # whether it does under every scoring; None if only in `BY_WINS`

    @property
    def usage(self) -> Usage:
        return records.load(Usage, self.stored_usage)


class Store(contextlib.AbstractContextManager["Store"]):
    """Use it in a `with` block, which turns SQLite's errors into messages."""

    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self.folder = folder
        self._db = connect(folder, writing=create)
        self.history, self.names = History(self._db), Names(self._db)

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._db.close()
        if isinstance(error, sqlite3.Error | zlib.error | records.Damaged | records.Newer):
            raise explain(error, self.folder / FILE_NAME) from None

    def _one(self, query: str, *values: object) -> Any:
        row = self._db.execute(query, values).fetchone()
        return row[0] if row else None

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    @contextlib.contextmanager
    def at_one_moment(self) -> Iterator[None]:
        """Reads inside this agree with each other. A run waits meanwhile, so be brief."""
        self._db.execute("SAVEPOINT reading")
        yield
        self._db.execute("RELEASE reading")

    # Writing

    def begin_league(
        self, league: LeagueRecord, entrants: Iterable[EntrantRecord], plan: Iterable[Fixture]
    ) -> None:
        with self.writing():
            row = (records.dump(league), self.names.of_terms(league.terms))
            self._db.execute("DELETE FROM league")
            self._db.execute("INSERT INTO league (record, terms, ended) VALUES (?, ?, FALSE)", row)
            self._db.execute("DELETE FROM entrants")
            rows = [(each.id, records.dump(self.names.of_entrant(each))) for each in entrants]
            self._db.executemany("INSERT INTO entrants (id, record) VALUES (?, ?)", rows)
            self._db.execute("DELETE FROM plan")
            self._add_to_plan(plan)

    def add_stage(self, plan: Iterable[Fixture]) -> None:
        with self.writing():
            self._add_to_plan(plan)

    def _add_to_plan(self, plan: Iterable[Fixture]) -> None:
        rows = ((*each[:4], json.dumps([each.deal, *each.players])) for each in plan)
        self._db.executemany(f"INSERT INTO plan ({_FIXTURE}) VALUES (?, ?, ?, ?, ?)", rows)
        # Stores of format 3 have digests of this form, to which these are compared.
        league = self.league()
        matches = self._db.execute("SELECT match FROM plan ORDER BY position")
        planned = sha256("".join(match for (match,) in matches).encode()).hexdigest()
        run = json.dumps([league.scoring, league.scoring_keys, league.schedule, planned]).encode()
        self._db.execute("UPDATE league SET plan = ?, run = ?", (planned, sha256(run).hexdigest()))

    def note_contest(self, so_far: Contest | None) -> None:
        self._db.execute("UPDATE league SET contest = ?", [records.dump(so_far)])

    def end_league(self, contest: Contest | None) -> None:
        self._db.execute("UPDATE league SET ended = TRUE, contest = ?", [records.dump(contest)])

    def add_night(self, night: Night) -> None:
        """A run that only repeats the last one takes its place, and keeps its time."""
        with self.writing():
            season = self.season()
            if season and season[-1].digest == night.digest:
                night = replace(night, finished=season[-1].finished)
                self._db.execute("DELETE FROM season WHERE rowid = (SELECT max(rowid) FROM season)")
            self._db.execute("INSERT INTO season (record) VALUES (?)", (records.dump(night),))
            self._db.execute(
                "INSERT OR REPLACE INTO season_matches "
                "SELECT match, (SELECT count(*) FROM season) FROM plan ORDER BY position"
            )

    def add(self, terms: Terms, results: Iterable[MatchResult]) -> None:
        with self.writing():
            for result in results:
                name, guards = self.names.of_terms(terms), " ".join(result.guards)
                line_up = self.names.line_up(seat.player for seat in result.seats)
                row = (result.id, name, result.deal, guards, result.moves, line_up)
                self._db.execute("REPLACE INTO matches VALUES (?, ?, ?, ?, ?, ?)", row)
                self._db.execute("DELETE FROM failed_matches WHERE id = ?", [result.id])
                self._db.executemany(
                    f"INSERT OR REPLACE INTO seats (match, seat, {_OUTCOME}, mistakes, log) "
                    "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    [(result.id, n, *_seat_columns(s)) for n, s in enumerate(result.seats, 1)],
                )

    def add_failed(self, match: str, answers: str) -> None:
        self._db.execute("REPLACE INTO failed_matches VALUES (?, ?)", (match, _pack(answers)))

    def set_luck(self, replayed: Mapping[str, Outcome]) -> None:
        rows = [
            (luck, *outcome.stakes.get(seat, (None, None)), match, seat)
            for match, outcome in replayed.items()
            for seat, luck in outcome.luck.items()
        ]
        query = "UPDATE seats SET luck = ?, per_bet = ?, mean_bet = ? WHERE match = ? AND seat = ?"
        with self.writing():
            self._db.executemany(query, rows)

    # Reading

    def has_league(self) -> bool:
        return bool(self._one("SELECT count(*) FROM league"))

    def league(self) -> LeagueRecord:
        text = self._one("SELECT record FROM league")
        if text is None:
            raise ConfigError(f"{self.folder} holds no results yet")
        league = records.load(LeagueRecord, text)
        return replace(league, terms=league.terms.kept_in(self.folder / SNAPSHOTS))

    def terms(self, digest: str) -> Terms:
        text = self._one("SELECT record FROM terms WHERE digest = ?", digest)
        return records.load(Terms, text).kept_in(self.folder / SNAPSHOTS)

    def entrants(self) -> dict[str, EntrantRecord]:
        rows = self._db.execute("SELECT id, record FROM entrants ORDER BY position")
        return {id_: records.load(EntrantRecord, record) for id_, record in rows}

    def planned(self) -> int:
        return int(self._one("SELECT count(*) FROM plan"))

    def stages_may_follow(self) -> bool:
        return not self._one("SELECT ended FROM league")

    def contest(self) -> Contest | None:
        text = self._one("SELECT contest FROM league")
        return records.load(Contest, text) if text else None

    def season(self) -> list[Night]:
        rows = self._db.execute("SELECT record FROM season ORDER BY position")
        return [records.load(Night, record) for (record,) in rows]

    def terms_digest(self) -> str:
        return str(self._one("SELECT terms FROM league"))

    def plan_digest(self) -> str:
        return str(self._one("SELECT plan FROM league"))

    def run_digest(self) -> str:
        """Equal for runs of the same matches under the same scoring."""
        return str(self._one("SELECT run FROM league"))

    def fixtures(self, stage: int) -> Iterator[Fixture]:
        """A few at a time, so that a long plan takes no memory and results can be stored."""
        later = "position > ? AND stage = ?"
        query = f"SELECT position, {_FIXTURE} FROM plan WHERE {later} ORDER BY position LIMIT ?"
        position = 0
        while rows := self._db.execute(query, (position, stage, _FIXTURES_AT_ONCE)).fetchall():
            position = rows[-1][0]
            for _, *plain, seating in rows:
                deal, *players = json.loads(seating)
                yield Fixture._make((*plain, deal, tuple(players)))

    def stages(self) -> dict[str, int]:
        """The stage of each match in the plan."""
        return dict(self._db.execute("SELECT match, stage FROM plan"))

    def played(self) -> dict[str, frozenset[str]]:
        """The matches that count and are stored, in order, each with the guards that it had."""
        query = "SELECT id, guards FROM plan JOIN matches ON id = match ORDER BY position"
        return {id_: _guards_from(guards) for id_, guards in self._db.execute(query)}

    def seats(self, player: str | None = None, stage: int | None = None) -> Iterator[SeatRow]:
        """The seats of the matches that count, in the plan's order."""
        wanted = {k: v for k, v in {"player": player, "stage": stage}.items() if v is not None}
        where = " AND ".join(f"{column} = :{column}" for column in wanted) or "TRUE"
        rows = self._db.execute(
            f"SELECT match, sample, table_number, seat, {_OUTCOME} "
            f"FROM plan JOIN seats USING (match) WHERE {where} ORDER BY position, seat",
            wanted,
        )
        return map(_row_from, rows)

    def matches(self, stage: int | None = None) -> Iterator[list[SeatRow]]:
        """The same, a match at a time."""
        league = self.league()
        for _, rows in itertools.groupby(self.seats(stage=stage), key=lambda row: row.match):
            yield _after_expulsions(list(rows), league)

    def unplanned(self, fixtures: Iterable[Fixture]) -> Iterator[list[SeatRow]]:
        """The same, of stored matches that have yet to join the plan."""
        league = self.league()
        query = f"SELECT match, ?, ?, seat, {_OUTCOME} FROM seats WHERE match = ? ORDER BY seat"
        for each in fixtures:
            rows = self._db.execute(query, (each.sample, each.table, each.match))
            yield _after_expulsions(list(map(_row_from, rows)), league)

    def earlier_matches(self) -> Iterator[tuple[int, frozenset[str], list[SeatRow]]]:
        """Those of finished runs that are not in the plan, oldest first: night, guards and seats.

        Their samples are below zero, so that they differ from the plan's.
        """
        rows = self._db.execute(
            f"SELECT match, night, guards, deal, seat, {_OUTCOME} FROM season_matches "
            "JOIN matches ON id = match JOIN seats USING (match) "
            "WHERE match NOT IN (SELECT match FROM plan) ORDER BY season_matches.rowid, seat"
        )
        samples: dict[str, int] = {}
        league = self.league()
        for (match, night, guards, deal), own in itertools.groupby(rows, key=lambda row: row[:4]):
            sample = samples.setdefault(deal, -1 - len(samples))
            seats = [_row_from((match, sample, 0, *row[4:])) for row in own]
            yield night, _guards_from(guards), _after_expulsions(seats, league)

    def lacking_luck(self, with_stakes: bool) -> list[str]:
        lacks = "luck IS NULL OR per_bet IS NULL" if with_stakes else "luck IS NULL"
        query = f"SELECT match FROM plan JOIN seats USING (match) WHERE seat = 1 AND ({lacks})"
        return [match for (match,) in self._db.execute(query)]

    def mistakes(self, player: str, most: int | None = None) -> tuple[Mistake, ...]:
        """A player's costliest, over the matches that count."""
        total = Mistakes()
        query = "SELECT mistakes FROM seats JOIN plan USING (match) WHERE player = ?"
        for (data,) in self._db.execute(query, (player,)).fetchall():
            total.add(*_mistakes_from(data))
        return total.costliest(most)

    def first_log(self, player: str) -> tuple[str, str] | None:
        """A match's id and the player's log in it, from a match with a fault if there is one."""
        row = self._db.execute(
            "SELECT match, log FROM seats LEFT JOIN plan USING (match) WHERE player = ?1 "
            "AND log NOT NULL AND (position NOT NULL OR match = "  # the trial of one left out
            "(SELECT json_extract(record, '$.failed_trials[0]') FROM entrants WHERE id = ?1)) "
            "ORDER BY position IS NULL, fault IS NULL, position, seat LIMIT 1",
            (player,),
        ).fetchone()
        return (row[0], _unpack(row[1])) if row else None

    def find_match(self, prefix: str) -> str:
        """The id of the one stored match that starts with `prefix`."""
        query = "SELECT id FROM matches WHERE id >= ?1 AND id < ?1 || 'g' LIMIT 2"
        rows = self._db.execute(query, (prefix.lower(),)).fetchall()
        if len(rows) == 1:
            return str(rows[0][0])
        which = "more than one match starts" if rows else "no stored match has an id that starts"
        raise ConfigError(f"{which} with {prefix}; `cutcard replay {self.folder}` lists them")

    def answers_in(self, failed_match: str) -> str:
        return _unpack(self._one("SELECT answers FROM failed_matches WHERE id = ?", failed_match))

    def holds(self, match: str) -> bool:
        return bool(self._one("SELECT count(*) FROM matches WHERE id = ?", match))

    def match(self, id_: str) -> tuple[Terms, MatchResult]:
        query = "SELECT terms, deal, guards, moves FROM matches WHERE id = ?"
        terms, deal, guards, moves = self._db.execute(query, (id_,)).fetchone()
        query = f"SELECT seat, {_OUTCOME}, mistakes, log FROM seats WHERE match = ? ORDER BY seat"
        seats = tuple(map(_seat_from, self._db.execute(query, (id_,))))
        if any(seat.fault for seat in seats) and self.has_league():
            counts = self.league().walkover_at(len(seats))[0]
            seats = tuple(seat if seat.fault else replace(seat, counts=counts) for seat in seats)
        return self.terms(terms), MatchResult(id_, deal, seats, moves, tuple(guards.split()))


def _after_expulsions(match: list[SeatRow], league: LeagueRecord) -> list[SeatRow]:
    if league.walkover or not any(row.fault for row in match):
        return match
    counts, paid = league.walkover_at(len(match))
    return [row if row.fault else row._replace(counts=counts, paid=paid) for row in match]


def _seat_columns(seat: SeatResult) -> tuple[object, ...]:
    return (
        *(seat.player, seat.name, seat.score, seat.luck),
        *(records.dump(seat.fault), records.dump(seat.substitutions)),
        *(seat.stakes or (None, None)),
        records.dump(seat.usage),
        _pack(json.dumps(seat.mistakes) if seat.mistakes else ""),
        _pack(seat.log),
    )


def _row_from(row: tuple[Any, ...]) -> SeatRow:
    *plain, fault, substitutions, per_bet, mean_bet, usage = row
    fault = fault and records.load(Fault, fault)
    substitutions = substitutions and records.load(Substitutions, substitutions)
    stakes = None if per_bet is None else Stakes(per_bet, mean_bet)
    return SeatRow._make((*plain, fault, substitutions, stakes, usage, True, True))


def _seat_from(columns: tuple[Any, ...]) -> SeatResult:
    row = _row_from(("", 0, 0, *columns[:-2]))  # it may have no place in the plan
    outcome = (row.player, row.name, row.score, row.fault, row.substitutions, row.usage)
    mistakes, log = columns[-2:]
    return SeatResult(*outcome, _unpack(log), row.luck, _mistakes_from(mistakes), row.stakes)


def _pack(text: str) -> bytes | None:
    return zlib.compress(text.encode(), 1) if text else None


def _unpack(data: bytes | None) -> str:
    return zlib.decompress(data).decode() if data else ""


def _mistakes_from(data: bytes | None) -> tuple[Mistake, ...]:
    return tuple(map(Mistake._make, json.loads(_unpack(data) or "[]")))
