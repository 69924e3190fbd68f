"""What `cutcard init` writes: a sample league, and the JSON Schema by which an editor checks it."""

import json
from pathlib import Path
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from cutcard.core import Game
from cutcard.core.text import ConfigError
from cutcard.files import write_all
from cutcard.grading.rubric.rubric import cutcard_rubric_tests
from cutcard.league.schedules.built_in import schedules_in
from cutcard.league.scoring.built_in import scorings_in
from cutcard.league.settings.keys import adapter, owners_of_keys
from cutcard.league.settings.league_file import LeagueKeys
from cutcard.plugins import Registry
from cutcard.programs.game_files import is_ours, plain_player
from cutcard.programs.intake.files import Files, litter_in
from cutcard.programs.snapshots import read_tree

from .templating import render

Schema = dict[str, Any]
_TEXT = ["string", "number", "boolean"]
LEAGUE, _SCHEMA = "league.yaml", "league.schema.json"
# Whole assignments for a teacher to edit, each with its folder under configs/ and its summary.
TEMPLATES = json.loads(Path(__file__).with_name("samples.json").read_bytes())


class _AsTyped(GenerateJsonSchema):
    """An editor gives values YAML's usual types, where cutcard takes them all as text."""

    def str_schema(self, schema: Any) -> Schema:
        return {"type": _TEXT}

    def int_schema(self, schema: Any) -> Schema:
        return super().int_schema(schema) | {"type": ["integer", "string"], "pattern": r"\d"}

    def float_schema(self, schema: Any) -> Schema:
        return super().float_schema(schema) | {"type": ["number", "string"], "pattern": r"\d"}

    def function_before_schema(self, schema: Any) -> Schema:
        return {"type": ["string", "number", "array"]}

    datetime_schema = timedelta_schema = function_before_schema  # which pydantic 2.6 asks instead

    def literal_schema(self, schema: Any) -> Schema:
        return {"enum": [*schema["expected"], *([False] if "off" in schema["expected"] else [])]}

    def list_schema(self, schema: Any) -> Schema:
        listed = super().list_schema(schema)
        return {"anyOf": [listed, listed["items"]]}  # one item needs no brackets

    def default_schema(self, schema: Any) -> Schema:
        return {"anyOf": [self.generate_inner(schema["schema"]), {"type": "null"}]}


def league_schema() -> str:
    registry, models = Registry(), {}

    def schema_of(kind: Any, meaning: str = "") -> Schema:
        schema: Schema = adapter(kind).json_schema(schema_generator=_AsTyped)
        models.update(schema.pop("$defs", {}))
        for each in schema["properties"].values():
            each.setdefault("description", meaning)
        return schema

    league = schema_of(LeagueKeys)
    keys, known = league["properties"], {}
    for key, among in ("schedule", schedules_in(registry)), ("scoring", scorings_in(registry)):
        keys[key]["examples"], known[key] = list(among), {"enum": list(among)}
        for name, choices in owners_of_keys(key, among).items():
            for part in among.values():
                if own := schema_of(part.Keys, f"For {choices}")["properties"].get(name):
                    keys.setdefault(name, own)
    # A local plugin's schedule, scoring, game or test may have any keys.
    league["if"] = {"properties": known}
    league["then"] = {"properties": dict.fromkeys(keys, True), "additionalProperties": False}
    league["allOf"] = []
    for name, game in registry.games().items():
        rules = schema_of(game.Rules, f"A rule of {name}")
        rules |= {"type": ["object", "null"], "additionalProperties": False}
        league["allOf"].append(_when("game", name, {"properties": {"rules": rules}}))

    tests = {test.name: schema_of(test.Keys) for test in cutcard_rubric_tests()}
    models["PlayerKeys"]["type"] = ["object", *_TEXT]  # which stands for its path
    criterion = models["CriterionKeys"]
    criterion["properties"]["test"]["examples"] = list(tests)
    criterion["if"] = {"properties": {"scoring": known["scoring"]}}
    closed = {name: own | {"additionalProperties": False} for name, own in tests.items()}
    criterion["then"] = {"allOf": [_when("test", name, own) for name, own in closed.items()]}
    draft = {"$schema": "http://json-schema.org/draft-07/schema#"}  # the one that editors know
    return json.dumps(draft | league | {"$defs": models}, indent=1)


def _when(key: str, value: str, then: Schema) -> Schema:
    return {"if": {"properties": {key: {"const": value}}, "required": [key]}, "then": then}


def samples_folder() -> Path:
    """The folder that holds contestants/ and configs/, in a wheel or in a checkout."""
    package = Path(__file__).parents[1]
    return package / "_samples" if (package / "_samples").is_dir() else package.parents[1]


def sample_league(game: Game) -> Files:
    if is_ours(type(game)) and (samples_folder() / "configs" / game.name).is_dir():
        return read_sample(game.name)
    league = render("any_league.yaml", game=game)
    return {LEAGUE: league.encode(), "players/my_player.py": plain_player(game).encode()}


def write_sample(files: Files, folder: Path) -> None:
    for_editors = f"# yaml-language-server: $schema={_SCHEMA}\n".encode()
    schema = {LEAGUE: for_editors + files[LEAGUE], _SCHEMA: league_schema().encode()}
    write_new(folder, files | schema)


def write_new(folder: Path, files: Files) -> None:
    """Write `files` under `folder`, or none of them if any would replace somebody's work."""
    if folder.exists() and not folder.is_dir():
        raise ConfigError(f"{folder} is a file; give a folder")
    for name, data in files.items():
        path = folder / name
        in_the_way = [each for each in path.parents if each.is_file()]
        if path.is_dir() or (path.exists() and path.read_bytes() != data):
            in_the_way.append(path)
        if in_the_way:
            raise ConfigError(f"{in_the_way[0]} already exists; give another folder")
    write_all(folder, files)


def read_sample(folder: str) -> Files:
    """Without what running it in a checkout leaves behind."""
    files = read_tree(samples_folder() / "configs" / folder)
    return {name: data for name, data in files.items() if not litter_in(name, {"results"})}
