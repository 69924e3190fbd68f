"""A league, as its file describes it."""

from dataclasses import dataclass, field
from pathlib import Path

from cutcard.core import Game
from cutcard.core.text import Note
from cutcard.course.class_list import ClassList, Member
from cutcard.match.spec import Terms
from cutcard.plugins import Registry
from cutcard.programs.entry import Entry, Recipe
from cutcard.store.folder import results_beside

from .schedules.schedule import Schedule
from .scoring.scoring import Scoring
from .settings.league_file import LeagueKeys, PracticeKeys, Rotation, SandboxMode


@dataclass(frozen=True, repr=False)
class League:
    name: str
    file: Path | None
    registry: Registry
    game: Game
    terms: Terms
    keys: LeagueKeys  # as the file has them, and `non_starters` as it applies
    schedule: Schedule
    scoring: Scoring

    contestants: tuple[Entry, ...]  # and, unranked, the players that the rubric names
    others: tuple[Entry, ...]  # opponents or a filler, who take the seats that are left
    practice_opponents: tuple[Entry, ...]  # that the students' kit gives away
    hidden_tests: tuple[Path, ...]

    # These start as in `keys`, but a command may change them.
    zip_password: str | None
    rotation: Rotation
    deals: int
    seed: str | None  # None to draw one, and keep it with the results
    sandbox: SandboxMode

    class_list: ClassList[Member] = field(default_factory=ClassList)
    notes: tuple[Note, ...] = ()
    debugging: bool = False

    @property
    def for_others(self) -> Recipe:
        """What runs submissions that have no Python or Java player."""
        return Recipe(self.keys.command, self.keys.build)

    @property
    def practice(self) -> PracticeKeys | None:
        """Only the league of a kit has these."""
        return self.keys.practice

    @property
    def results_folder(self) -> Path:
        """Where results go unless the caller says otherwise."""
        assert self.file
        return results_beside(self.file)

    def __repr__(self) -> str:
        return f"<League {self.name!r}: {self.game.name}, {len(self.contestants)} contestants>"
