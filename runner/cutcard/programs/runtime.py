"""What a language plugin provides."""

from abc import ABC, abstractmethod

from cutcard.core import Game
from cutcard.match.spec import Program
from cutcard.sdk._loader import Candidate

from .builder import Builder
from .entry import Entry
from .intake.files import Files, Guess, Submission


class Runtime(ABC):
    name: str
    suffixes: tuple[str, ...]  # of the files that it reads

    @abstractmethod
    def players_in(self, files: Files, game: Game) -> dict[str, str]:
        """The classes that look like players, each with its file. No student's code may run."""

    @abstractmethod
    def prepare(self, entry: Entry, submission: Submission, builder: Builder) -> Program:
        """Raise Unreadable for the student's errors, and ConfigError for the teacher's."""


def note_choice(
    chosen: Candidate, found: list[Candidate], entry: Entry, submission: Submission
) -> None:
    """Say why one class plays, where there are several."""
    named = [x for x in found if entry.is_named_in(x.name)]
    extended = [x.name for x in found if x.name in chosen.ancestors and x != chosen]
    facts: dict[str, object] = {"name": chosen.name, "file": chosen.file}
    code, wording = "chose_class", "chose {name} in {file}, which is named after the student"
    if named and chosen not in named:
        code, facts["players"] = Guess.PASSED_OVER, [each.name for each in (chosen, *named)]
    if extended and chosen not in named:
        wording, facts["parent"] = "chose {name} in {file}, which extends {parent}", extended[0]
    submission.repaired(code, wording, **facts)
