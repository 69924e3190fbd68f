"""Run the rubric's test files, and tell the teacher's errors in them from students' failures."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from itertools import dropwhile, starmap, takewhile
from pathlib import Path

from cutcard.core.seeds import derive
from cutcard.core.text import ConfigError, Note
from cutcard.course.grouping import gathered
from cutcard.league.league import League
from cutcard.league.run import identify
from cutcard.league.runner import Runner, scored
from cutcard.league.scoring.summary import Summary
from cutcard.match.hosted.game import listed
from cutcard.match.outcomes import Outcome, Verdict
from cutcard.match.spec import Entrant, MatchSpec, TestFile, digest
from cutcard.match.teachers_tests import outcomes_in, record_of
from cutcard.programs.game_files import handout_of, parts_of, read_folder
from cutcard.programs.importing import module_name
from cutcard.programs.intake.files import Files
from cutcard.programs.snapshots import Snapshots
from cutcard.sandbox import guards
from cutcard.store.records import EntrantRecord
from cutcard.store.series import seed_of_series
from cutcard.store.store import Store

from .rubric.criterion import Criterion
from .rubric.rubric import Rubric
from .rubric.tests import PytestFile

_Outcomes = dict[str, list[Outcome]]  # by entrant
# A test's function and a place among its cases. Drawn parameters differ from one deal to the next.
_Case = tuple[str, int]


def files_of(tests: PytestFile, league: League) -> Files:
    """The files that a test file may use.

    That is its whole folder. If the league file is there too, it is only the modules it needs.
    """
    folder = tests.path.parent.resolve()
    if league.file and not league.file.resolve().is_relative_to(folder):
        return read_folder(folder, "the folder of tests")
    modules = [tests.path, *filter(Path.is_file, [folder / "conftest.py"])]
    return {part.name: part.read_bytes() for each in modules for part in parts_of(each)}


class TeachersTests:
    """Making one lists the tests, so that a broken file is found before any match.

    One entrant's sitting of one file is a match, which is stored but is no part of the plan.
    """

    def __init__(self, runner: Runner, rubric: Rubric, store: Store | None = None) -> None:
        self._runner, self._rubric, self._store = runner, rubric, store
        self.notes: list[Note] = []
        self.errors: list[str] = []
        self.held: set[str] = set()  # the entrants for whom a test failed by its own error
        criteria = [each for each in rubric.criteria if isinstance(each.settings, PytestFile)]
        self._files = {each.name: self._checked(each) for each in criteria}

    def _checked(self, criterion: Criterion) -> TestFile:
        league, tests = self._runner.league, criterion.settings
        files = {f"tests/{name}": data for name, data in files_of(tests, league).items()}
        files |= {f"handout/{name}": data for name, data in handout_of(league.game).files.items()}
        returns = listed(getattr(league.game, "returns", ()))
        names = tuple(f"{module_name(each)}:{each.__qualname__}" for each in returns)
        file = TestFile(Snapshots(self._runner.snapshots).add(files), tests.path.name, names)
        [listing] = self._sat([self._spec(file, "")])
        for each in filter(_is_broken, listing):
            place = f"{league.file}:{criterion.node['from'].line}: grading.criteria.from"
            raise ConfigError(f"{place}: {each.why}")
        if idle := [each.name for each in listing if each.why]:
            self.notes.append(Note.of("test_without_student", tests=idle))
        return file

    def marked(
        self, summary: Summary, ids: Collection[str], seed: str, again: Collection[str] = ()
    ) -> Rubric:
        """The rubric, with each entrant's outcomes in its criteria. `again` is as it was typed."""
        everyone = (summary.tallies[id_].entrant for id_ in sorted(ids))
        entrants = [each for each in everyone if each.program.failure is None]
        afresh = {id_ for text in again for id_ in identify(text, self._runner.league)}

        def with_outcomes(criterion: Criterion) -> Criterion:
            outcomes = self._run(self._files[criterion.name], entrants, seed, afresh)
            return replace(criterion, settings=replace(criterion.settings, outcomes=outcomes))

        criteria = (with_outcomes(x) if x.name in self._files else x for x in self._rubric.criteria)
        return replace(self._rubric, criteria=tuple(criteria))

    def _run(
        self, file: TestFile, entrants: Sequence[EntrantRecord], seed: str, again: Collection[str]
    ) -> _Outcomes:
        specs = [
            self._spec(file, derive(seed_of_series(seed, x.series), "tests"), x) for x in entrants
        ]
        sat = zip(entrants, self._sat(specs, again), strict=True)
        outcomes = _skipped_for_all_or_none({entrant.id: own for entrant, own in sat})
        errors = dict(_own_errors(outcomes, file.file))
        self.held |= errors.keys()
        self.errors += list(dict.fromkeys(errors.values()))[:3]
        if not errors and (unpassed := _unpassed(outcomes)):
            self.notes.append(Note.of("nobody_passed", tests=[*unpassed.values()]))
        return outcomes

    def _spec(self, file: TestFile, deal: str, *entrants: EntrantRecord) -> MatchSpec:
        league, id_ = self._runner.league, ""
        if self._store:
            terms = self._store.names.of_terms(league.terms, asdict(league.game.Rules()))
            versions = [[each.id, each.version] for each in entrants]
            id_ = f"tests-{digest(terms, deal, versions, asdict(file))}"
        # A fault fails its test, whatever the league forgives in a match.
        strict = replace(league.terms, on_timeout="expel", on_exception="expel")
        seats = tuple(Entrant(each.id, each.program) for each in entrants)
        return MatchSpec(strict, deal, seats, tests=file, stored_as=id_)

    def _sat(self, specs: list[MatchSpec], again: Collection[str] = ()) -> list[list[Outcome]]:
        """A test's own error may have been mended outside its file, so it is tried again."""
        runner = self._runner
        found = {spec.id: self._stored(spec, again) for spec in specs}
        waiting = [x for x in specs if not found[x.id] or any(map(_is_broken, found[x.id]))]
        for done, result in enumerate(map(scored, runner.finish_in_order(waiting)), 1):
            found[result.id] = own = _continued(found[result.id], outcomes_in(result.moves))
            if self._store:
                self._store.add(runner.league.terms, [replace(result, moves=record_of(own))])
            runner.context.progress("tests", done, len(waiting))
        return list(found.values())

    def _stored(self, spec: MatchSpec, again: Collection[str]) -> list[Outcome]:
        if not (self._store and self._store.holds(spec.id)):
            return []
        _, result = self._store.match(spec.id)
        is_unguarded = self._runner.league.sandbox == "required" and guards.missing(result.guards)
        is_void = is_unguarded or any(seat.id in again for seat in spec.seats)
        return [] if is_void else outcomes_in(result.moves)


def _is_broken(outcome: Outcome) -> bool:
    return outcome.verdict == Verdict.BROKEN


def _continued(earlier: list[Outcome], now: list[Outcome]) -> list[Outcome]:
    """The tests before a failure stand, or it would be a second chance at those."""
    standing = list(takewhile(lambda each: not _is_broken(each), earlier))
    return standing + (now[len(standing) :] or list(filter(_is_broken, now)))


def _cases(own: Iterable[Outcome]) -> Iterator[tuple[_Case, Outcome]]:
    for function, group in gathered((each.function, each) for each in own).items():
        yield from (((function, place), each) for place, each in enumerate(group))


def _skipped_for_all_or_none(outcomes: _Outcomes) -> _Outcomes:
    """Count a skip as a failure, unless the test was skipped for everyone.

    A test may skip because an earlier one failed, and leaving it out would raise the mark. A
    student who is marked alone has no classmate to show that, so there it is assumed.
    """
    run = {case for own in outcomes.values() for case, each in _cases(own) if each.counts}
    if len(outcomes) == 1:
        [own] = outcomes.values()
        later = {*dropwhile(lambda each: each.verdict == Verdict.PASSED or not each.counts, own)}
        run |= {case for case, each in _cases(own) if each in later and not each.has_skip_mark}

    def counted(case: _Case, each: Outcome) -> Outcome:
        is_dodged = each.verdict == Verdict.SKIPPED and case in run
        return replace(each, verdict=Verdict.FAILED) if is_dodged else each

    return {id_: list(starmap(counted, _cases(own))) for id_, own in outcomes.items()}


def _own_errors(outcomes: _Outcomes, file: str) -> Iterator[tuple[str, str]]:
    """The entrants for whom the tests themselves went wrong, each with the reason.

    A test is known to be sound only if somebody passed it.
    """
    unpassed = _unpassed(outcomes)
    failed = f"the test file {file} failed, through no player's fault:\n"
    for id_, own in outcomes.items():
        if not any(each.points for each in own if each.counts):
            yield id_, f"{failed}every test that gives points was skipped, or is expected to fail"
        for case, each in _cases(own):
            if _is_broken(each):
                yield id_, f"{failed}In {each.name}:\n{each.why}" if each.name else each.why
            elif each.doubt and case in unpassed:
                yield id_, f"{failed}Nobody passed {each.name}:\n{each.why}\n{each.doubt}"


def _unpassed(outcomes: _Outcomes) -> dict[_Case, str]:
    """With a name for each. That one student failed says nothing against a test."""
    run = [(case, x) for own in outcomes.values() for case, x in _cases(own) if x.counts]
    passed = {case for case, each in run if each.verdict == Verdict.PASSED}
    return {case: each.name for case, each in run if case not in passed and len(outcomes) > 1}
