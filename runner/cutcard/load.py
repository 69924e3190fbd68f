"""Read a league file, and then its class. Each step reports all that is wrong at once."""

import os
from dataclasses import fields
from pathlib import Path
from typing import Any

from cutcard.core import Game
from cutcard.core.notes import Note
from cutcard.core.text import one_line
from cutcard.grading.assignment import Assignment
from cutcard.grading.rubric.rubric import check_rubric, pytest_files, read_rubric
from cutcard.league.schedules.built_in import schedules_in
from cutcard.league.schedules.schedule import Schedule
from cutcard.league.scoring.built_in import scorings_in
from cutcard.league.scoring.scoring import Scoring
from cutcard.league.settings.document import read_file
from cutcard.league.settings.entries import PlayerFinder, read_contestants, read_others, read_seats
from cutcard.league.settings.keys import refuse_unknown
from cutcard.league.settings.league_file import LeagueKeys, LimitKeys
from cutcard.league.settings.nodes import Node, Problems
from cutcard.league.settings.parts import choose_part, owners_of_keys
from cutcard.league.settings.terms import check_names, doubtful_rules, read_game, read_terms
from cutcard.league.settings.values import path_from
from cutcard.league.submissions import with_class
from cutcard.plugins import Registry
from cutcard.programs.game_files import handout_of

FileName = str | os.PathLike[str]
_DEALS_FOR_MARKS = 20


def load_league(path: FileName) -> Assignment:
    """Read and check a league file. Raises ConfigError with all of its problems."""
    return load_class(path, None)


def load_class(path: FileName, gradebook: Path | None) -> Assignment:
    """Load a league for grading. A gradebook serves as the roster if the file names none."""
    return with_class(_read(read_file(Path(path)), Path(path).absolute()), gradebook)


def load_terms(path: FileName, changes: dict[str, Any] | None = None) -> Assignment:
    """Load a league without its contestants, for use before anything has been handed in."""
    return _read(read_file(Path(path)).overlaid(changes), Path(path).absolute(), with_players=False)


def league_of(settings: dict[str, Any], with_players: bool = True) -> Assignment:
    """A league from a command line's settings, checked just as a file's would be."""
    return _read(Node(Problems("")).overlaid(settings), None, with_players)


def _read(root: Node, file: Path | None, with_players: bool = True) -> Assignment:
    """The settings alone. A part that is wrong becomes None, so that the rest is still checked."""
    keys, problems = LeagueKeys.read(root), root.problems
    if root.is_given and not isinstance(root.value, dict):
        raise problems.error()
    folder = file.parent if file else Path()

    registry, game, rules = read_game(keys, folder)
    schedule = _read_schedule(keys, registry)

    finder = PlayerFinder(folder, game)
    rubric = read_rubric(keys.grading, finder, registry) if keys.grading else None
    references = rubric.references if rubric else ()
    contestants = (*read_contestants(keys, finder, file), *references) if with_players else ()
    criteria = rubric.criteria if rubric else ()
    others = read_others(keys, finder, schedule, [x for each in criteria for x in each.opponents])
    practice_opponents = finder.find(*keys.practice_opponents)

    entered = 0 if keys.submissions else len(contestants)
    seats = read_seats(keys, game, schedule, len(others), entered)
    scoring = _read_scoring(keys, registry, game, seats)
    scorings = {each.name for each in (scoring, *(x.scoring for x in criteria)) if each}
    terms = read_terms(keys, game, rules, seats, registry, scorings) if game else None

    check_names(keys, game)
    if rubric:
        check_rubric(root["grading"], rubric, others, scoring, game, seats)
    given_away = {each.path for each in practice_opponents}
    kept_back = [x.path for x in (*others, *references) if x.path and x.path not in given_away]
    hidden_tests = [each.path for each in pytest_files(rubric) if not each.public]
    if file and game:
        _check_outside_handout(keys, game, file, {"opponents": kept_back, "grading": hidden_tests})
    _check_other_keys(root, registry, game, schedule, scoring)
    if problems.found or not (game and terms and schedule and scoring):
        raise problems.error()

    cautions = (text for name in sorted(scorings) for text in game.cautions(terms.setup, name))
    problems.notes.add(*doubtful_rules(terms, game))
    problems.notes.add(*(Note.of("game_caution", "{text}", text=text) for text in cautions))
    # Whoever is drawn against an entry that cannot start gets a win for nothing.
    non_starters = "leave_out" if seats > 1 and not schedule.one_at_a_table else "play"
    return Assignment(
        name=one_line(keys.name or (file.stem if file else "")),
        file=file,
        keys=keys.model_copy(update={"non_starters": keys.non_starters or non_starters}),
        registry=registry,
        game=game,
        terms=terms,
        contestants=contestants,
        others=tuple(others),
        practice_opponents=tuple(practice_opponents),
        schedule=schedule,
        scoring=scoring,
        rubric=rubric,
        hidden_tests=tuple(hidden_tests),
        notes=tuple(problems.notes),
        zip_password=keys.zip_password,
        rotation=keys.rotation,
        deals=keys.deals or (_DEALS_FOR_MARKS if rubric and schedule.same_deals else 1),
        seed=keys.seed,
        sandbox=keys.sandbox,
    )


def _read_schedule(keys: LeagueKeys, registry: Registry) -> Schedule | None:
    name = keys.schedule or ("gauntlet" if keys.grading else "round_robin")
    schedule = choose_part(keys.node, "schedule", name, schedules_in(registry))
    if keys.season == "cumulative" and schedule and not schedule.adds_up:
        message = f"the runs of a {schedule.name} do not add up; use `schedule: swiss`"
        keys.node["season"].complain(message)
    return schedule


def _read_scoring(
    keys: LeagueKeys, registry: Registry, game: Game | None, seats: int
) -> Scoring | None:
    name = keys.scoring
    if game and not name:
        name = (game.scoring_for_marks if keys.grading else None) or game.default_scoring
    scoring = choose_part(keys.node, "scoring", name, scorings_in(registry))
    if scoring and game:
        scoring.check(keys.node["scoring"], game, seats)
    return scoring


def _check_outside_handout(
    keys: LeagueKeys, game: Game, file: Path, kept_back: dict[str, list[Path]]
) -> None:
    """Every player can read the handout, so nothing private may lie in it."""
    if not (handout := handout_of(game)):
        return
    private = {"plugins": [file], **kept_back}
    for key in ("roster", "teams", "submissions"):
        private[key] = [path_from(text, file.parent)] if (text := getattr(keys, key)) else []
    for key, paths in private.items():
        if path := next(filter(handout.holds, paths), None):
            keys.node[key].complain(f"{path} lies in the handout, all of which is public; move it")


def _check_other_keys(
    root: Node, registry: Registry, game: Game | None, *chosen: Schedule | Scoring | None
) -> None:
    """Refuse the keys that nothing declares, and warn of those of a part that was not chosen."""
    owners = owners_of_keys("scoring", scorings_in(registry))
    owners |= owners_of_keys("schedule", schedules_in(registry))
    used = {*LeagueKeys.names(), *(key for part in chosen if part for key in part.written_keys)}
    for key, choices in owners.items():
        if key not in used and root[key].is_given:
            wording = "`{key}` has no effect without {choices}"
            root.problems.notes.add(Note.of("idle_key", wording, key=key, choices=choices))
    homes = dict.fromkeys(LimitKeys.names(), "under `limits:`")
    homes |= {field.name: "under `rules:`" for field in fields(game.Rules)} if game else {}
    refuse_unknown(root, {*used, *owners}, homes)
