"""Try submissions as the league would run them, in matches that force the rare cases.

Sweeps are most of a check, so those that an unchanged player has passed are remembered. The other
trials are always played, so what is said of a player's time and memory is fresh. A fault is never
remembered: it is found anew, with its traceback.
"""

import importlib.metadata
import itertools
import json
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path

from cutcard.cache import users_cache
from cutcard.core import Trial
from cutcard.core.faults import Fault, FaultKind
from cutcard.core.table import Mistakes
from cutcard.core.text import Context, Note
from cutcard.match.kinds import kind_of
from cutcard.match.result import SeatResult, Usage
from cutcard.match.spec import Entrant, MatchSpec, sparring_partner
from cutcard.programs.entry import Entry
from cutcard.programs.prepare import Prepared
from cutcard.sandbox.imports import modules_of

from .confined import installation
from .league import League
from .runner import Runner, open_runner, scored
from .workers.worker import Failure

_MOST_SWEEP_MATCHES = 200
_SLOW_START = 0.03
_Pairs = list[tuple["Verdict", Trial]]


@dataclass(frozen=True)
class Finding:
    trial: str
    fault: Fault
    substituted: bool  # the league would play the safe move, and not expel


@dataclass
class Verdict:
    prepared: Prepared
    rival: Entrant | None = None  # in a hosted game, if it is not to meet itself
    name: str | None = None
    trials: int = 0
    findings: list[Finding] = field(default_factory=list)  # one for each cause
    usage: Usage = field(default_factory=Usage)  # the most of each, over the trials
    log: str = ""
    mistakes: Mistakes = field(default_factory=Mistakes)
    failure: str = ""  # of the game, in a trial that could then say nothing of the player
    untried: int = 0  # the cases of sweeps for which it was too slow

    @property
    def id(self) -> str:
        return self.prepared.entry.id

    @property
    def ok(self) -> bool:
        return not self.findings and not self.failure

    def add(self, trial: Trial, seat: SeatResult) -> None:
        self.trials += 1
        self.name = self.name or seat.name
        if not self.log or (_faults(seat) and not self.findings):
            self.log = seat.log
        if not trial.cases:  # stacked decks would make rare mistakes look common
            self.mistakes.add(*seat.mistakes)
        # A sweep is longer than the league's matches, so its totals say nothing.
        usage = Usage(slowest_move=seat.usage.slowest_move) if trial.retry else seat.usage
        self.usage = Usage.peak([self.usage, usage])
        for fault in _faults(seat):
            case = trial.cases[fault.round - 1 : fault.round]
            if all(fault.cause != other.fault.cause for other in self.findings):
                name = ": ".join([trial.name, *case])
                self.findings.append(Finding(name, fault, fault is not seat.fault))

    @property
    def hopeless(self) -> bool:
        """Whether more trials would only take long to say the same."""
        faults = [finding.fault for finding in self.findings]
        return bool(self.failure) or any(x.at_start or x.kind == FaultKind.TIMEOUT for x in faults)


def _faults(seat: SeatResult) -> list[Fault]:
    slips = seat.substitutions.examples if seat.substitutions else ()
    return [fault for fault in (*slips, seat.fault) if fault]


class _Sweeps:
    """One player's way through them. It ends at a real fault, or after a match's worth of time."""

    def __init__(self, verdict: Verdict, trials: Sequence[Trial], seconds: float) -> None:
        self.verdict = verdict
        self.waiting = deque(trials)
        self._seconds = seconds
        self._matches = _MOST_SWEEP_MATCHES

    def take(self, seat: SeatResult) -> None:
        trial, faults = self.waiting.popleft(), _faults(seat)
        self._seconds -= seat.usage.start + seat.usage.total
        self._matches -= 1
        if faults and trial.retry:
            self.waiting.extendleft(reversed(list(trial.retry(faults[0].round))))
            return
        self.verdict.add(trial, seat)
        if faults:
            self.waiting.clear()
        elif self.waiting and self.waiting[0].retry and min(self._seconds, self._matches) <= 0:
            self.verdict.untried = sum(len(each.cases) for each in self.waiting)
            self.waiting.clear()


def check(league: League, entries: Sequence[Entry], context: Context) -> list[Verdict]:
    game, setup = league.game, league.terms.setup
    defaults = game.Rules()
    public = setup.rules | {name: getattr(defaults, name) for name in game.secret_rules}
    trials = list(game.trials(replace(setup, rules=public)))
    first, *others = [trial for trial in trials if not trial.retry]

    with open_runner(league, context) as runner:
        if len(entries) == 1 and not context.cluster:  # most of its trials follow one another
            runner = replace(runner, executor=None)
        rival = None
        # Nobody can answer a hosted game at random, so one of the league's own players spars.
        if league.others and not kind_of(game).knows_legal_answers:
            rival = runner.prepare(league.others[:1])[league.others[0].id].entrant
        verdicts = [Verdict(each, rival) for each in runner.prepare(entries).values()]
        for doing, some in [("first trials", [first]), ("other trials", others)]:
            # A fault in one role says nothing of the others.
            tried = [v for v in verdicts if not (v.failure if game.roles else v.hopeless)]
            pairs = [(v, trial) for v in tried for trial in some]
            for verdict, trial, seat in _play(runner, doing, pairs):
                verdict.add(trial, seat)

        long = [trial for trial in trials if trial.retry]
        sweeps = [_Sweeps(v, long, league.terms.limits.match) for v in verdicts if not v.hopeless]
        for lap in itertools.count(1):
            going = {x.verdict.id: x for x in sweeps if x.waiting and not x.verdict.failure}
            if not going:
                break
            pairs = [(each.verdict, each.waiting[0]) for each in going.values()]
            for verdict, seat in _sweep(runner, f"rare cases, part {lap}", pairs):
                going[verdict.id].take(seat)
        if league.file and (wanted := _worth_preloading(league, verdicts, runner.snapshots)):
            context.notes.add(Note.of("worth_preloading", packages=wanted))
    return verdicts


def _play(runner: Runner, doing: str, pairs: _Pairs) -> Iterator[tuple[Verdict, Trial, SeatResult]]:
    results = runner.finish_in_order(_spec(runner.league, *pair) for pair in pairs)
    for done, ((verdict, trial), result) in enumerate(zip(pairs, results, strict=True), 1):
        runner.context.progress(doing, done, len(pairs))
        if isinstance(result, Failure) and result.by_game:
            verdict.failure = verdict.failure or result.reason
            continue
        seats = scored(result).seats
        for seat in (each for each in seats if each.fault and each.player != verdict.id):
            runner.context.notes.add(Note.of("trial_cut_short", id=seat.player))
        # Where it meets itself, a fault in either seat is its own.
        faulty = [each for each in seats if each.fault and each.player == verdict.id]
        yield verdict, trial, faulty[0] if faulty else seats[trial.seat - 1]


def _sweep(runner: Runner, doing: str, pairs: _Pairs) -> Iterator[tuple[Verdict, SeatResult]]:
    """As `_play`, but without playing what a player has passed before."""
    untried, kept_as = [], {}
    for verdict, trial in pairs:
        # A trial without cases is coached. A cluster's machines may have other packages.
        if verdict.ok and trial.retry and trial.cases and not runner.context.cluster:
            # Each edit of a player takes the place of the last, so that the cache does not grow.
            spec = _spec(runner.league, verdict, trial)
            key = ["sweep", spec.terms.digest, spec.deal, [seat.id for seat in spec.seats]]
            kept_as[verdict.id] = key, [spec.id, installation()]
        if verdict.id in kept_as and (usage := users_cache().get(*kept_as[verdict.id])):
            yield verdict, SeatResult(verdict.id, None, 0, usage=Usage(*json.loads(usage)))
        else:
            untried.append((verdict, trial))
    for verdict, _, seat in _play(runner, doing, untried):
        if verdict.id in kept_as and not _faults(seat):
            key, stamp = kept_as[verdict.id]
            users_cache().put(key, json.dumps(astuple(seat.usage)).encode(), stamp)
        yield verdict, seat


def _worth_preloading(league: League, verdicts: Sequence[Verdict], snapshots: Path) -> list[str]:
    names: set[str] = set()
    for each in verdicts:
        program = each.prepared.entrant.program
        if program.python and each.usage.start > max(each.usage.total, _SLOW_START):
            names.update(modules_of(snapshots / program.digest).imported)
    names -= {"cutcard", *league.terms.preload}
    if league.practice or not names:
        return []
    wanted = sorted(names.intersection(importlib.metadata.packages_distributions()))
    return [*league.terms.preload, *wanted] if wanted else []


def _spec(league: League, verdict: Verdict, trial: Trial) -> MatchSpec:
    other = sparring_partner(trial.sparring)
    if not kind_of(league.game).knows_legal_answers:
        other = verdict.rival or verdict.prepared.entrant
    seats = [other] * trial.setup.seats
    # Only ranked seats are coached, which would be wasted on stacked decks.
    seats[trial.seat - 1] = replace(verdict.prepared.entrant, ranked=not trial.cases)
    # The trial's name is its seed: the cards are the same for all, and none of the league's.
    return MatchSpec(replace(league.terms, setup=trial.setup), trial.name, (*seats,))
