"""A league, with the rubric by which it is marked."""

from dataclasses import dataclass

from cutcard.league.league import League
from cutcard.league.settings.section import Section
from cutcard.programs.entry import Entry

from .rubric.rubric import Rubric


@dataclass(frozen=True, repr=False, kw_only=True)
class Assignment(League):
    rubric: Rubric | None  # None if the file has no `grading`


def check_named_opponents(top: Section, rubric: Rubric | None, others: list[Entry]) -> None:
    known = {(each.id, each.path) for each in others}
    for criterion in rubric.criteria if rubric else ():
        for entry in criterion.opponents:
            if (entry.id, entry.path) not in known:
                who = entry.id.removeprefix("opponent:")
                advice = "write it just as they do, with any `id:`"
                message = f"{criterion.name}: {who} is not one of the `opponents`; {advice}"
                top.complain("grading", message)
