from cutcard.core import hookimpl
from cutcard.rubric import Mark, RubricTest
from cutcard.scoring import Scoring


class Named(RubricTest):
    name = "named"

    def read(self, options):
        return options.require("word", str)

    def mark(self, word, evidence):
        return Mark(word in evidence.tally.name, "by its name")


class Capped(Scoring):
    name = "capped"

    def values(self, match):
        return [min(seat.score, 500) for seat in match]


@hookimpl
def cutcard_rubric_tests():
    return [Named()]


@hookimpl
def cutcard_scorings():
    return [Capped()]
