"""The schema, and the other things that come from a key's one declaration."""

import json
import re

import jsonschema
import pytest
import yaml

from cutcard import ConfigError, load_league
from cutcard.league.settings.keys import key
from cutcard.league.settings.league_file import LeagueKeys, LimitKeys, PlayerKeys
from cutcard.load import load_terms
from cutcard.publish.kit.packing import as_yaml, terms_of
from cutcard.publish.samples import league_schema
from helpers import ROOT, cutcard, write

SCHEMA = json.loads(league_schema())
FULL = """\
game: blackjack
seed: 007
sandbox: off
name:
rounds: 1,000
chips: 77
rotation: all
on_invalid_move: substitute
preload: json
command: node 'my bot.js'
rules: {max_bet: 50, split_aces: one_card, stacked_decks: [AS]}
limits: {move: 0.25, memory: 100MB, log: 1.5KB}
schedule: swiss
stages: 3
zip_password: hush
contestants: [builtin:basic, {id: 12345, path: builtin:drone}, builtin: never_bust]
grading:
  due: ""
  late_penalty: {per_day: 10%, grace: 0}
  excused: 1003
  overrides: {s1: {add: 5, reason: appeal}}
  criteria:
    - {points: 1, test: score, zero_at: -5, full_at: builtin:basic, scoring: per_bet}
    - {points: 1, test: manual, from: marks.csv, columns: TA}
"""


def complaints(settings):
    return [each.message for each in jsonschema.Draft7Validator(SCHEMA).iter_errors(settings)]


def saved(folder, text):
    return write(folder, {"league.yaml": text}) / "league.yaml"


def samples():
    for file in sorted((ROOT / "configs").rglob("*.yaml")):
        yield pytest.param(file.read_text(), id=file.name)
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]:
        for block in re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL):
            if not block.startswith("distributed:"):  # Dask's settings
                yield pytest.param(block, id=page.name)


@pytest.mark.parametrize("text", list(samples()))
def test_every_sample_fits_the_schema(text):
    assert complaints({"game": "a plugin's"} | yaml.safe_load(text)) == []


def test_the_schema_allows_for_the_types_that_yaml_gives(tmp_path):
    assert load_league(saved(tmp_path, FULL)).seed == "007"
    assert complaints(yaml.safe_load(FULL)) == []


@pytest.mark.parametrize(
    "word",
    [
        *("game", "rounds", "max_bet", "one_card", "memory", "stages", "path", "excused"),
        *("per_day", "grace", "reason", "points", "zero_at", "columns", "substitute"),
    ],
)
def test_a_mistyped_word_is_refused_by_the_schema_as_by_cutcard(tmp_path, word):
    text = FULL.replace(word, f"{word}x", 1)
    assert complaints(yaml.safe_load(text))
    with pytest.raises(ConfigError, match=f"{word}x"):
        load_league(saved(tmp_path, text))


def test_a_local_plugins_parts_may_have_any_keys():
    criteria = [{"points": 1, "test": "mine", "word": "x"}]
    settings = {"game": "mine", "rules": {"x": 1}, "schedule": "ladder", "steps": 2}
    assert complaints(settings | {"grading": {"criteria": criteria}}) == []


def test_every_key_is_described():
    def keys(schema):
        if isinstance(schema, dict):
            yield from (
                schema["properties"].items() if "title" in schema and "properties" in schema else ()
            )
            schema = list(schema.values())
        for each in schema if isinstance(schema, list) else ():
            yield from keys(each)

    found = list(keys(SCHEMA))
    assert {"tables_each", "top", "against", "from", "min_bid", "grace"} <= dict(found).keys()
    assert [name for name, schema in found if not schema.get("description")] == []


def test_the_manual_has_every_key():
    page = (ROOT / "docs/reference/leagues.md").read_text()
    names = [*SCHEMA["properties"], *LimitKeys.model_fields, *PlayerKeys.model_fields]
    assert [name for name in names if not re.search(f"`{name}[`:]", page)] == []


def test_init_writes_the_schema_where_the_league_file_says(tmp_path):
    cutcard("init", "highlow", tmp_path)
    text = (tmp_path / "league.yaml").read_text()
    named = re.match(r"# yaml-language-server: \$schema=(\S+)\n", text)[1]
    assert json.loads((tmp_path / named).read_text()) == SCHEMA
    assert json.loads(cutcard("schema").stdout) == SCHEMA
    jsonschema.Draft7Validator.check_schema(SCHEMA)
    assert complaints(yaml.safe_load(text)) == []


def test_the_public_keys_mean_the_same_once_they_are_written_out(tmp_path):
    real = load_league(saved(tmp_path, FULL.replace(", stacked_decks: [AS]", "")))
    packed = terms_of(real) | {"sandbox": "off", "opponents": ["builtin:basic"]}
    home = load_terms(saved(tmp_path, as_yaml(packed)))
    assert (home.terms, home.rotation) == (real.terms, "all")
    assert (home.terms.setup.chips, home.terms.limits.log) == (77, 1536)
    assert home.for_others.command == ("node", "my bot.js")


def test_a_key_stays_out_of_the_kit_unless_it_is_among_the_public_ones(tmp_path, monkeypatch):
    class MoreKeys(LeagueKeys):
        answer: int = key("Only for the staff", 0)

    monkeypatch.setattr("cutcard.load.LeagueKeys", MoreKeys)
    league = load_league(saved(tmp_path, FULL + "answer: 42"))
    packed = terms_of(league)
    assert (league.keys.answer, packed["chips"]) == (42, 77)
    assert packed.keys().isdisjoint({"answer", "seed", "zip_password", "grading", "contestants"})
    assert "stacked_decks" not in packed["rules"]
