"""Read a league file. Everything that is wrong with it is reported at once."""

from __future__ import annotations

import dataclasses
import os
import typing
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from cutcard.core import Game, Setup
from cutcard.core.errors import ConfigError
from cutcard.core.text import count, one_line, size
from cutcard.intake.entry import Entry
from cutcard.match.spec import MB, Limits, PluginFile, Terms
from cutcard.plugins import Registry, pick, read_plugin
from cutcard.rubric.rubric import read_rubric
from cutcard.schedules import schedule as schedules
from cutcard.settings import document
from cutcard.settings.document import Node, Problems
from cutcard.settings.section import Bytes, Seconds, Section, Text, adapter, path_from, whole

from .entries import BUILTIN, EntryReader, no_such_path
from .league import League, Rotation, SandboxMode, Scoring, results_beside

_LIMITS: dict[str, Any] = dict.fromkeys(("move", "start", "match", "build"), Seconds)
_LIMITS |= {"memory": Bytes, "threads": whole(1, 10_000), "disk": Bytes, "log": Bytes}
_LEAST_MEMORY = 48 * MB  # Python itself needs about half of this


def load_league(path: str | os.PathLike[str]) -> League:
    """Read and check a league file. Raises ConfigError with all of its problems."""
    return _load(Path(path), with_players=True)


def load_terms(path: str | os.PathLike[str]) -> League:
    """The same without its contestants, for use before anything has been handed in."""
    return _load(Path(path), with_players=False)


def _load(file: Path, with_players: bool) -> League:
    problems = Problems(str(file))
    try:
        with file.open("rb") as stream:
            data = stream.read(document.MOST_BYTES + 1)
    except FileNotFoundError:
        raise no_such_path(str(file), file) from None
    except OSError as error:
        raise problems.fatal(None, f"cannot be read as a league file: {error.strerror}") from None
    return _read(document.parse(data, problems), file.absolute(), problems, with_players)


def league_of(settings: dict[str, Any], with_players: bool = True) -> League:
    """A league from a command line's settings, checked just as a file's would be."""
    return _read(Node.of(settings), None, Problems(""), with_players)


def _read(root: Node, file: Path | None, problems: Problems, with_players: bool) -> League:
    top = Section(root, problems)
    if not isinstance(root.value, dict):
        raise problems.error()
    folder = file.parent if file else Path()
    plugins, registry = _read_plugins(top, folder)
    game = _read_game(top, registry)

    reader = EntryReader(folder, game, problems)
    warnings: list[str] = []
    roster = path_from(text, folder) if (text := top.take("roster", Text)) else None
    rubric = read_rubric(top, reader, registry)
    contestants: list[Entry] = []
    if with_players:
        own_files = [file, results_beside(file).parent] if file else []
        reader.read_download(top, own_files + ([roster] if roster else []), warnings)
        contestants = _read_contestants(top, reader, file)
        contestants += rubric.references if rubric else ()
    else:
        top.keys_taken += ["contestants", "submissions"]
    schedule = _choose(top, "schedule", schedules.find(registry), schedules.ROUND_ROBIN)
    has_opponents = top.has("opponents")
    if has_opponents and schedule in (schedules.ROUND_ROBIN, schedules.BALANCED):
        warnings.append("`opponents` has no effect without `schedule: gauntlet`")
        has_opponents = False
    others = _read_others(top, reader, schedule, game, has_opponents)

    players = 1 if schedule is schedules.GAUNTLET else len(contestants)
    can_fill = bool(others) or has_opponents
    seats = _read_seats(top, game, players, can_fill, warnings)
    setup = _read_setup(top, game, seats)
    sandbox = top.take("sandbox", SandboxMode)
    substitute = top.take("on_invalid_move", Literal["expel", "substitute"]) == "substitute"
    limits = _read_limits(top.section("limits"), setup.rounds)
    settings = {
        "name": one_line(top.take("name", Text, file.stem if file else "")),
        "zip_password": top.take("zip_password", Text),
        "tables_each": top.take("tables_each", whole(1, 10**6), 20),
        "rotation": top.take("rotation", Rotation, "cyclic"),
        "deals": top.take("deals", whole(1, 10**6), 1),
        "seed": top.take("seed", Text),
        "scoring": top.take("scoring", Scoring, "chips"),
    }
    if settings["scoring"] == "luck_adjusted" and game and not game.measures_luck:
        top.complain("scoring", f"{game.name} does not measure luck, so it must be chips")
    if top.has("tables_each") and schedule in (schedules.ROUND_ROBIN, schedules.GAUNTLET):
        warnings.append("`tables_each` has no effect without `schedule: balanced`")
    if len(others) >= seats > 0 and has_opponents:
        top.complain("opponents", f"{len(others)} and a contestant do not fit in {seats} seats")
    top.finish(
        dict.fromkeys(_LIMITS, "under `limits:`") | dict.fromkeys(setup.rules, "under `rules:`")
    )
    if problems.found or game is None:
        raise problems.error()

    return League(
        file=file,
        registry=registry,
        game=game,
        terms=Terms(game.name, game.version, setup, limits, substitute, sandbox != "off", plugins),
        contestants=tuple(contestants),
        others=tuple(others),
        schedule=schedule,
        sandbox=sandbox,
        roster=roster,
        rubric=rubric,
        warnings=tuple(warnings),
        **settings,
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
    games = registry.games()
    if not top.has("game"):
        top.complain("game", f"is missing; choose from {', '.join(games)}")
    game: Game | None = _choose(top, "game", games, None)
    return game


def _choose(top: Section, key: str, among: dict[str, Any], default: Any) -> Any:
    name = top.take(key, Text)
    try:
        return default if name is None else pick(name, among, key)
    except ConfigError as error:
        top.complain(key, str(error))
        return None


def _read_contestants(top: Section, reader: EntryReader, file: Path | None) -> list[Entry]:
    found: dict[str, tuple[Entry, int | None]] = {}
    for node in top.items("contestants"):
        for entry in reader.read(node, "contestants"):
            if entry.id in found:
                first, line = found[entry.id]
                origin = first.path or f"{BUILTIN}{first.builtin}"
                message = f"the id {entry.id} is already taken by {origin}, on line {line}"
                top.problems.add(node.line, "contestants", f"{message}; give one an `id:`")
            elif (
                file and entry.path and file.resolve().is_relative_to(os.path.realpath(entry.path))
            ):
                message = f"{entry.id} would get a copy of this league file; move one of them"
                top.problems.add(node.line, "contestants", message)
            found.setdefault(entry.id, (entry, node.line))
    for id_, entry in reader.submitted.items():
        if id_ in found:
            message = f"the id {id_} is in `submissions` too; add `replaces: true` to use this one"
            top.problems.add(found[id_][1], "contestants", message)
        found[id_] = (entry, None)
    if not top.items("contestants") and not top.has("submissions"):
        top.complain("contestants", "there are no players; list some, such as players/*.py")
    return [entry for entry, _ in found.values()]


def _read_others(
    top: Section,
    reader: EntryReader,
    schedule: schedules.Schedule | None,
    game: Game | None,
    has_opponents: bool,
) -> list[Entry]:
    """The unranked players. Their ids have a colon, which no contestant's id has."""
    others = [entry for node in top.items("opponents") for entry in reader.read(node, "opponents")]
    if not has_opponents:
        others = [Entry(game.filler, builtin=game.filler)] if game and game.filler else []
    alone = schedule is schedules.GAUNTLET and not others and not has_opponents
    if alone and game and game.min_seats > 1:
        top.complain("opponents", "a gauntlet needs some, such as [builtin:NAME]")
    renamed = [
        dataclasses.replace(e, id=f"{BUILTIN if e.builtin else 'opponent:'}{e.id}", ranked=False)
        for e in others
    ]
    for entry in renamed:
        if any(other.id == entry.id and other.path != entry.path for other in renamed):
            top.complain("opponents", f"two are called {entry.id}; give one an `id:`")
    return renamed


def _read_seats(
    top: Section, game: Game | None, players: int, can_fill: bool, warnings: list[str]
) -> int:
    least, most = (game.min_seats, game.max_seats) if game else (1, 1000)
    seats: int = top.take("seats", int, most)
    if not least <= seats <= most:
        span = str(most) if least == most else f"from {least} to {most}"
        top.complain("seats", f"must be {span} in this game, not {seats}")
        return most
    if can_fill or not 0 < players < seats or game is None:
        return seats
    if players < least and not top.problems.found:  # or a player is just mistyped
        top.complain("contestants", f"{game.name} needs at least {count(least, 'player')}")
    elif top.has("seats"):
        warnings.append(f"there are {seats} seats but {count(players, 'player')} for each table")
    return players


def _read_setup(top: Section, game: Game | None, seats: int) -> Setup:
    rounds = top.take("rounds", whole(1, 10**8), game.default_rounds if game else 1)
    chips = top.take("chips", whole(-(10**12), 10**12), game.default_chips if game else 0)
    section = top.section("rules")
    if game is None:
        return Setup(seats, rounds, chips, {})

    rules = {}
    defaults = game.Rules()
    kinds = typing.get_type_hints(game.Rules, include_extras=True)
    for name in (field.name for field in dataclasses.fields(defaults)):
        value = section.take(name, kinds[name], getattr(defaults, name))
        if type(value) is int and abs(value) > 10**12:
            section.complain(name, f"must be within {10**12:,}")
        rules[name] = adapter(kinds[name]).dump_python(value, mode="json")
    section.finish(dict.fromkeys(("rounds", "chips", "seats"), "outside `rules:`"))
    setup = Setup(seats, rounds, chips, rules)
    for key, message in _game_problems(game, setup):
        (section if key in rules else top).complain(key, message)
    return setup


def _game_problems(game: Game, setup: Setup) -> Iterable[tuple[str, str]]:
    try:
        return list(game.check(setup))
    except Exception as error:
        return [("game", f"{game.name}'s own check failed: {error!r}")]


def _read_limits(section: Section, rounds: int) -> Limits:
    defaults = Limits(match=Limits.default_match(rounds))
    limits = Limits(
        **{k: section.take(k, kind, getattr(defaults, k)) for k, kind in _LIMITS.items()}
    )
    section.finish()
    if limits.memory < _LEAST_MEMORY:
        section.complain("memory", f"must be at least {size(_LEAST_MEMORY)}")
    if limits.log < 1024:
        section.complain("log", "must be at least 1 KB")
    return limits
