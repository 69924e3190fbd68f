"""Give a league its class: open the download, and lay the file's `contestants` over it."""

from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from cutcard.core.text import ConfigError
from cutcard.course.class_list import Work
from cutcard.course.enrolment import FROM_ROSTER, ClassFiles, read_class
from cutcard.course.platforms.downloads import split_download
from cutcard.programs.intake.files import Unreadable
from cutcard.programs.reading import SubmissionReader

from .league import League
from .settings.entries import PlayerFinder, check_setup, read_seats, with_listed
from .settings.keys import path_from

L = TypeVar("L", bound=League)


def with_class(league: L, gradebook: Path | None) -> L:
    assert league.file
    keys, folder, game = league.keys, league.file.parent, league.game
    roster, teams = (path_from(x, folder) if x else None for x in (keys.roster, keys.teams))
    team_source = keys.teams if keys.teams == FROM_ROSTER else teams
    files = ClassFiles(league.file, roster, team_source, gradebook)
    download = _open_download(league, league.file, files) if keys.submissions else []
    work = with_listed(download, keys, PlayerFinder(folder, game))

    references = [each for each in league.contestants if not each.ranked]
    seats = read_seats(keys, game, league.schedule, len(league.others), len(work) + len(references))
    setup, problems = replace(league.terms.setup, seats=seats), keys.node.problems
    if setup != league.terms.setup:
        check_setup(keys, game, setup)
    if problems.found:
        raise problems.error()

    runtimes = league.registry.runtimes(game).values()
    reader = SubmissionReader(game, runtimes, league.for_others, keys.zip_password)
    found = read_class(work, files, reader)
    return replace(
        league,
        terms=replace(league.terms, setup=setup),
        class_list=found,
        contestants=(*found.entries, *references),
        notes=(*problems.notes, *found.notes),
    )


def _open_download(league: League, file: Path, files: ClassFiles) -> list[Work]:
    keys, own_files = league.keys, [file, league.results_folder.parent]
    path = path_from(keys.submissions or "", file.parent)
    try:
        work, notes = split_download(path, keys.zip_password, own_files, files.sheets)
    except (ConfigError, Unreadable, OSError) as error:
        keys.node["submissions"].complain(str(error))
        raise keys.node.problems.error() from None
    keys.node.problems.notes.add(*notes)
    return work
