"""How one of a teacher's tests can end."""

from enum import StrEnum, auto


class Verdict(StrEnum):
    PASSED = auto()
    FAILED = auto()  # an assertion
    FAULT = auto()  # the student's code raised, hung or crashed
    STUMBLED = auto()  # the test raised an error that a senseless answer could have caused
    BROKEN = auto()  # the test raised one that is surely its own
    SKIPPED = auto()  # before it had called the student
