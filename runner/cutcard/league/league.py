"""A league as its file describes it, and the class that its download and `contestants` give."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from cutcard.core import Game
from cutcard.core.text import ConfigError, Note
from cutcard.course.class_list import ClassList, Member, Work
from cutcard.course.enrolment import FROM_ROSTER, ClassFiles, read_class
from cutcard.course.platforms.downloads import split_download
from cutcard.match.spec import Terms
from cutcard.plugins import Registry
from cutcard.programs.entry import Entry, Recipe
from cutcard.programs.intake.files import Unreadable
from cutcard.programs.reading import SubmissionReader
from cutcard.store.folder import results_beside

from .schedules.schedule import Schedule
from .scoring.scoring import Scoring
from .settings.entries import PlayerFinder, check_setup, read_seats, with_listed
from .settings.keys import path_from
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
    earlier: tuple[Path, ...]  # earlier years' work, to look for copies in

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

    @cached_property
    def reader(self) -> SubmissionReader:
        runtimes = self.registry.runtimes(self.game).values()
        return SubmissionReader(self.game, runtimes, self.for_others, self.zip_password)

    @property
    def practice(self) -> PracticeKeys | None:
        """Only the league of a kit has these."""
        return self.keys.practice

    @property
    def adds_deals(self) -> bool:
        """Whether `deals` are only the first, after which a student in doubt plays further ones."""
        is_graded = self.keys.grading is not None and not self.practice
        return is_graded and self.schedule.name == "gauntlet" and self.keys.deals is None

    @property
    def results_folder(self) -> Path:
        """Where results go unless the caller says otherwise."""
        assert self.file
        return results_beside(self.file)

    def __repr__(self) -> str:
        return f"<League {self.name!r}: {self.game.name}, {len(self.contestants)} contestants>"


L = TypeVar("L", bound=League)


def with_class(league: L, gradebook: Path | None) -> L:
    assert league.file
    keys, folder, game = league.keys, league.file.parent, league.game
    roster, teams = (path_from(x, folder) if x else None for x in (keys.roster, keys.teams))
    team_source = keys.teams if keys.teams == FROM_ROSTER else teams
    files, problems = ClassFiles(league.file, roster, team_source, gradebook), keys.node.problems
    download: list[Work] = []
    if keys.submissions:
        path, own = path_from(keys.submissions, folder), [league.file, league.results_folder.parent]
        try:
            download, notes = split_download(path, keys.zip_password, own, files.sheets)
        except (ConfigError, Unreadable, OSError) as error:
            keys.node["submissions"].complain(str(error))
            raise problems.error() from None
        problems.notes.add(*notes)
    work = with_listed(download, keys, PlayerFinder(folder, game))

    references = [each for each in league.contestants if not each.ranked]
    seats = read_seats(keys, game, league.schedule, len(league.others), len(work) + len(references))
    setup = replace(league.terms.setup, seats=seats)
    if setup != league.terms.setup:
        check_setup(keys, game, setup)
    if problems.found:
        raise problems.error()

    found = read_class(work, files, league.reader)
    return replace(
        league,
        terms=replace(league.terms, setup=setup),
        class_list=found,
        contestants=(*found.entries, *references),
        notes=(*problems.notes, *found.notes),
    )
