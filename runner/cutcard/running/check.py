"""Try submissions as the league would run them, in matches that force the rare cases."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from cutcard.core import Trial
from cutcard.core.errors import Fault, FaultKind, RunnerError, cause_of
from cutcard.core.mistakes import Mistakes
from cutcard.intake.entry import Entry
from cutcard.league.league import League
from cutcard.match.result import MatchResult, Usage
from cutcard.match.spec import NOBODY, MatchSpec
from cutcard.runtimes.prepare import Prepared, Progress
from cutcard.workers.pool import Pool
from cutcard.workers.worker import Failure

from .exhibition import exhibition
from .run import Warn


@dataclass(frozen=True)
class Finding:
    trial: str
    fault: Fault
    substituted: bool  # the league would play the safe move, and not expel

    @property
    def cause(self) -> str:
        return cause_of(self.fault.kind, self.fault.detail)


@dataclass
class Verdict:
    prepared: Prepared
    name: str | None = None
    trials: int = 0
    findings: list[Finding] = field(default_factory=list)  # one for each cause
    usage: Usage = field(default_factory=Usage)  # the most of each, over the trials
    log: str = ""
    mistakes: Mistakes = field(default_factory=Mistakes)

    @property
    def id(self) -> str:
        return self.prepared.entry.id

    def add(self, trial: Trial, result: MatchResult) -> None:
        seat = result.seats[trial.seat - 1]
        self.trials += 1
        self.name = self.name or seat.name
        self.log = self.log or seat.log
        if not trial.cases:  # stacked decks would make rare mistakes look common
            self.mistakes.extend(seat.mistakes)
        self.usage = Usage.peak([self.usage, seat.usage])
        substituted = seat.substitutions.first if seat.substitutions else None
        for fault in filter(None, [substituted, seat.fault]):
            case = trial.cases[fault.round - 1 : fault.round]
            finding = Finding(": ".join([trial.name, *case]), fault, fault is not seat.fault)
            if all(finding.cause != other.cause for other in self.findings):
                self.findings.append(finding)

    @property
    def hopeless(self) -> bool:
        """Whether more trials would only take long to say the same."""
        faults = [finding.fault for finding in self.findings]
        return any(fault.round == 0 or fault.kind == FaultKind.TIMEOUT for fault in faults)


def check(
    league: League, entries: Sequence[Entry], jobs: int, progress: Progress, warn: Warn
) -> list[Verdict]:
    game, setup = league.game, league.terms.setup
    defaults = game.Rules()
    public = setup.rules | {name: getattr(defaults, name) for name in game.secret_rules}
    first, *others = game.trials(replace(setup, rules=public))

    with exhibition(league) as venue, contextlib.closing(Pool(jobs, venue.snapshots, warn)) as pool:
        for warning in filter(None, [*league.warnings, venue.warning]):
            warn(warning)
        prepared = venue.prepare(entries, jobs, progress)
        verdicts = [Verdict(each) for each in prepared.values()]
        for doing, trials in [("first trials", [first]), ("other trials", others)]:
            pairs = [(v, trial) for v in verdicts if not v.hopeless for trial in trials]
            specs = [_spec(league, trial, verdict) for verdict, trial in pairs]
            results: dict[str, MatchResult] = {}
            for result in itertools.chain.from_iterable(pool.play(iter(specs))):
                if isinstance(result, Failure):
                    raise RunnerError(result.reason)
                results[result.id] = result
                progress(doing, len(results), len(specs))
            for (verdict, trial), spec in zip(pairs, specs, strict=True):
                verdict.add(trial, results[spec.id])
    return verdicts


def _spec(league: League, trial: Trial, verdict: Verdict) -> MatchSpec:
    seats = [NOBODY] * trial.setup.seats
    seats[trial.seat - 1] = verdict.prepared.entrant
    # The trial's name is its seed: the cards are the same for all, and none of the league's.
    return MatchSpec(
        replace(league.terms, setup=trial.setup), trial.name, (*seats,), sparring=trial.sparring
    )
