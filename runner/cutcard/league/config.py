"""Read a league file. Everything that is wrong with it is reported at once."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from cutcard.core import Game
from cutcard.core.errors import ConfigError
from cutcard.core.text import one_line
from cutcard.match.spec import PluginFile
from cutcard.plugins import Registry
from cutcard.rubric.rubric import Rubric, read_rubric
from cutcard.runtimes.local_plugins import read_plugin
from cutcard.schedules.built_in import schedules_in
from cutcard.scoring import Scoring
from cutcard.scoring.built_in import scorings_in
from cutcard.settings import document
from cutcard.settings.document import Node, Problems
from cutcard.settings.parts import choose_part, idle_keys
from cutcard.settings.section import Section, Text, path_from, whole

from .enrolment import enrol
from .entries import EntryReader, no_such_path, read_recipe
from .league import FROM_ROSTER, League, Practice, Rotation, SandboxMode
from .players import check_named_opponents, read_contestants, read_others, read_seats
from .terms import homes_of_keys, read_rules, read_terms


def load_league(path: str | os.PathLike[str]) -> League:
    """Read and check a league file. Raises ConfigError with all of its problems."""
    league = _load(Path(path), with_players=True)
    try:
        return enrol(league, league.roster)
    except ConfigError as error:
        if league.teams_from:
            raise
        return replace(league, warnings=(*league.warnings, str(error)))  # only marks need it


def load_class(path: str | os.PathLike[str], gradebook: Path | None) -> League:
    """The same for marks. A gradebook serves as the roster if the file names none."""
    league = _load(Path(path), with_players=True)
    return enrol(league, league.roster or gradebook, gradebook)


def load_terms(path: str | os.PathLike[str], changes: dict[str, Any] | None = None) -> League:
    """The same without its contestants, for use before anything has been handed in."""
    return _load(Path(path), with_players=False, changes=changes)


def _load(file: Path, with_players: bool, changes: dict[str, Any] | None = None) -> League:
    problems = Problems(str(file))
    try:
        with file.open("rb") as stream:
            data = stream.read(document.MOST_BYTES + 1)
    except FileNotFoundError:
        raise no_such_path(str(file), file) from None
    except OSError as error:
        raise problems.fatal(None, f"cannot be read as a league file: {error.strerror}") from None
    root = document.parse(data, problems).overlaid(Node.of(changes or {}))
    return _read(root, file.absolute(), problems, with_players)


def league_of(settings: dict[str, Any], with_players: bool = True) -> League:
    """A league from a command line's settings, checked just as a file's would be."""
    return _read(Node.of(settings), None, Problems(""), with_players)


def _read(root: Node, file: Path | None, problems: Problems, with_players: bool) -> League:
    top = Section(root, problems)
    if not isinstance(root.value, dict):
        raise problems.error()
    folder = file.parent if file else Path()
    plugins, registry = _read_plugins(top, folder)
    game, rules = read_rules(top, _read_game(top, registry))
    reader = EntryReader(folder, game, problems)
    roster = top.path("roster", folder)
    teams = FROM_ROSTER if top.take("teams", Text) == FROM_ROSTER else top.path("teams", folder)
    own_files = [each for each in (roster, teams) if isinstance(each, Path)]
    rubric = read_rubric(top, reader, registry)
    contestants = read_contestants(top, reader, file, own_files, rubric) if with_players else []
    schedule = choose_part(top, "schedule", schedules_in(registry), "round_robin")
    others = read_others(top, reader, game, schedule)
    check_named_opponents(top, rubric, others)
    seats = read_seats(top, game, schedule, contestants, others)
    terms = read_terms(top, game, rules, seats, plugins)
    practice_opponents = reader.read_all(top, "practice_opponents")
    scoring = _read_scoring(top, registry, game, seats, rubric)
    plain = _read_plain_keys(top, file)
    _finish(top, registry, homes_of_keys(game))

    if problems.found or game is None or schedule is None or scoring is None:
        raise problems.error()
    return League(
        file=file,
        registry=registry,
        game=game,
        terms=terms,
        contestants=tuple(contestants),
        others=tuple(others),
        schedule=schedule,
        scoring=scoring,
        roster=roster,
        rubric=rubric,
        teams_from=teams,
        practice_opponents=tuple(practice_opponents),
        warnings=(*problems.warnings, *game.cautions(terms.setup, scoring.name)),
        **plain,
    )


def _read_plugins(top: Section, folder: Path) -> tuple[tuple[PluginFile, ...], Registry]:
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
        return (), Registry()
    return tuple(files), registry


def _read_game(top: Section, registry: Registry) -> Game | None:
    name = top.take("game", Text)
    if not top.has("game"):
        top.complain("game", f"is missing; choose from {', '.join(registry.games())}")
    try:
        return None if name is None else registry.game(name)
    except ConfigError as error:
        top.complain("game", str(error))
        return None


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


def _read_plain_keys(top: Section, file: Path | None) -> dict[str, Any]:
    return {
        "name": one_line(top.take("name", Text, file.stem if file else "")),
        "zip_password": top.take("zip_password", Text),
        "rotation": top.take("rotation", Rotation, "cyclic"),
        "deals": top.take("deals", whole(1, 10**6), 1),
        "seed": top.take("seed", Text),
        "sandbox": top.take("sandbox", SandboxMode),
        "for_others": read_recipe(top),
        "practice": _read_practice(top),
    }


def _read_practice(top: Section) -> Practice | None:
    section = top.section("practice")
    practice = Practice(**section.take_fields(Practice))
    section.finish()
    return practice if top.has("practice") else None


def _finish(top: Section, registry: Registry, homes: dict[str, str]) -> None:
    top.keys_taken += ["contestants", "submissions"]  # even where they were not wanted
    top.problems.warnings += idle_keys(top, "schedule", schedules_in(registry))
    top.problems.warnings += idle_keys(top, "scoring", scorings_in(registry))
    top.finish(homes)
