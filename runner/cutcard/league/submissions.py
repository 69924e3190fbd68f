"""Give a league its class: open the download, and lay the file's `contestants` over it."""

from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from cutcard.core.errors import ConfigError
from cutcard.core.text import listing
from cutcard.course.enrolment import FROM_ROSTER, ClassFiles, read_class
from cutcard.course.platforms.downloads import split_download
from cutcard.course.platforms.platform import GROUP
from cutcard.course.work import Work
from cutcard.programs.intake.files import Unreadable
from cutcard.programs.reading import SubmissionReader

from .league import League
from .settings.entries import (
    NEEDS_SUBMISSION,
    NO_PATH,
    PlayerFinder,
    adds_to_download,
    as_listed,
    read_seats,
)
from .settings.league_file import LeagueKeys, PlayerKeys
from .settings.terms import check_setup
from .settings.values import path_from

L = TypeVar("L", bound=League)


def with_class(league: L, gradebook: Path | None) -> L:
    assert league.file
    keys, folder, game = league.keys, league.file.parent, league.game
    roster, teams = (path_from(x, folder) if x else None for x in (keys.roster, keys.teams))
    team_source = keys.teams if keys.teams == FROM_ROSTER else teams
    files = ClassFiles(league.file, roster, team_source, gradebook)
    download = _open_download(league, league.file, files) if keys.submissions else []
    work = _with_listed(download, keys, PlayerFinder(folder, game))

    references = [each for each in league.contestants if not each.ranked]
    seats = read_seats(keys, game, league.schedule, league.others, len(work) + len(references))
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


def _with_listed(download: list[Work], keys: LeagueKeys, finder: PlayerFinder) -> list[Work]:
    """The `contestants` in their order, and then the submissions that none of them is about."""
    submitted = {each.id: each for each in download}
    listed: list[tuple[PlayerKeys, Work]] = []
    for item in keys.contestants:
        if adds_to_download(item, keys):
            if old := _take(submitted, item):
                listed.append((item, replace(old, entry=as_listed(old.entry, item))))
        elif item.replaces and (old := _take(submitted, item)):
            listed += [(item, old.replaced_by(x).with_id(old.id)) for x in finder.find(item)]
        else:
            listed += [(item, Work(entry)) for entry in finder.find(item)]
    for item, work in listed:
        if work.id in submitted:
            advice = "add `replaces: true` to use this one"
            item.node.complain(f"the id {work.id} is in `submissions` too; {advice}")
    amended = [work.amended(x.belongs_to, x.chosen, x.late, x.days_late) for x, work in listed]
    return [*amended, *submitted.values()]


def _take(submitted: dict[str, Work], item: PlayerKeys) -> Work | None:
    """Take out the submission that the item is about."""
    # A group's has the prefix only once the roster has shown it to be one.
    for id_ in (item.id, item.id.removeprefix(GROUP)) if item.id else ():
        if id_ in submitted:
            return submitted.pop(id_)
    if item.path:
        item.node["replaces"].complain(NEEDS_SUBMISSION)
    else:
        item.node["path"].complain(
            f"{NO_PATH}, since none of the `submissions` has the id {item.id}; theirs are "
            f"{listing(submitted, 5)} (a team's has that of the member who handed it in)"
        )
    return None
