"""Run the rubric's test files, and tell the teacher's errors in them from students' failures."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, dropwhile
from pathlib import Path

from cutcard.core.errors import ConfigError
from cutcard.core.notes import Note
from cutcard.core.seeds import derive
from cutcard.league.league import League
from cutcard.league.runner import Runner, scored
from cutcard.league.scoring.summary import Summary
from cutcard.league.workers.worker import Failure
from cutcard.match.hosted.game import listed
from cutcard.match.outcomes import Outcome, Verdict
from cutcard.match.spec import Entrant, MatchSpec, TestFile
from cutcard.match.teachers_tests import outcomes_in
from cutcard.programs.game_files import handout_of, parts_of
from cutcard.programs.handout import read_folder
from cutcard.programs.importing import module_name
from cutcard.programs.intake.files import Files
from cutcard.programs.snapshots import Snapshots
from cutcard.store.series import seed_of_series

from .rubric.criterion import Criterion
from .rubric.rubric import Rubric
from .rubric.tests import PytestFile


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
    """Making one lists the tests, so that a broken file is found before any match."""

    def __init__(self, runner: Runner, rubric: Rubric) -> None:
        self._runner, self._rubric = runner, rubric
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
        [result] = self._runner.finish_in_order([MatchSpec(league.terms, "", (), tests=file)])
        if isinstance(result, Failure) and result.by_game:
            place = f"{league.file}:{criterion.lines['from']}: grading.criteria.from"
            raise ConfigError(f"{place}: {result.reason}")
        if idle := [each.name for each in outcomes_in(scored(result).moves) if each.why]:
            wording = "{tests} never uses `student`, so everyone fares alike"
            self.notes.append(Note.of("test_without_student", wording, tests=idle))
        return file

    def marked(self, summary: Summary, ids: Collection[str], seed: str) -> Rubric:
        """The rubric, with each entrant's outcomes in its criteria."""
        programs = {id_: summary.tallies[id_].entrant.program for id_ in sorted(ids)}
        entrants = [Entrant(id_, each) for id_, each in programs.items() if each.failure is None]
        seeds = {id_: seed_of_series(seed, summary.tallies[id_].entrant.series) for id_ in ids}
        criteria = [
            replace(x, settings=replace(x.settings, outcomes=self._run(x, entrants, seeds)))
            if x.name in self._files
            else x
            for x in self._rubric.criteria
        ]
        return replace(self._rubric, criteria=tuple(criteria))

    def _run(
        self, criterion: Criterion, entrants: Sequence[Entrant], seeds: Mapping[str, str]
    ) -> dict[str, list[Outcome]]:
        runner, file = self._runner, self._files[criterion.name]
        # A fault fails its test, whatever the league forgives in a match.
        terms = replace(runner.league.terms, on_timeout="expel", on_exception="expel")
        specs = [MatchSpec(terms, derive(seeds[x.id], "tests"), (x,), tests=file) for x in entrants]
        outcomes, errors = {}, {}
        results = zip(entrants, runner.finish_in_order(specs), strict=True)
        for done, (entrant, result) in enumerate(results, 1):
            runner.context.progress("tests", done, len(specs))
            if isinstance(result, Failure) and result.by_game:
                errors[entrant.id] = result.reason
            else:
                outcomes[entrant.id] = outcomes_in(scored(result).moves)
        outcomes = _skipped_for_all_or_none(outcomes)
        for id_, why in _own_errors(outcomes, is_alone=len(entrants) == 1):
            errors[id_] = f"the test file {file.file} failed, through no player's fault:\n{why}"
        self.held |= errors.keys()
        self.errors += list(dict.fromkeys(errors.values()))[:3]
        if len(entrants) > 1 and not errors and (unpassed := _unpassed(outcomes)):
            wording = "nobody passed {tests}; see that the test is right"
            self.notes.append(Note.of("nobody_passed", wording, tests=unpassed))
        return outcomes


def _skipped_for_all_or_none(outcomes: dict[str, list[Outcome]]) -> dict[str, list[Outcome]]:
    """Count a skip as a failure, unless the test was skipped for everyone.

    A test may skip because an earlier one failed, and leaving it out would raise the mark. A
    student who is marked alone has no classmate to show that, so there it is assumed.
    """
    everyones = chain.from_iterable(outcomes.values())
    run = {each.name for each in everyones if each.verdict != Verdict.SKIPPED}
    if len(outcomes) == 1:
        [own] = outcomes.values()
        later = dropwhile(lambda each: each.verdict in (Verdict.PASSED, Verdict.SKIPPED), own)
        run |= {each.name for each in later if not each.has_skip_mark}

    def counted(each: Outcome) -> Outcome:
        is_dodged = each.verdict == Verdict.SKIPPED and each.name in run
        return replace(each, verdict=Verdict.FAILED) if is_dodged else each

    return {id_: list(map(counted, own)) for id_, own in outcomes.items()}


def _own_errors(
    outcomes: Mapping[str, Sequence[Outcome]], is_alone: bool
) -> Iterator[tuple[str, str]]:
    """The entrants for whom the tests themselves went wrong, each with the reason.

    A test is known to be sound only if somebody passed it.
    """
    unpassed = set(() if is_alone else _unpassed(outcomes))
    for id_, own in outcomes.items():
        if not any(each.points for each in own if each.verdict != Verdict.SKIPPED):
            yield id_, "every test that gives points was skipped"
        for each in own:
            if each.verdict == Verdict.BROKEN:
                yield id_, f"In {each.name}:\n{each.why}"
            elif each.doubt and each.name in unpassed:
                yield id_, f"Nobody passed {each.name}:\n{each.fault or each.why}\n{each.doubt}"


def _unpassed(outcomes: Mapping[str, Sequence[Outcome]]) -> list[str]:
    run = [each for own in outcomes.values() for each in own if each.verdict != Verdict.SKIPPED]
    passed = {each.name for each in run if each.verdict == Verdict.PASSED}
    return list(dict.fromkeys(each.name for each in run if each.name not in passed))
