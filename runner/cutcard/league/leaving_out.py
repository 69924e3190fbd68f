"""Find the entries that cannot start, so that they neither give away wins nor hold up a run.

Under `non_starters: leave_out` that is done before the draw, and only a match can show it. Most
entries are cleared by the last run, or by one round at a shared table. Each of the others has a
trial match. One that fails to start is tried again in every seat, beside a player that does start,
so that neither a rival's fault, one bad role nor one slow start puts it out.
Trials are stored like any match, for resuming and for appeals, but are no part of the plan.

A hang of ten seconds in 300 matches is most of an hour. So everyone's first few matches are
played before the others, and a player that timed out at start-up in all of them is not started
again. Which matches those are depends on the plan alone, so the number of jobs has no effect.
"""

import itertools
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace

from cutcard.core.faults import Fault, FaultKind
from cutcard.core.seeds import derive
from cutcard.core.text import ConfigError, Note, worded
from cutcard.course.grouping import gathered
from cutcard.match.result import MatchResult
from cutcard.match.spec import MatchSpec
from cutcard.programs.entry import Entry
from cutcard.programs.prepare import Prepared
from cutcard.sandbox import guards
from cutcard.store.records import EntrantRecord
from cutcard.store.store import Fixture, SeatRow

from .league import League
from .plan import check_size, seeded
from .results_folder import ResultsFolder, entrant_record
from .runner import scored
from .scoring.summary import fault_at_start
from .workers.worker import Failure

LeftOut = dict[str, tuple[str, ...]]  # by entrant, the trial matches in which it did not start
STRIKES = 6  # enough to have tried every seat


def leave_out(
    folder: ResultsFolder, seed: str, prepared: dict[str, Prepared], again: Collection[str]
) -> tuple[League, LeftOut]:
    """The league of those who start. Seeds who move up into `top` are added to `prepared`."""
    league, entered = folder.runner.league, folder.entered
    trials, field = _Trials(folder, seed, prepared, again), league.contestants
    left_out: LeftOut = {}
    untried = [each.id for each in field if each.ranked]
    while untried:
        left_out |= trials.failed(untried)
        rest = tuple(each for each in entered.contestants if each.id not in left_out)
        try:
            field = seeded(replace(entered, contestants=rest), folder.store.folder).contestants
        except ConfigError:  # all who were seeded are out, so the rest come as listed
            field = rest[: entered.schedule.keys.top]
        untried = [each.id for each in field if each.id not in prepared]
        prepared |= folder.runner.prepare([each for each in field if each.id in untried])
    return _without(league, field, left_out) if left_out else league, left_out


def _without(league: League, field: tuple[Entry, ...], left_out: LeftOut) -> League:
    """As for a league file that listed only the `field`."""
    game, setup = league.game, league.terms.setup
    alone = league.others or league.schedule.one_at_a_table
    if not alone and game.min_seats <= len(field) < setup.seats:
        setup = replace(setup, seats=len(field))
    league = replace(league, contestants=field, terms=replace(league.terms, setup=setup))
    fewest = 2 if league.schedule.seeds else 1 if alone else game.min_seats
    objections = [*game.check(setup), league.scoring.objection(game, setup.seats)]
    if len(field) < fewest or any(objections):
        why = Note.of("too_few_start", number=len(field))
        return replace(league, contestants=(), notes=(*league.notes, why))
    try:
        check_size(league)
    except ConfigError as error:
        raise ConfigError(worded("too_few_without", error=error, ids=[*left_out])) from None
    return league


@dataclass
class _Trials:
    folder: ResultsFolder
    seed: str
    prepared: Mapping[str, Prepared]
    again: Collection[str]

    def __post_init__(self) -> None:
        self._league = self.folder.runner.league
        self._partners = [each.id for each in self._league.others]
        self.folder.store.names.of_terms(self._league.terms, asdict(self._league.game.Rules()))

    def failed(self, ids: Sequence[str]) -> LeftOut:
        store = self.folder.store
        seated = (*ids, *self._partners)
        records = {id_: entrant_record(self.prepared[id_], self._league) for id_ in seated}
        with store.writing():  # so that they can play matches that are no part of the plan
            for each in records.values():
                store.names.of_entrant(each)
        untried = [id_ for id_ in ids if not store.holds(self._spec(id_, 0).id)]
        cleared = self._played_cleanly([records[x] for x in untried if x not in self.again])
        cleared |= self._play_one_round([id_ for id_ in untried if id_ not in cleared])
        first = self._play({id_: [self._spec(id_, 0)] for id_ in ids if id_ not in cleared})
        suspects = [id_ for id_, results in first.items() if _never_started(id_, results)]
        if suspects and not self._partners:  # one must start in every seat, as against itself
            others = (id_ for id_ in ids if id_ not in suspects)
            alone = ((x, first.get(x) or self._play({x: [self._spec(x, 0)]})[x]) for x in others)
            self._partners = next(([id_] for id_, (result,) in alone if _is_clean(result)), [])
        tries = range(1, self._league.terms.setup.seats + 1)
        second = self._play({id_: [self._spec(id_, n) for n in tries] for id_ in suspects})
        failed = [id_ for id_, results in second.items() if _never_started(id_, results)]
        return {id_: tuple(each.id for each in first[id_] + second[id_] if each) for id_ in failed}

    def _played_cleanly(self, entrants: Sequence[EntrantRecord]) -> set[str]:
        """Those who had a match without any fault in the last run, and have not changed since."""
        store = self.folder.store
        if store.terms_digest() != store.names.of_terms(self._league.terms):
            return set()
        earlier = store.entrants()
        same = {x.id for x in entrants if x.id in earlier and x.plays_as(earlier[x.id])}
        unseen = set(same)
        for match in store.matches():
            if not unseen:
                break
            if not any(seat.fault for seat in match):
                unseen -= {seat.player for seat in match}
        return same - unseen

    def _play_one_round(self, ids: Sequence[str]) -> set[str]:
        """Those whose table gets through it without a fault. It costs each little but its start."""
        terms, seats = self._league.terms, self._league.terms.setup.seats
        terms = replace(terms, setup=replace(terms.setup, rounds=1))
        entrants = [self.prepared[id_].entrant for id_ in ids]
        built = [each for each in entrants if each.program.failure is None]
        tables = (built[start : start + seats] for start in range(0, len(built), seats))
        deal = derive(self.seed, "trial")
        specs = (MatchSpec(terms, deal, tuple((table * seats)[:seats])) for table in tables)
        results = itertools.chain.from_iterable(self.folder.runner.play_all(specs))
        clean = (x for x in results if isinstance(x, MatchResult) and _is_clean(x))
        return {seat.player for result in clean for seat in result.seats}

    def _spec(self, id_: str, attempt: int) -> MatchSpec:
        """Without a partner, it plays against copies of itself."""
        terms = self._league.terms
        seats = [*itertools.islice(itertools.cycle(self._partners or [id_]), terms.setup.seats - 1)]
        seats.insert(max(attempt - 1, 0), id_)
        deal = derive(self.seed, "trial", attempt, id_)
        match = self.folder.store.names.of_match(terms, deal, seats)
        entrants = tuple(self.prepared[each].entrant for each in seats)
        return MatchSpec(terms, deal, entrants, stored_as=match)

    def _play(self, wanted: Mapping[str, list[MatchSpec]]) -> dict[str, list[MatchResult | None]]:
        """None where the game failed, which is nobody's fault."""
        store, runner = self.folder.store, self.folder.runner
        found = {x.id: self._stored(id_, x) for id_, specs in wanted.items() for x in specs}
        waiting = [x for specs in wanted.values() for x in specs if found[x.id] is None]
        done = len(found) - len(waiting)
        for batch in runner.play_all(iter(waiting)):
            results = [scored(x) for x in batch if not (isinstance(x, Failure) and x.by_game)]
            store.add(self._league.terms, results)
            found |= {each.id: each for each in results}
            done += len(batch)
            runner.context.progress("trials", done, len(found))
        return {id_: [found[each.id] for each in specs] for id_, specs in wanted.items()}

    def _stored(self, id_: str, spec: MatchSpec) -> MatchResult | None:
        if id_ in self.again or not self.folder.store.holds(spec.id):
            return None
        _, result = self.folder.store.match(spec.id)
        unguarded = self._league.sandbox == "required" and guards.missing(result.guards)
        return None if unguarded else result


def _is_clean(result: MatchResult | None) -> bool:
    return result is not None and not any(seat.fault for seat in result.seats)


def _never_started(id_: str, results: Iterable[MatchResult | None]) -> bool:
    return all(each and fault_at_start(each, id_) for each in results)


class FirstMatches:
    """Picks them out of a plan as it goes by."""

    def __init__(self) -> None:
        self.ids: set[str] = set()
        self._played: Counter[str] = Counter()

    def among(self, plan: Iterable[Fixture]) -> Iterator[Fixture]:
        for fixture in plan:
            if any(self._played[id_] < STRIKES for id_ in fixture.players):
                self.ids.add(fixture.match)
                self._played.update(set(fixture.players))
            yield fixture


def non_starters(rows: Iterable[SeatRow], first: Collection[str]) -> dict[str, Fault]:
    found = {}
    for player, own in gathered((x.player, x.fault) for x in rows if x.match in first).items():
        hangs = [f for f in own if f and f.kind == FaultKind.TIMEOUT and f.at_start]
        if len(hangs) == len(own) >= STRIKES:
            note = f"It did so in all of its first {len(own)} matches, so it was not started again."
            found[player] = replace(hangs[0], facts=hangs[0].facts | {"note": note})
    return found
