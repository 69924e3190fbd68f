"""What a language plugin provides."""

from __future__ import annotations

from abc import ABC, abstractmethod

from cutcard.core import Game
from cutcard.match.spec import Program

from .builder import Builder
from .entry import Entry
from .intake.files import Files, Submission


class Runtime(ABC):
    name: str
    suffixes: tuple[str, ...]  # of the files that it reads

    @abstractmethod
    def players_in(self, files: Files, game: Game) -> dict[str, str]:
        """The classes that look like players, each with its file. No student's code may run."""

    @abstractmethod
    def prepare(self, entry: Entry, submission: Submission, builder: Builder) -> Program:
        """Raise Unreadable for the student's errors, and ConfigError for the teacher's."""
