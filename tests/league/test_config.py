"""League files: as people really save them, and as they get them wrong."""

import pytest

from cutcard import ConfigError, load_league
from helpers import cutcard, player, write

CLEAN = """\
game: blackjack
rounds: 1000
rules:
  max_bet: 50
limits: {move: 500ms, memory: 256MB}
seed: demo
contestants:
  - players/new.py
  - builtin:never_bust
"""


@pytest.fixture
def load(tmp_path):
    write(tmp_path, {"players/new.py": player(), "players/other.py": player()})

    def load(text):
        return load_league(write(tmp_path, {"league.yaml": text}) / "league.yaml")

    return load


def meaning(league):
    players = [(entry.id, entry.builtin, entry.path) for entry in league.contestants]
    return league.terms, league.seed, players, league.rotation, league.schedule


def errors(load, text):
    with pytest.raises(ConfigError) as caught:
        load(text)
    return [line.rpartition("league.yaml")[2] for line in str(caught.value).splitlines()]


@pytest.mark.parametrize(
    "saved",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32")),
        ("# Gr\u00fc\u00dfe\n" + CLEAN).encode("cp1252"),
        "```yaml\n" + CLEAN + "```\n",
        "---\n" + CLEAN + "...\n",
        CLEAN + "name:\nplugins:\n\t\n",
        CLEAN + 'name: ""\nroster: ""\nchips: null\ngrading: ~\n',
        *(
            CLEAN.replace(old, new)
            for old, new in [
                ("\n", "\r\n"),
                ("\n", "\r"),
                ("\n", " \t\n"),
                ("  ", "\u00a0\u00a0"),
                ("blackjack", "BlackJack"),
                ("game: ", "Game:\t"),
                ("max_bet", "max-bet"),
                ("1000", "1_000"),
                ("1000", "1,000"),
                ("1000", '"1000"'),
                ("500ms", "0.5"),
                ("500ms", "0.5 seconds"),
                ("256MB", "256 mb"),
                ("256MB", "0.25GB"),
                ("demo", "\u201cdemo\u201d"),
                ("players/new.py", r"players\new.py"),
                ("players/new.py", r".\players\new.py"),
                ("players/new.py", r'"players\new.py"'),
                ("players/new.py", r'"players\\new.py"'),
                ("players/new.py", "players/n*.py"),
                ("builtin:never_bust", "builtin: Never-Bust"),
            ]
        ),
    ],
)
def test_a_file_as_people_save_it_means_the_same(load, saved):
    assert meaning(load(saved)) == meaning(load(CLEAN))


def test_the_clean_file_means_what_it_says(load):
    terms = load(CLEAN).terms
    assert (terms.setup.rounds, terms.setup.seats, terms.setup.rules["max_bet"]) == (1000, 2, 50)
    assert (terms.limits.move, terms.limits.match, terms.limits.memory) == (0.5, 100, 2**28)


def test_ids_and_seeds_stay_as_typed(load):
    ids = ["0012345", "12e3", "no", "null", "1.10", "2026-01-01"]
    listed = "".join(f"  - {{id: {id_}, path: builtin:drone}}\n" for id_ in ids)
    league = load(f"game: highlow\nseed: 007\nsandbox: off\ncontestants:\n{listed}")
    assert [entry.id for entry in league.contestants] == ids
    assert (league.seed, league.sandbox) == ("007", "off")


def test_keys_of_another_schedule_are_ignored_with_a_warning(load):
    league = load(CLEAN + "opponents: [builtin:basic]\ntables_each: 3")
    assert meaning(league) == meaning(load(CLEAN)) and not league.others
    assert [(note.code, note.facts.get("key")) for note in league.notes] == [
        ("idle_opponents", None),
        ("idle_key", "tables_each"),
    ]


def test_anchors_and_merges_work(load):
    text = "game: highlow\ncontestants:\n- &a {id: a, path: players/new.py}\n- {<<: *a, id: b}"
    assert [(e.id, e.path.name) for e in load(text).contestants] == [
        ("a", "new.py"),
        ("b", "new.py"),
    ]


def test_an_anchors_name_may_be_given_again(load):
    text = "game: highlow\nname: &a one\nzip_password: &a two\nseed: *a\ncontestants: players/*.py"
    assert load(text).seed == "two"


def test_wrong_settings_are_reported_before_the_download_is_opened(load, tmp_path):
    write(tmp_path, {"all.zip": "not a zip"})
    text = CLEAN + "submissions: all.zip\n"
    assert [each[:16] for each in errors(load, text)] == [":10: submissions"]
    assert errors(load, text + "deals: 0") == [":11: deals: must be at least 1, not 0"]


def test_every_error_comes_at_once_with_its_line(load):
    text = """\
game: blackjack
ronuds: 10
chips: lots
max_bet: 5
rules: {min_bet: 0, split_aces: onecrd, stacked_decks: [AS 10H AS], max_bt: 3}
rotation: cylic
limits: {move: soon, memory: 256}
seats: 9
contestants:
  - players/nwe.py
  - builtin:basc
  - players/*.java
  - players/new.py
  - {id: new, path: players/other.py}
  - {id: x, path: players, command: [no-such-program]}
  - {id: y}
seats: 2
"""
    assert errors(load, text) == [
        ":2: ronuds: unknown key; did you mean rounds?",
        ":3: chips: must be a whole number, not lots",
        ":4: max_bet: belongs under `rules:`",
        ":5: rules.split_aces: cannot be onecrd; did you mean one_card?",
        ":5: rules.max_bt: unknown key; did you mean max_bet?",
        ":5: rules.min_bet: must be at least 1",
        ":5: rules.stacked_decks: AS is in deck 1 more than once",
        ":5: rules.stacked_decks: 10H in deck 1 is not a card: write a rank from A23456789TJQK, then a suit from CDHS",
        ":6: rotation: cannot be cylic; did you mean cyclic?",
        ":7: limits.move: must be a time above zero, such as 1s, 500ms or 0.5, not soon",
        ":7: limits.memory: must be a size with its unit, such as 256MB, not 256",
        ":8: seats: must be from 1 to 6 in this game, not 9",
        ":10: contestants: there is no file or folder players/nwe.py; did you mean new.py?",
        ":11: contestants: there is no built-in player called basc; did you mean basic?",
        ":12: contestants: nothing matches players/*.java",
        errors(load, text)[15],
        ":15: contestants.command: `no-such-program` is not installed, or is not on PATH",
        ":16: contestants.path: is missing: give the player's file, folder or zip",
        ":17: seats: is given twice; see line 8",
    ]
    assert errors(load, text)[15].startswith(":14: contestants: the id new is already taken")


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLEAN.replace("  max_bet", "\tmax_bet"), ":4: there is a tab in the indentation"),
        (CLEAN.replace("1000", "1.000"), "must be a whole number"),
        (CLEAN.replace("1000", "0"), "must be at least 1"),
        (CLEAN.replace("1000", "9" * 5000), ":2: rounds"),
        (CLEAN.replace("1000", "[1]"), "must be a whole number"),
        (CLEAN.replace("rounds: ", "rounds:"), ":2: not valid YAML"),
        (CLEAN.replace("move: ", "move:"), "needs a space after the colon"),
        (CLEAN.replace("256MB}", "256MB"), ":5: not valid YAML"),
        (CLEAN.replace("players/new.py", "*.py"), "in quotes"),
        (CLEAN.replace("players/new.py", r'"C:\Users\x.py"'), "single quotes"),
        (CLEAN.replace("players/new.py", "."), "a copy of this league file"),
        (CLEAN.replace("players/new.py", "basic"), "did you mean builtin:basic?"),
        (CLEAN.replace("players/new.py", "x" * 5000), "there is no file or folder"),
        (CLEAN.replace("blackjack", "poker"), "choose from blackjack, highlow"),
        (CLEAN.replace("demo", "!!python/object/apply:os.getpid []"), "tags are not supported"),
        (CLEAN + "---\ngame: highlow", "a second document"),
        (CLEAN + "plugins: [gone.py]", "no file or folder gone.py"),
        ("", "game: is missing"),
        (CLEAN.replace("blackjack", '""'), ":1: game: there is no game"),
        (CLEAN + 'grading: {criteria: {points: 1, test: ""}}', "test: must not be empty"),
        (CLEAN + "preload: {a: b}", "preload: must be a list"),
        (CLEAN.replace("256MB", "10MB"), ":5: limits.memory: must be at least 48 MB"),
        ("- a list", "must be `key: value` lines"),
        (b"PK\x03\x04\x01\x02", "not text"),
        (CLEAN.replace("players/new.py", '{path: ""}'), ":8: contestants.path: is missing"),
        (CLEAN + "max_bet: 1\nRounds: 5", "is given twice"),
        (CLEAN + "submissions: playres", ":10: submissions: there is no file or folder playres"),
        ("a: &a [*a]", "is not defined above"),
        ("a: " + "[" * 30 + "]" * 30, ":1: the nesting is deeper than the limit of 20"),
        ("#" * 600_000, "larger than the limit of 512 KB"),
        ("a: " + "[" * 100_000, "deeper than the limit of 20"),
        (BOMB, "past the limit of 50,000 values"),
    ],
    ids=lambda value: value[-30:] if isinstance(value, str) else "",
)
def test_an_error_names_its_cause(load, text, words):
    assert words in "\n".join(errors(load, text))


def test_a_wrong_config_exits_with_2_before_anything_is_made(tmp_path):
    file = (
        write(
            tmp_path, {"l.yaml": "game: highlow\nronuds: 3\n\x1b: 1".replace("\x1b", '"\\x1b[2J"')}
        )
        / "l.yaml"
    )
    done = cutcard("run", file, status=2)
    assert f"{file}:2: ronuds: unknown key; did you mean rounds?" in done.stderr
    assert "Traceback" not in done.stderr and "\x1b" not in done.stderr and not done.stdout
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("1,000", 1000),
        ("1_000", 1000),
        ("12,5", 12.5),
        ("-0,150", -0.15),
        ("-1,000,000", -1e6),
        ("1,000.5", 1000.5),
    ],
)
def test_a_number_in_a_rubric_may_be_typed_as_anywhere_else_even_inside_braces(load, typed, meant):
    criterion = f"{{zero_at: -2000000, full_at: {typed}, points: 1,000, test: score}}"
    league = load(
        CLEAN.replace("\n  max_bet: 50", " {max_bet: 1,000}")
        + f"grading:\n  criteria: [{criterion}]"
    )
    [read] = league.rubric.criteria
    assert (read.settings[1], read.points, league.terms.setup.rules["max_bet"]) == (
        meant,
        1000,
        1000,
    )


def test_a_comma_in_text_inside_braces_is_explained(load):
    grading = "grading:\n  criteria: [{points: 1, test: loads}]\n  overrides: {new: {points: 1, reason: late, but excused}}"
    [error] = errors(load, CLEAN + grading)
    assert "but excused" in error and "needs quotation marks" in error
