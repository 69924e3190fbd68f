"""The one way to admit entries and play matches, whichever command wants them."""

import contextlib
import importlib.util
import itertools
import os
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cutcard.core.text import ConfigError, Context, CutcardError, Note, RunnerError, worded
from cutcard.match.commands import MissingProgram, find_program
from cutcard.match.play import play_match
from cutcard.match.result import MatchResult
from cutcard.match.spec import MatchSpec
from cutcard.programs.builder import Builder
from cutcard.programs.entry import Entry
from cutcard.programs.game_files import handout_of, staff_files
from cutcard.programs.prepare import ImportRules, Prepared, Preparer
from cutcard.programs.snapshots import Snapshots
from cutcard.sandbox import guards, readable
from cutcard.sandbox.sandbox import Sandbox
from cutcard.store.folder import FILE_NAME, MARKS, SNAPSHOTS, claim
from cutcard.store.store import Fixture, Store

from .league import League
from .scoring.summary import summarise
from .workers.pool import Finished, Pool
from .workers.worker import Failure, take_a_core


def check_sandbox(league: League, sandbox: Sandbox, results: Path | None) -> list[Note]:
    """Refuse to run if that is called for. Gives any warning."""
    limits = league.terms.limits
    if low := sandbox.ulimits_below(limits.caps, limits.start + limits.match):
        raise ConfigError(f"{low}. Raise the machine's, or lower the league's `limits`")
    sandbox.check_room(limits.disk)
    if results and (handout := handout_of(league.game)).holds(results):
        raise ConfigError(worded("results_in_handout", handout=handout.path))
    if "read" in sandbox.guards:
        _check_privacy(league, results)
    weakness = guards.weakness(sandbox.guards, sandbox.confined)
    if weakness and league.sandbox == "required":
        raise ConfigError(
            worded("sandbox_required", weakness=weakness.text, cure=guards.HOW_TO_GET_ONE)
        )
    # A student who practises runs only their own code.
    return [weakness] if weakness and not (league.practice or league.debugging) else []


def _check_privacy(league: League, results: Path | None) -> None:
    """Landlock cannot deny part of a folder that it allows, so nothing private may lie in one."""
    entries = (*league.contestants, *league.others)
    roots = readable.roots()
    commands = [*league.for_others, *(words for e in entries for words in (e.command, e.build))]
    for name in {"java", *(words[0] for words in commands if words)}:
        with contextlib.suppress(MissingProgram):
            roots += find_program(name)[1]
    plugins = [Path(plugin.path) for plugin in league.terms.plugins]
    staff = staff_files(league.game).values()
    private = [league.file, results, *plugins, *staff, *league.hidden_tests, *league.earlier]
    for path in dict.fromkeys([*private, *(each.path for each in entries)]):
        real = os.path.realpath(path) if path else ""
        root = readable.root_of(real, roots)
        if root and not readable.root_of(real, [readable.PACKAGE]):  # that is hidden anyway
            raise ConfigError(worded("readable_by_players", path=path, root=root))


def keep_handouts(league: League, snapshots: Path) -> None:
    """Workers load the game from these copies."""
    for bundle in league.registry.bundles:
        Snapshots(snapshots).add(bundle)


def _under_import_rules(prepared: Prepared, league: League, snapshots: Snapshots) -> Prepared:
    """The teacher's own players are exempt."""
    entry, entrant, keys = prepared.entry, prepared.entrant, league.keys.imports
    # `play` and `compare` rank whomever they are given, even one of the league's opponents.
    is_opponent = entry.path and any(entry.path == each.path for each in league.others)
    is_teachers = entry.builtin or is_opponent or not entrant.ranked
    if is_teachers or prepared.source is None or entrant.program.failure is not None:
        return prepared
    rules = ImportRules(None if keys.allow is None else tuple(keys.allow), tuple(keys.deny))
    program = rules.bind(entrant.program, prepared.source, league.game, snapshots)
    return replace(prepared, entrant=replace(entrant, program=program))


def is_marked(folder: Path) -> bool:
    return (folder / MARKS).exists() and (folder / FILE_NAME).exists()


def refuse_changed_defaults(league: League, folder: Path) -> None:
    """Keep a new default from moving marks that were given under the old one."""
    if league.practice or not is_marked(folder):
        return
    with Store(folder) as store:
        lines = [worded("old_or_new", old=old, new=new) for old, new in _choices(league, store)]
    if lines:
        cause = worded("default_changed", file=league.file, folder=folder)
        raise ConfigError("\n  ".join([cause, *lines]))


def _choices(league: League, store: Store) -> Iterator[tuple[str, str]]:
    """For each key that is left out, and has another value in the store, its two lines."""
    keys, then, scoring = league.keys, store.league(), league.scoring.name
    was_round_robin = not keys.schedule and then.schedule == "round_robin" != league.schedule.name
    if was_round_robin:
        yield "`schedule: round_robin`", f"`schedule: {league.schedule.name}`"
    if not keys.scoring and then.scoring == league.game.default_scoring != scoring:
        yield f"`scoring: {then.scoring}`", f"`scoring: {scoring}`"

    rules = league.terms.setup.rules
    is_refilled = rules.get("refill") and not keys.node["rules"]["refill"].is_given
    if is_refilled and then.scoring == scoring and not then.terms.setup.rules.get("refill"):
        yield "`refill: false`, under `rules`,", "`refill: true`"

    would_leave_out = was_round_robin or keys.non_starters == "leave_out"
    if would_leave_out and then.terms.setup.seats > 1 and not keys.node["non_starters"].is_given:
        played = (x for x in summarise(store).tallies.values() if not x.left_out)
        if any(each.entrant.ranked and each.never_started for each in played):
            yield "`non_starters: play`", "`non_starters: leave_out`"


@dataclass(frozen=True)
class Runner:
    league: League
    context: Context
    sandbox: Sandbox  # for a match that is played in this process, to be watched or joined
    snapshots: Path
    # None where there are too few matches to repay starting a worker.
    executor: Callable[[Iterator[MatchSpec]], Iterator[list[Finished]]] | None

    def prepare(self, entries: Sequence[Entry]) -> dict[str, Prepared]:
        league, snapshots = self.league, Snapshots(self.snapshots)
        builder = Builder(league.game, league.terms, snapshots, league.debugging)
        runtimes = list(league.registry.runtimes(league.game).values())
        preparer = Preparer(builder, runtimes, league.for_others, league.zip_password)
        prepared = preparer.prepare_all(list({x.id: x for x in entries}.values()), self.context)
        if not league.debugging:
            prepared = [_under_import_rules(each, league, snapshots) for each in prepared]
        return {each.entry.id: each for each in prepared}

    def play_all(self, specs: Iterator[MatchSpec]) -> Iterator[list[Finished]]:
        """Results and failures in any order, in batches of all that are ready."""
        for batch in self.executor(specs) if self.executor else map(self._play_here, specs):
            yield [self._vetted(each) for each in batch]

    def finish_in_order(self, specs: Iterable[MatchSpec]) -> Iterator[Finished]:
        """A failure too comes only in its turn, so the number of jobs has no effect."""
        wanted, sent = itertools.tee(specs)
        batches = self.play_all(sent)
        ready: dict[str, list[Finished]] = defaultdict(list)
        for spec in wanted:
            while not ready[spec.id]:
                for each in next(batches):
                    ready[each.id].append(each)
            yield ready[spec.id].pop()

    def _play_here(self, spec: MatchSpec) -> list[Finished]:
        try:
            with take_a_core(), contextlib.redirect_stdout(sys.stderr):  # a plugin may print
                game = self.league.game.with_rules(spec.terms.setup.rules)
                return [play_match(spec, game, self.sandbox, self.snapshots)]
        except (CutcardError, OSError) as error:
            return [Failure.of(spec, error)]

    def _vetted(self, result: Finished) -> Finished:
        if self.league.sandbox == "required" and isinstance(result, MatchResult):
            weakness = guards.weakness(result.guards, confined=True)
            return Failure(result.id, weakness.text) if weakness else result
        return result


def scored(result: Finished) -> MatchResult:
    if isinstance(result, Failure):
        raise RunnerError(f"a match could not be scored, and no player is blamed: {result.reason}")
    return result


def describe_failures(failures: list[Failure], stage: Iterable[Fixture], league: League) -> str:
    failed = {failure.id: failure for failure in failures}
    ranked = {entry.id for entry in league.contestants}
    players: dict[str, dict[str, None]] = {}
    for fixture in stage:
        if failure := failed.get(fixture.match):
            seated = [id_ for id_ in failure.suspects or fixture.players if id_ in ranked]
            players.setdefault(failure.reason, {}).update(dict.fromkeys(seated))
    lines = [worded("not_scored", matches=len(failures))]
    lines += [worded("at_the_table", ids=[*ids], why=why) for why, ids in players.items()][:3]
    return "\n".join(lines)


@contextlib.contextmanager
def open_runner(league: League, context: Context, folder: Path | None = None) -> Iterator[Runner]:
    """Snapshots go into the results folder, which is locked, or else into a temporary one."""
    if folder:
        refuse_changed_defaults(league, folder)
    with contextlib.ExitStack() as stack:
        sandbox = stack.enter_context(Sandbox(league.terms.confined))
        context.notes.add(*league.notes, *check_sandbox(league, sandbox, folder))
        if folder:
            stack.enter_context(claim(folder))
            snapshots = folder.absolute() / SNAPSHOTS
        else:
            snapshots = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="cutcard-")))
        keep_handouts(league, snapshots)
        # After the lock, so that the workers have gone before it is released.
        pool = Pool(context.jobs, snapshots, context.notes, sandbox)
        executor = stack.enter_context(contextlib.closing(pool)).play
        if context.cluster is not None:
            if importlib.util.find_spec("distributed") is None:
                raise ConfigError("a cluster needs Dask: install cutcard with its `cluster` extra")
            if not league.terms.confined:
                raise ConfigError("`sandbox: off` would let players reach the cluster's scheduler")
            from .workers.remote import Cluster

            needed = list(guards.GUARDS) if league.sandbox == "required" else ["network"]
            cluster = Cluster(context.cluster, pool, needed)
            executor = stack.enter_context(contextlib.closing(cluster)).play
        yield Runner(league, context, sandbox, snapshots, executor)
