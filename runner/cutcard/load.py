"""Read a league file. Everything that is wrong with it is reported at once."""

from __future__ import annotations

import os
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from cutcard.core import Game
from cutcard.core.errors import ConfigError
from cutcard.core.text import one_line
from cutcard.grading.assignment import Assignment, check_named_opponents
from cutcard.grading.rubric.rubric import Rubric, pytest_files, read_rubric
from cutcard.league.enrolment import enrol
from cutcard.league.league import FROM_ROSTER
from cutcard.league.schedules.built_in import schedules_in
from cutcard.league.scoring.built_in import scorings_in
from cutcard.league.scoring.scoring import Scoring
from cutcard.league.settings import document
from cutcard.league.settings.course_rules import check_course_rules, idle_rules
from cutcard.league.settings.document import Node, Problems
from cutcard.league.settings.entries import EntryReader, no_such_path, read_recipe
from cutcard.league.settings.league_file import LeagueKeys, LimitKeys
from cutcard.league.settings.parts import choose_part, owners_of_keys
from cutcard.league.settings.players import read_contestants, read_others, read_seats
from cutcard.league.settings.privacy import check_outside_handout
from cutcard.league.settings.section import Section, path_from
from cutcard.league.settings.terms import check_preload, read_game, read_setup, read_terms
from cutcard.plugins import Registry
from cutcard.programs.local_plugins import read_plugin
from cutcard.store.folder import results_beside


def load_league(path: str | os.PathLike[str]) -> Assignment:
    """Read and check a league file. Raises ConfigError with all of its problems."""
    league = _load(Path(path), with_players=True)
    try:
        return enrol(league, league.roster)
    except ConfigError as error:
        if league.teams_from:
            raise
        return replace(league, warnings=(*league.warnings, str(error)))  # only marks need it


def load_class(path: str | os.PathLike[str], gradebook: Path | None) -> Assignment:
    """Load a league for grading. A gradebook serves as the roster if the file names none."""
    league = _load(Path(path), with_players=True, gradebook=gradebook)
    return enrol(league, league.roster or gradebook, gradebook)


def load_terms(path: str | os.PathLike[str], changes: dict[str, Any] | None = None) -> Assignment:
    """Load a league without its contestants, for use before anything has been handed in."""
    return _load(Path(path), with_players=False, changes=changes)


def _load(
    file: Path,
    with_players: bool,
    changes: dict[str, Any] | None = None,
    gradebook: Path | None = None,
) -> Assignment:
    problems = Problems(str(file))
    try:
        with file.open("rb") as stream:
            data = stream.read(document.MOST_BYTES + 1)
    except FileNotFoundError:
        raise no_such_path(str(file), file) from None
    except OSError as error:
        raise problems.fatal(None, f"cannot be read as a league file: {error.strerror}") from None
    root = document.parse(data, problems).overlaid(Node.of(changes or {}))
    return _read(root, file.absolute(), problems, with_players, gradebook)


def league_of(settings: dict[str, Any], with_players: bool = True) -> Assignment:
    """A league from a command line's settings, checked just as a file's would be."""
    return _read(Node.of(settings), None, Problems(""), with_players)


def _read(
    root: Node,
    file: Path | None,
    problems: Problems,
    with_players: bool,
    gradebook: Path | None = None,
) -> Assignment:
    top = Section(root, problems)
    if not isinstance(root.value, dict):
        raise problems.error()
    keys, folder = top.read(LeagueKeys), file.parent if file else Path()
    registry = _read_plugins(top, folder)
    game, rules = read_game(top, registry, keys.game)
    reader = EntryReader(folder, game, problems)
    roster, sheet = (
        path_from(text, folder) if text else None for text in (keys.roster, keys.teams)
    )
    teams = FROM_ROSTER if keys.teams == FROM_ROSTER else sheet
    rubric = read_rubric(top, reader, registry, game)
    if with_players and keys.submissions:
        own_files = [file, results_beside(file).parent] if file else []
        sheets = [each for each in (roster, teams, gradebook) if isinstance(each, Path)]
        reader.read_download(top, keys, own_files, sheets)
    references = rubric.references if rubric else ()
    contestants = [*read_contestants(top, reader, file), *references] if with_players else []
    schedule = choose_part(top, "schedule", schedules_in(registry), "round_robin")
    if keys.season == "cumulative" and schedule and not schedule.adds_up:
        top.complain(
            "season", f"the runs of a {schedule.name} do not add up; use `schedule: swiss`"
        )
    others = read_others(top, reader, game, schedule)
    check_named_opponents(top, rubric, others)
    seats = read_seats(top, keys.seats, game, schedule, contestants, others)
    setup = read_setup(top, keys, game, rules, seats) if game else None
    check_preload(top, keys.preload)
    check_course_rules(top, keys, game)
    practice_opponents = reader.read_all(top, "practice_opponents")
    scoring = _read_scoring(top, registry, game, seats, rubric)
    for_others = read_recipe(top, keys)
    given = {each.path for each in practice_opponents}
    hidden_tests = tuple(each.path for each in pytest_files(rubric) if not each.public)
    private: dict[str, list[Any]] = {
        "plugins": [file],
        "roster": [roster, teams],
        "submissions": [keys.submissions and path_from(keys.submissions, folder)],
        "opponents": [each.path for each in (*others, *references) if each.path not in given],
        "grading": [*hidden_tests],
    }
    check_outside_handout(top, game, private)
    _finish(top, registry, game)

    if problems.found or game is None or setup is None or schedule is None or scoring is None:
        raise problems.error()
    terms = read_terms(top, keys, game, setup, tuple(registry.files))
    return Assignment(
        name=one_line(keys.name or (file.stem if file else "")),
        file=file,
        keys=keys,
        registry=registry,
        game=game,
        terms=terms,
        contestants=tuple(contestants),
        others=tuple(others),
        schedule=schedule,
        scoring=scoring,
        roster=roster,
        rubric=rubric,
        coaching=rubric is None or rubric.coaching,
        hidden_tests=hidden_tests,
        teams_from=teams,
        practice_opponents=tuple(practice_opponents),
        warnings=(
            *problems.warnings,
            *idle_rules(terms, game),
            *game.cautions(setup, scoring.name),
        ),
        zip_password=keys.zip_password,
        rotation=keys.rotation,
        deals=keys.deals,
        seed=keys.seed,
        sandbox=keys.sandbox,
        for_others=for_others,
        practice=keys.practice,
    )


def _read_plugins(top: Section, folder: Path) -> Registry:
    files = []
    for node in top.items("plugins"):
        text = str(node.plain())
        path = path_from(text, folder)
        try:
            files.append(read_plugin(path))
        except FileNotFoundError:
            top.problems.add(node.line, "plugins", str(no_such_path(text, path)))
        except OSError as error:
            top.problems.add(node.line, "plugins", f"cannot read {text}: {error.strerror}")
    try:
        registry = Registry(files)
        registry.games()
    except ConfigError as error:
        top.complain("plugins", str(error))
        return Registry()
    return registry


def _read_scoring(
    top: Section, registry: Registry, game: Game | None, seats: int, rubric: Rubric | None
) -> Scoring | None:
    default = game.default_scoring if game else None
    scoring = choose_part(top, "scoring", scorings_in(registry), default)
    used = {"scoring": [scoring], "grading": [c.scoring for c in rubric.criteria] if rubric else []}
    for key, scorings in used.items():
        for each in filter(None, scorings):
            if game and (objection := each.objection(game, seats)):
                top.complain(key, f"`scoring: {each.name}` cannot be used: {objection}")
    for criterion in rubric.criteria if rubric else ():
        marked_on = criterion.scoring or scoring
        if criterion.test.uses_scores and marked_on and not marked_on.fit_for_marks:
            top.complain(
                "grading",
                f"{criterion.name}: `{marked_on.name}` depends on who entered, so it cannot give "
                "marks; give the criterion `scoring: wins`",
            )
    return scoring


def _finish(top: Section, registry: Registry, game: Game | None) -> None:
    top.keys_taken.append("contestants")  # even where they were not wanted
    owners = owners_of_keys("schedule", schedules_in(registry))
    for key, choices in (owners_of_keys("scoring", scorings_in(registry)) | owners).items():
        if key not in top.keys_taken and top.has(key):
            top.problems.warnings.append(f"`{key}` has no effect without {choices}")
            top.keys_taken.append(key)
    rules = {field.name: "under `rules:`" for field in fields(game.Rules)} if game else {}
    top.finish(dict.fromkeys(LimitKeys.model_fields, "under `limits:`") | rules)
