"""A league, with the rubric by which it is marked."""

from dataclasses import dataclass

from cutcard.league.league import League

from .rubric.rubric import Rubric


@dataclass(frozen=True, repr=False, kw_only=True)
class Assignment(League):
    rubric: Rubric | None  # None if the file has no `grading`
