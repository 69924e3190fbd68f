"""Read a league file, and then its class. Each step reports all that is wrong at once."""

import importlib.util
import os
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

from cutcard.core import Game, Setup
from cutcard.core.text import ConfigError, Note, one_line, suggest, worded
from cutcard.grading.rubric.rubric import Assignment, read_rubric
from cutcard.grading.rubric.tests import PytestFile
from cutcard.league.league import with_class
from cutcard.league.schedules.built_in import schedules_in
from cutcard.league.schedules.schedule import Schedule
from cutcard.league.scoring.built_in import scorings_in
from cutcard.league.scoring.scoring import Scoring
from cutcard.league.settings import entries
from cutcard.league.settings.document import read_file
from cutcard.league.settings.keys import (
    choose_part,
    owners_of_keys,
    path_from,
    read_dataclass,
    refuse_unknown,
)
from cutcard.league.settings.league_file import LeagueKeys, LimitKeys
from cutcard.league.settings.nodes import Node, Problems
from cutcard.match.kinds import kind_of
from cutcard.match.spec import Limits, Terms
from cutcard.plugins import Registry
from cutcard.programs.game_files import handout_of, installed_handout
from cutcard.programs.importing import plugin_file, read_plugin

FileName = str | os.PathLike[str]
_Rules = dict[str, Any]
_DEALS_FOR_MARKS = 20
_FEW_MOVES = 20


def load_league(path: FileName, gradebook: Path | None = None) -> Assignment:
    """Read and check a league file. Raises ConfigError with all of its problems.

    A gradebook serves as the roster if the file names none.
    """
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

    registry, game, rules = _read_game(keys, folder)
    schedule = _read_schedule(keys, registry)

    finder = entries.PlayerFinder(folder, game)
    rubric = read_rubric(keys.grading, finder, registry) if keys.grading else None
    references = rubric.references if rubric else ()
    listed = entries.read_contestants(keys, finder, file) if with_players else ()
    contestants = (*listed, *references) if with_players else ()
    criteria = rubric.criteria if rubric else ()
    named = [entry for each in criteria for entry in each.opponents]
    others = entries.read_others(keys, finder, schedule, named)
    practice_opponents = finder.find(*keys.practice_opponents)

    entered = 0 if keys.submissions else len(contestants)
    seats = entries.read_seats(keys, game, schedule, len(others), entered)
    scoring = _read_scoring(keys, registry, game, seats)
    scorings = {each.name for each in (scoring, *(x.scoring for x in criteria)) if each}
    terms = _read_terms(keys, game, rules, seats, registry, "per_bet" in scorings) if game else None

    _check_names(keys, game)
    for criterion in criteria:
        criterion.check(root["grading"], others, scoring, game, seats)
    given_away = {each.path for each in practice_opponents}
    kept_back = [x.path for x in (*others, *references) if x.path and x.path not in given_away]
    tests = [each.settings for each in criteria if isinstance(each.settings, PytestFile)]
    hidden_tests = [each.path for each in tests if not each.public]
    earlier = [path_from(text, folder) for text in keys.grading.earlier] if keys.grading else []
    if file and game:
        private = {"opponents": kept_back, "grading": [*hidden_tests, *earlier]}
        _check_outside_handout(keys, game, file, private)
    _check_other_keys(root, registry, game, schedule, scoring)
    if problems.found or not (game and terms and schedule and scoring):
        raise problems.error()

    cautions = (text for name in sorted(scorings) for text in game.cautions(terms.setup, name))
    problems.notes.add(*_doubtful_rules(terms, game))
    problems.notes.add(*(Note.of("game_caution", text=text) for text in cautions))
    if root["grading"]["time"].is_given and (keys.deals or schedule.name != "gauntlet"):
        choices = "a gauntlet that leaves `deals` out"
        problems.notes.add(Note.of("idle_key", key="grading.time", choices=choices))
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
        earlier=tuple(earlier),
        notes=tuple(problems.notes),
        zip_password=keys.zip_password,
        rotation=keys.rotation,
        deals=keys.deals or (_DEALS_FOR_MARKS if rubric and schedule.same_deals else 1),
        seed=keys.seed,
        sandbox=keys.sandbox,
    )


def _read_plugins(keys: LeagueKeys, folder: Path) -> Registry:
    files = []
    for node in keys.node["plugins"].items if keys.plugins else ():
        text = node.plain()
        path = path_from(text, folder)
        try:
            files.append(read_plugin(path))
        except FileNotFoundError:
            node.complain(str(entries.no_such_path(text, path)))
        except OSError as error:
            node.complain(f"cannot read {text}: {error.strerror}")
    try:
        registry = Registry(files, rules=keys.node["rules"].plain())
        registry.games()
    except ConfigError as error:
        keys.node["plugins"].complain(str(error))
        return Registry()
    return registry


def _read_game(keys: LeagueKeys, folder: Path) -> tuple[Registry, Game | None, _Rules]:
    """The plugins, the game as its rules make it, and those rules."""
    registry = _read_plugins(keys, folder)
    if not keys.game and keys.node.problems.found:  # the missing name has been reported already
        return registry, None, {}
    try:
        game, node = registry.game(keys.game or ""), keys.node["rules"]
        rules = read_dataclass(node, game.Rules)
        refuse_unknown(node, rules, dict.fromkeys(("rounds", "chips", "seats"), "outside `rules:`"))
        return registry, game.with_rules(rules), rules
    except ConfigError as error:
        keys.node["game"].complain(str(error))
        return registry, None, {}


def _read_terms(
    keys: LeagueKeys, game: Game, rules: _Rules, seats: int, registry: Registry, per_bet: bool
) -> Terms:
    for name, value in game.per_bet_rules.items() if per_bet else ():
        if keys.node["rules"][name].is_given:
            break  # the later options build on this one, which the file has settled for itself
        rules = rules | {name: value}
    chips = game.default_chips if keys.chips is None else keys.chips
    setup = Setup(seats, keys.rounds or game.default_rounds, chips, rules)
    entries.check_setup(keys, game, setup)
    limits = dict(keys.limits)
    usual = Limits.default_match(setup.rounds) + (keys.limits.first_move or 0)
    limits["match"] = keys.limits.match or usual
    return Terms(
        game=game.name,
        version=game.version,
        handout=installed_handout(game),
        setup=setup,
        limits=Limits(**limits),
        substitute=keys.on_invalid_move == "substitute",
        confined=keys.sandbox != "off",
        plugins=tuple(registry.files),
        preload=tuple(filter(_is_installed, dict.fromkeys(keys.preload))),
        on_timeout=keys.on_timeout,
        on_exception=keys.on_exception,
        max_substitutions=keys.max_substitutions,
    )


def _is_installed(name: str) -> bool:
    try:
        return all(map(str.isidentifier, name.split("."))) and bool(importlib.util.find_spec(name))
    except ImportError:  # of the package that holds it
        return False


def _check_names(keys: LeagueKeys, game: Game | None) -> None:
    """Those of the modules and the questions that the file gives."""
    node = keys.node["preload"]
    for name in filter(None, keys.preload):
        if name.partition(".")[0] == "cutcard":
            node.complain("cutcard itself would show players the built-in strategies")
        # In a kit, a student need install only what the player uses.
        elif not _is_installed(name) and not keys.practice:
            node.complain(f"{name} is not installed; give the name that `import` takes")
    for key, names in keys.imports:
        for name in names or ():
            if not all(map(str.isidentifier, name.split("."))):
                keys.node["imports"][key].complain(worded("not_a_module", name=name))
            elif key == "allow" and "." in name:
                package = name.partition(".")[0]
                keys.node["imports"][key].complain(worded("part_of", name=name, package=package))
    if game and keys.limits.questions:
        plugin, handout = plugin_file(type(game)), handout_of(game)
        files = (plugin.sources if plugin else {}) | (handout.files if handout else {})
        known = kind_of(game).questions(files)  # which is empty if there is no way to tell
        for name in keys.limits.questions.keys() - known if known else ():
            message = f"{game.name} has no such question; {suggest(name, known)}"
            keys.node["limits"]["questions"][name].complain(message)


def _doubtful_rules(terms: Terms, game: Game) -> Iterator[Note]:
    """Rules that will not do what the teacher must have meant."""
    move, match = terms.limits.move, terms.limits.match
    if (moves := int(match / move)) < _FEW_MOVES and move != match:
        yield Note.of("few_full_moves", match=match, moves=moves, move=move)
    if terms.max_substitutions is not None and not terms.forgiven:
        yield Note.of("idle_max_substitutions")
    if terms.substitute and not kind_of(game).knows_legal_answers:
        yield Note.of("idle_substitute", game=game.name)
    longer = terms.limits.questions | {"the first move": terms.limits.first_move or 0}
    for name, limit in longer.items():
        if limit > match:
            yield Note.of("question_outlasts_match", name=name, limit=limit)


def _read_schedule(keys: LeagueKeys, registry: Registry) -> Schedule | None:
    name = keys.schedule or ("gauntlet" if keys.grading else "round_robin")
    schedule = choose_part(keys.node, "schedule", name, schedules_in(registry))
    if keys.season == "cumulative" and schedule and not schedule.adds_up:
        keys.node["season"].complain(worded("runs_do_not_add_up", schedule=schedule.name))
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
            root.problems.notes.add(Note.of("idle_key", key=key, choices=choices))
    homes = dict.fromkeys(LimitKeys.names(), "under `limits:`")
    homes |= {field.name: "under `rules:`" for field in fields(game.Rules)} if game else {}
    refuse_unknown(root, {*used, *owners}, homes)
