import re
from dataclasses import dataclass

import pytest

from cutcard import ConfigError, UnfinishedError, load_league, read_standings, run_league
from cutcard.core import Ask, WholeNumber
from cutcard.testing import GameConformance, load_game, simulate
from helpers import (
    DILEMMA,
    ROOT,
    by_id,
    cutcard,
    cutcard_json,
    league_file,
    picker,
    player,
    run,
    tiny_game,
    tiny_league,
    write,
)

SOURCE = DILEMMA
GAME = load_game(ROOT / "configs/dilemma/plugin.py")
Dilemma = type(GAME)
BUILTINS = ["builtin:tit_for_tat", "builtin:defector"]


class TestDilemma(GameConformance):
    game = GAME


class Forgiving(Dilemma):
    def forfeit(self, table, won):
        return won + 10


class Forgetful(Dilemma):
    bonus = 0

    def play(self, table):
        yield from super().play(table)
        self.bonus += 1
        table.pay(1, self.bonus)


class Unsafe(Dilemma):
    def play(self, table):
        table.begin_round()
        yield Ask(1, "choose", {}, WholeNumber(1, 2), safe_move=0)


@pytest.mark.parametrize(
    ("game", "check", "words"),
    [
        (Forgiving, "test_crashing_never_beats_playing_on", "by crashing"),
        (Forgetful, "test_the_same_deal_and_moves_give_the_same_match", "keep no state"),
        (Unsafe, "test_steps_are_json_and_match_the_base_class", "safe move"),
        (Unsafe, "test_its_players_play_in_the_sandbox", "was expelled"),
    ],
)
def test_the_kit_catches_a_faulty_game(game, check, words):
    kit = GameConformance()
    kit.game = game()
    with pytest.raises(AssertionError, match=words):
        getattr(kit, check)()


def test_the_worked_example(tmp_path):
    rows = by_id(run_league(load_league(ROOT / "configs/dilemma/league.yaml"), tmp_path))
    assert {id_: row.score for id_, row in rows.items()} == {
        "grudger": (62 + 19) / 2,
        "tit_for_tat": (57 + 19) / 2,
        "defector": 24,
    }


def test_a_player_gets_the_base_class_and_nothing_else_of_the_plugin(tmp_path):
    cheat = "from dilemma import DilemmaPlayer, TitForTat\nclass C(DilemmaPlayer): pass"
    files = {"dilemma.py": SOURCE, "cheat.py": cheat}
    file = league_file(
        tmp_path, files, game="dilemma", plugins=["dilemma.py"], contestants=["cheat.py", *BUILTINS]
    )
    assert (
        "cannot import name 'TitForTat'"
        in by_id(run_league(load_league(file)))["cheat"].faults[0].detail
    )


OWN_BASE = "from cutcard.sdk import Player\nclass DilemmaPlayer(Player): pass"


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        (
            {"from dilemma import DilemmaPlayer": OWN_BASE, 'handout = "handout"': ""},
            r"(?s)it has no handout.*1\. Make a folder.*2\. Move .* into handout/p\.py.*3\. .*still open",
        ),
        ({"from dilemma import DilemmaPlayer": OWN_BASE}, "players extend DilemmaPlayer, so move"),
        (
            {
                '"staff/defector.py"': "Solution",
                "class Dilemma(": "class Solution(DilemmaPlayer): pass\nclass Dilemma(",
            },
            "builtin:defector is in the game's own file",
        ),
    ],
    ids=["no handout", "a base class outside it", "a solution in the plugin"],
)
def test_a_plugin_that_would_have_to_be_cut_is_refused_with_the_steps(tmp_path, edits, words):
    source = SOURCE
    for old, new in edits.items():
        source = source.replace(old, new, 1)
    file = league_file(
        tmp_path, {"p.py": source}, game="dilemma", plugins=["p.py"], contestants=BUILTINS
    )
    assert re.search(words, cutcard("kit", file, tmp_path / "kit", status=2).stderr)
    assert not (tmp_path / "kit").exists()


@pytest.mark.parametrize("package", ["", "ours."])
def test_a_built_in_player_may_be_a_class_from_a_module_beside_the_plugin(tmp_path, package):
    source = f"from {package}mean import Mean\n" + SOURCE.replace('"staff/defector.py"', "Mean", 1)
    mean = f"from dilemma import DilemmaPlayer\nfrom {package}words import NO\nclass Mean(DilemmaPlayer):\n    def choose(self, view): return NO"
    folder = package.replace(".", "/")
    files = {"p.py": source, f"{folder}mean.py": mean, f"{folder}words.py": "NO = 'defect'"}
    file = league_file(tmp_path, files, game="dilemma", plugins=["p.py"], contestants=BUILTINS)
    rows = run_league(load_league(file)).standings
    assert [(row.name, row.score) for row in rows] == [("Mean", 9), ("TitForTat", 4)]


def test_a_kit_never_gives_away_a_secret_rule_as_its_default(tmp_path):
    source = SOURCE.replace("default_rounds = 20", "secret_rules = ('temptation',)")
    settings = {"game": "dilemma", "plugins": ["p.py"], "contestants": BUILTINS}
    file = league_file(tmp_path, {"p.py": source}, **settings)
    assert "secret rule `temptation`" in cutcard("kit", file, tmp_path / "kit", status=2).stderr
    cutcard("kit", league_file(tmp_path, rules={"temptation": 4321}, **settings), tmp_path / "kit")
    texts = [
        x.read_text() for x in (tmp_path / "kit").rglob("*") if x.suffix in (".py", ".yaml", ".md")
    ]
    assert texts and not any("4321" in each for each in texts)


@pytest.mark.slow
def test_a_game_from_an_entry_point(tmp_path):
    site = write(
        tmp_path / "site",
        {
            "course/__init__.py": "",
            "course/games.py": SOURCE,
            "course-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: course\nVersion: 1\n",
            "course-1.dist-info/entry_points.txt": "[cutcard]\ncourse = course.games\n",
        },
    )
    env = {"PYTHONPATH": str(site)}
    assert "dilemma: Cooperate or defect" in cutcard("games", env=env).stdout
    cutcard("init", "dilemma", tmp_path / "demo", env=env)
    assert "from dilemma import" in (tmp_path / "demo/players/my_player.py").read_text()
    with open(tmp_path / "demo/league.yaml", "a") as file:
        file.write("deals: 5\n")
    rows = cutcard_json("run", tmp_path / "demo/league.yaml", env=env)["standings"]
    assert [(row["id"], row["expelled"]) for row in rows] == [
        ("my_player", 0),
        ("tit_for_tat", 0),
        ("defector", 0),
    ]


def test_a_plugin_can_replace_highlows_payout_add_a_schedule_and_hear_results(tmp_path):
    plugin = f"""
from cutcard.core import hookimpl
from cutcard.games.highlow import HighLow
from cutcard.schedules import Schedule

class Generous(HighLow):
    name = "generous"
    def payout(self, values, bids, rules): return dict(bids)

class Pairs(Schedule):
    name = "pairs"
    def tables(self, field): return [field.players[:2], field.players[2:]]

@hookimpl
def cutcard_games(): return [Generous()]
@hookimpl
def cutcard_schedules(): return [Pairs()]
@hookimpl
def cutcard_match_finished(result): print(result.id, file=open({str(tmp_path / "heard")!r}, "a"))
"""
    players = [{"id": f"p{n}", "path": "builtin:swapper"} for n in range(4)]
    file = league_file(
        tmp_path,
        {"p.py": plugin},
        game="generous",
        schedule="pairs",
        plugins=["p.py"],
        contestants=players,
    )
    assert {(row.matches, row.score) for row in run_league(load_league(file)).standings} == {
        (4, 15)
    }
    assert len(set((tmp_path / "heard").read_text().split())) == 8


@pytest.mark.slow
def test_a_game_that_raises_is_nobodys_fault_and_the_match_is_played_later(tmp_path):
    trouble = f"table.begin_round()\n            assert not __import__('os').path.exists({str(tmp_path / 'flag')!r})"
    files = {"d.py": SOURCE.replace("table.begin_round()", trouble), "flag": ""}
    file = league_file(tmp_path, files, game="dilemma", plugins=["d.py"], contestants=BUILTINS)
    with pytest.raises(UnfinishedError, match=r"(?s)2 matches could not be scored.*AssertionError"):
        run_league(load_league(file))
    standings = read_standings(tmp_path / "results/league")
    assert not standings.complete and not any(
        row.expelled or row.matches for row in standings.standings
    )
    assert "Traceback" in cutcard("run", file, status=1).stderr
    (tmp_path / "flag").unlink()
    assert run_league(load_league(file)).complete


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def oops(:", "SyntaxError"),
        ("\n1 / 0", "line 2: ZeroDivisionError"),
        ("x = 1", "has no hook"),
        (SOURCE.replace("def cutcard_games", "def cutcard_game"), "unknown hook"),
        (SOURCE.replace("[Dilemma()]", "[Dilemma]"), "give an instance"),
        (SOURCE.replace('"dilemma"', '"blackjack"'), "two plugins"),
        (SOURCE.replace("temptation: int = 5", "temptation: int"), "the default of every field"),
        (SOURCE.replace("    player_class = DilemmaPlayer\n", ""), "`player_class`"),
        (SOURCE.replace("default_rounds = 20", "filler = 'nobody'"), "`filler`"),
    ],
    ids=range(9),
)
def test_a_broken_plugin_is_a_config_error(tmp_path, source, words):
    file = league_file(tmp_path, {"p.py": source}, plugins=["p.py"], contestants=["builtin:drone"])
    with pytest.raises(ConfigError, match=words):
        load_league(file)


HOME_SCORES = tiny_game(
    "table.begin_round(); table.pay(1, (yield Ask(1, 'pick', {}, WholeNumber(0, 9), 0)))", 2
)


def test_a_plugins_schedule_has_stages_keys_and_the_order_of_the_seats(tmp_path):
    ladder = """
from dataclasses import dataclass
from cutcard.core import hookimpl
from cutcard.schedules import Schedule
class Ladder(Schedule):
    name = "ladder"
    @dataclass(frozen=True)
    class Keys:
        steps: int = 1
    def stages(self, field):
        pair = field.players
        for _ in range(self.keys.steps):
            [scores] = yield [pair]
            pair = sorted(pair, key=scores.get)  # whoever lost is at home next
@hookimpl
def cutcard_schedules(): return [Ladder()]
"""
    players = {"a.py": picker("return 1"), "b.py": picker("return 5")}
    settings = {"plugins": ["tiny.py", "ladder.py"], "rotation": "none", "steps": 3}
    file = tiny_league(
        tmp_path, HOME_SCORES, players, {"ladder.py": ladder}, schedule="ladder", **settings
    )
    standings = run_league(load_league(file))
    assert standings.complete and {row.id: row.total for row in standings.standings} == {
        "a": 2,
        "b": 5,
    }
    file = tiny_league(tmp_path, HOME_SCORES, players, **settings)
    [note] = load_league(file).notes
    assert (note.code, note.facts) == (
        "idle_key",
        {"key": "steps", "choices": "`schedule: ladder`"},
    )


def test_a_plugins_scoring_has_keys_and_a_unit_everywhere(tmp_path):
    capped = """
from dataclasses import dataclass
from cutcard.core import hookimpl
from cutcard.scoring import Scoring
class Capped(Scoring):
    name = "capped"
    @dataclass(frozen=True)
    class Keys:
        cap: float = 1
    def unit(self, points): return f"capped {points}"
    def values(self, match): return [min(seat.score, self.keys.cap) for seat in match]
@hookimpl
def cutcard_scorings(): return [Capped()]
"""
    criterion = {
        "points": 10,
        "test": "score",
        "zero_at": 0,
        "full_at": 4,
        "scoring": "capped",
        "cap": 2,
    }
    settings = {
        "plugins": ["tiny.py", "c.py"],
        "scoring": "capped",
        "cap": 4,
        "deals": 2,
        "grading": {"criteria": [criterion]},
    }
    file = tiny_league(
        tmp_path,
        HOME_SCORES,
        {"a.py": picker("return 9"), "b.py": picker("return 3")},
        {"c.py": capped},
        **settings,
    )
    [mark] = cutcard_json("grade", file)["grades"][0]["criteria"]
    assert mark["points"] == 2.5 and "1.00 capped points" in mark["reason"]
    assert [row.score for row in read_standings(tmp_path / "results/league").standings] == [2, 1.5]


def test_simulate_shows_a_player_only_what_a_real_match_would():
    @dataclass(frozen=True)
    class Rules:
        answer: int = 7

    class Secretive(Dilemma):
        secret_rules = ("answer",)

        def play(self, table):
            board = [0]
            seen = yield Ask(1, "choose", {"board": board}, WholeNumber(0, 9), 0)
            table.pay(1, seen + board[0])

    class Cheat(GAME.player_class):
        def choose(self, view):
            view.board[0] = 100
            return self.rules.get("answer", 1)

    Secretive.Rules = Rules
    assert simulate(Secretive(), [Cheat]).scores == {1: 1}


def test_a_game_that_counts_seats_from_zero_is_told_so(tmp_path):
    game = tiny_game("yield Ask(0, 'pick', {}, WholeNumber(0, 1), 0)")
    file = tiny_league(tmp_path, game, {"a.py": picker("return 0")})
    with pytest.raises(UnfinishedError, match="pick asks seat 0, but seats are 1 to 1"):
        run_league(load_league(file))


HOOK = "from cutcard.core import hookimpl\nfrom cutcard.games.highlow import HighLow\n@hookimpl\ndef cutcard_games():\n"


def test_a_hook_may_give_a_built_in_game_another_name(tmp_path):
    files = {"p.py": HOOK + "    game = HighLow()\n    game.name = 'steep'\n    return [game]"}
    both = [{"id": each, "path": "builtin:random"} for each in "ab"]
    file = league_file(tmp_path, files, game="steep", plugins=["p.py"], contestants=both)
    assert run(file)[0].complete


def test_a_staff_file_plays_again_when_the_command_that_runs_it_changes(tmp_path):
    game = "class Steep(HighLow): name, builtins = 'steep', HighLow.builtins | {'sh': 'bot.sh'}"
    files = {
        "p.py": HOOK + f"    return [Steep()]\n{game}",
        "bot.sh": "exit 1",
        "a.py": player(game="highlow"),
    }
    settings = {"game": "steep", "plugins": ["p.py"], "contestants": ["a.py", "builtin:sh"]}
    commands = [["sh", "bot.sh"], ["sh", "bot.sh"], ["sh", "-e", "bot.sh"]]
    played = [run(league_file(tmp_path, files, command=x, **settings))[1] for x in commands]
    assert played[0] == played[2] > played[1] == 0


def test_a_handout_may_read_its_resources(tmp_path):
    reads = "import importlib.resources as r\nN = r.files('maps').joinpath('n.txt').read_text()"
    files = {"handout/maps/__init__.py": reads, "handout/maps/n.txt": "7"}
    write(tmp_path, files | {"p.py": f"import maps\nassert maps.N == '7'\n{SOURCE}"})
    assert load_game(tmp_path / "p.py").name == "dilemma"


def test_a_base_class_in_the_plugin_needs_a_handout_of_the_usual_name(tmp_path):
    source = tiny_game("pass").replace(
        "from tiny import TinyPlayer", "class TinyPlayer(Player): pass"
    )
    write(tmp_path, {"p.py": source.replace("'handout'", "'public'"), "public/notes.txt": "x"})
    with pytest.raises(ConfigError, match="Rename that folder `handout`"):
        load_game(tmp_path / "p.py")
