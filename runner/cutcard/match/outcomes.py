"""How one of a teacher's tests can end."""

from dataclasses import dataclass
from enum import StrEnum, auto


class Verdict(StrEnum):
    PASSED = auto()
    FAILED = auto()  # an assertion
    FAULT = auto()  # the student's code raised, hung or crashed
    STUMBLED = auto()  # the test raised an error that a senseless answer could have caused
    BROKEN = auto()  # the test raised one that is surely its own
    SKIPPED = auto()  # before it had called the student
    EXCUSED = auto()  # the teacher expected it to fail


@dataclass(frozen=True)
class Outcome:
    """Of one test."""

    name: str  # with its parameters, which may give the answer away
    points: float
    verdict: Verdict
    why: str = ""  # the failed assertion, the error, or the student's fault in full
    doubt: str = ""  # why the test may be wrong, if nobody passes it
    has_skip_mark: bool = False  # if so, a skip does not depend on the student
    lacks_module: bool = False  # the student's code imported one that may just not be installed

    @property
    def function(self) -> str:
        return self.name.partition("[")[0]

    @property
    def counts(self) -> bool:
        return self.verdict not in (Verdict.SKIPPED, Verdict.EXCUSED)
