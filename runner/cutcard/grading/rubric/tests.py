"""Points for the tests that a submission passes, in a pytest file of the teacher's."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import indent

from cutcard.core.text import Note, count, listing
from cutcard.course.grouping import gathered
from cutcard.league.settings.keys import Text, key
from cutcard.league.settings.league_file import CriterionKeys
from cutcard.match.outcomes import Outcome, Verdict

from .criterion import Evidence, Mark, Options, RubricTest

_MOST_SHOWN = 10  # failures, in full
_WRONG, _CODE_FAILED = "the answer was wrong", "the code failed"


@dataclass(frozen=True)
class PytestFile:
    path: Path
    public: bool
    outcomes: Mapping[str, Sequence[Outcome]] = field(default_factory=dict)  # by entrant


class Tests(RubricTest):
    name = "tests"
    uses_scores = False

    class Keys(CriterionKeys):
        file: Text = key(
            "A pytest file, whose fixture `student` is a submission", ..., alias="from"
        )
        public: bool = key("Whether students get the file, and see its failed assertions", False)

    def read(self, options: Options) -> PytestFile:
        tests = PytestFile(options.path("from"), options.keys.public)
        if options.has("from") and not tests.path.is_file():
            options.complain("from", f"there is no file {tests.path}")
        return tests

    def mark(self, settings: PytestFile, evidence: Evidence) -> Mark:
        if evidence.id not in settings.outcomes:
            return Mark(0, "it could not be started, so it passed no test")
        run = [x for x in settings.outcomes[evidence.id] if x.counts]
        failed = [each for each in run if each.verdict != Verdict.PASSED]
        worth = sum(each.points for each in run)
        won = sum(each.points for each in run if each.verdict == Verdict.PASSED)
        reason = f"it passed {len(run) - len(failed)} of {count(len(run), 'test')}"
        if any(each.points != 1 for each in run):
            reason += f", worth {won:g} of {worth:g}"
        flag = None
        if stumbles := [each.name for each in failed if each.verdict == Verdict.STUMBLED]:
            flag = Note.of("test_stumbled", tests=stumbles)
        if any(each.lacks_module for each in failed):
            flag = Note.of("module_missing").to_decide()
        in_full = "\n".join(_in_full(failed))
        told, kept = (in_full, "") if settings.public else ("\n".join(_in_brief(failed)), in_full)
        return Mark(won / worth, reason, flag=flag, comment=told, detail=kept)


def _in_full(failed: Sequence[Outcome]) -> Iterator[str]:
    for each in failed[:_MOST_SHOWN]:
        yield f"{each.name} failed:"
        yield indent(each.why, "  ")
    if more := [each.name for each in failed[_MOST_SHOWN:]]:
        yield f"These failed too: {listing(more)}"


def _in_brief(failed: Sequence[Outcome]) -> Iterator[str]:
    """Only our words, since the student's code saw the parameters and could spell them out."""
    for name, group in gathered((each.function, each) for each in failed).items():
        causes = {_CODE_FAILED if x.verdict == Verdict.FAULT else _WRONG for x in group}
        times = f" in {count(len(group), 'case')}" if "[" in group[0].name else ""
        yield f"{name} failed{times} ({', or '.join(sorted(causes))})"
