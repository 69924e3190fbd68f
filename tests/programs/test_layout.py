"""Students' own names and layout: what they handed in is there, and a doubt holds the mark."""

import pytest

from cutcard import ConfigError, load_league
from cutcard.core.faults import Reason
from cutcard.core.paths import matches
from cutcard.programs.entry import NO_RECIPE, Entry
from cutcard.programs.hosted import Hosted
from cutcard.programs.intake.files import Guess, Submission, Unreadable, items_of
from cutcard.programs.reading import SubmissionReader
from cutcard.programs.snapshots import read_tree
from helpers import cutcard, cutcard_json, league_file, player, write, zipped

PLUGIN = """
from cutcard.core import hookimpl
from cutcard.hosting import HostedGame, Program
{before}
class Toy(HostedGame):
    name, handout, min_seats, max_seats, worst, best = "toy", "handout", 1, 1, 0, 10
    entry = {entry}
    editable = {editable}
    def run(self, table, seats):
        seat = seats[0]
        return [int({score})]

@hookimpl
def cutcard_games(): return [Toy()]
"""
BASE = {"base.py": "class Base:\n    def think(self): return 0\n"}
MAKES = 'seat.make("base:Base").think()'
CALLS = 'seat.call("agent:think")'
SCORE = {"name": "Score", "points": 10, "test": "score", "zero_at": 0, "full_at": 10}


def bot(name, answer=10, before="", base="Base"):
    return f"from base import Base\n{before}\nclass {name}({base}):\n    def think(self): return {answer}\n"


def thinks(answer, before=""):
    return f"{before}\ndef think(): return {answer}\n"


def course(folder, entry, handout, work=None, score=CALLS, editable=None, before="", **settings):
    entry = entry if entry.startswith("[") else repr(entry)
    files = {"plugin.py": PLUGIN.format(entry=entry, editable=editable, score=score, before=before)}
    files |= {f"handout/{name}": text for name, text in handout.items()}
    work = work or {"ann": {"notes.txt": ""}}
    files |= {f"in/{id_}.zip": zipped(own) for id_, own in work.items()}
    usual = {"game": "toy", "plugins": ["plugin.py"], "rounds": None, "submissions": "in"}
    usual |= {"schedule": "gauntlet", "deals": 2, "grading": {"criteria": [SCORE]}}
    return league_file(folder, files, **usual | settings)


def marks(file):
    """Each student's points, or else the codes of the notes that hold them."""
    grades = cutcard_json("grade", file)["grades"]
    held = {x["id"]: {note["code"] for note in x["notes"] if note["holds"]} for x in grades}
    return {x["id"]: held[x["id"]] if x["points"] is None else x["points"] for x in grades}


def reader(folder, entry, handout, **options):
    """Gives a function that reads a submission, and starts no process."""
    game = load_league(course(folder, entry, handout, **options)).game

    def read(files, id_="s11", chosen=""):
        items = items_of({name: text.encode() for name, text in files.items()})
        into = Submission()
        SubmissionReader(game, [Hosted()], NO_RECIPE, None).read(
            Entry(id_, items=items, player=chosen), into
        )
        return into

    return read


def guesses(submission):
    return {note.code for note in submission.repairs} & {*Guess}


def refusal(read, files):
    with pytest.raises(Unreadable) as raised:
        read(files)
    return raised.value


def test_the_students_subclass_plays_whatever_it_and_its_file_are_called(tmp_path):
    work = {
        "plain": {"bot11.py": bot("Bot11")},
        "helper": {"bot.py": bot("Bot", "TEN", "from sums import TEN"), "sums.py": "TEN = 10"},
        "inplace": {"agent.py": bot("Starter", 4)},
        "builds": {"mine.py": bot("Mine", 10, "from agent import Starter", "Starter")},
        "apart": {"agent.py": "from mine import *", "mine.py": bot("Mine")},
        "s11": {"agent.py": bot("Starter", 2), "bot_s11.py": bot("Mine")},
        "s12": {"agent.py": bot("Old", 1) + bot("BotS12")},
        "two": {"agent.py": bot("One", 1) + bot("Two")},
        "told": {"a.py": bot("One", 1), "b.py": bot("Two")},
        "none": {"agent.py": "class Mine: pass"},
    }
    handout = BASE | {"agent.py": bot("Starter", 1)}
    file = course(
        tmp_path, "agent.py", handout, work, MAKES, contestants=[{"id": "told", "player": "Two"}]
    )
    assert marks(file) == dict.fromkeys(work, 10) | {
        "inplace": 4,
        "s11": {"passed_over"},
        "builds": {"picked"},
        "two": {"several_players"},
        "none": 0,
    }
    [feedback] = (tmp_path / "results").rglob("feedback/none.*")
    assert "define one subclass of Base" in feedback.read_text()


def test_under_a_pattern_the_player_keeps_its_name_and_the_engine_its_files(tmp_path):
    handout = BASE | {
        "rules.py": "TOP = 10",
        "sample.py": bot("Sample", 1),
        "demo.py": "import sample",
    }
    top = bot("Ann", "TOP * (__name__ == 'ann')", "from rules import TOP")
    work = {
        "ann": {"ann.py": top, "demo.py": "import ann"},
        "cheat": {"ann.py": top, "rules.py": "TOP = 3"},
        "inplace": {"sample.py": bot("Sample", 7)},
        "sampler": {"mine.py": bot("Mine", "Sample().think() + 1", "from sample import Sample")},
        "chosen": {"a.py": bot("Mine", 1), "b.py": bot("Mine", 6)},
    }
    options = {"score": MAKES, "editable": []}
    options |= {"before": "import rules", "contestants": [{"id": "chosen", "player": "b.py"}]}
    file = course(tmp_path, "*.py", handout, work, **options)
    assert marks(file) == {"ann": 10, "cheat": 10, "inplace": 7, "sampler": 2, "chosen": 6}
    file.write_text(file.read_text().replace("b.py", "a.py"))
    assert marks(file)["chosen"] == 1


def test_under_a_pattern_the_starters_name_calls_the_students_file(tmp_path):
    work = {"ann": {"bots/t_7/bot.py": thinks(10)}, "bob": {"bots/t_8/bot.py": "def ponder(): 1"}}
    score, handout = 'seat.call("bots.t_0.bot:think")', {"bots/t_0/bot.py": thinks(5)}
    assert marks(course(tmp_path, "bots/t_*/bot.py", handout, work, score)) == {"ann": 10, "bob": 0}


def test_a_pattern_that_fits_two_players_is_never_settled_by_chance(tmp_path):
    handout = BASE | {"agents/sample.py": bot("Sample", 1), "agents/__init__.py": ""}
    read = reader(tmp_path, "agents/*.py", handout, score=MAKES)
    error = refusal(read, {"a.py": bot("A"), "b.py": bot("B"), "sums.py": ""})
    assert error.reason == Reason.SEVERAL_PLAYERS and "a.py, b.py." in str(error)
    assert refusal(read, {"agents/sample.py": bot("Sample"), "agents/b.py": bot("B")})
    assert refusal(read, {"a.py": bot("A"), "b.py": "from a import A\nclass B(A): pass"})
    assert refusal(read, {"base.py": bot("A"), "__init__.py": "x = 1"}).reason == Reason.NO_PLAYER
    assert "leads outside" in str(refusal(read, {"../agents/a.py": bot("A")}))
    for files, file, doubts in [
        ({"hw/a.py": bot("A", 1, "import sums"), "hw/sums.py": ""}, "agents/a.py", set()),
        ({"a.py": bot("A"), "train.py": "import a"}, "agents/a.py", {Guess.PICKED}),
        ({"a.py": bot("A"), "bot_s11.py": bot("B")}, "agents/bot_s11.py", set()),
        ({"agents/a.py": bot("A"), "train.py": ""}, "agents/a.py", set()),
        ({"agents/a.py": bot("A"), "best.py": bot("B")}, "agents/a.py", {Guess.PASSED_OVER}),
        ({"a.py": bot("A"), "old/b.py": bot("B")}, "agents/a.py", {Guess.PASSED_OVER}),
        (handout | {"agents/a.py": bot("A")}, "agents/a.py", set()),
        (handout, "agents/sample.py", set()),
    ]:
        found = read(files)
        assert (found.entry, found.file, guesses(found)) == ("agents/*.py", file, doubts)


def test_a_programs_file_is_found_by_its_path_its_pattern_and_its_main(tmp_path):
    programs = """[
        Program("front/final.py", "python front/final.py"),
        Program("Bot*.java", "java {name}", build="javac {file}"),
        Program("*.c", "./bot", build="cc -o bot *.c"),
        Program("bot.cpp", "./bot", build="make"),
    ]"""
    read, main = reader(tmp_path, programs, {"rules.c": "int top;"}), "int main() {}"
    for files, file in [
        ({"brain/final.py": "BEST = 1", "front/final.py": "print(1)"}, "front/final.py"),
        ({"final.py": "BEST = 1", "front/final.py": "print(1)"}, "front/final.py"),
        ({"src/BotAnn.java": f"BotAid x; {main}", "src/BotAid.java": ""}, "BotAnn.java"),
        ({"Ann.java": main}, "Ann.java"),
        ({"aid.c": "", "play.c": main}, "play.c"),
        ({"aid.c": "", "play.c": "int move;"}, "aid.c"),
        ({"hw/Makefile": "bot: src/bot.cpp", "hw/src/bot.cpp": main}, "src/bot.cpp"),
    ]:
        found = read(files)
        assert (found.file, guesses(found)) == (file, set()) and len(found.files) >= len(files)
    assert "BotA.java, BotB.java" in str(
        refusal(read, {"BotA.java": main, "BotB.java": f"{main};"})
    )
    assert guesses(read({"BotAnn.java": main, "play.c": main})) == {Guess.PICKED}
    found = read({"play.c": main, "rules.c": "int top = 99;"})
    assert found.files.keys() == {"play.c"} and guesses(found) == {Guess.USES_CHANGED_COPY}


@pytest.mark.parametrize(
    ("editable", "mark"), [(None, {"uses_changed_copy"}), (["v*.py"], 10), ([], 0)]
)
def test_a_second_file_to_fill_in(tmp_path, editable, mark):
    handout = {"agent.py": thinks(0), "value.py": "def value(): return 0"}
    work = {"ann": {"agent.py": thinks("value()", "from value import value")}}
    work["ann"]["value.py"] = "def value(): return 10"
    file = course(tmp_path, "agent.py", handout, work, editable=editable)
    assert marks(file) == {"ann": mark}
    if editable is None:
        assert "value.py" in cutcard_json("grade", file)["grades"][0]["notes"][0]["text"]


HANDOUT = {
    "bots/agent.py": thinks(0),
    "lib/value.py": "def value(): return 0",
    "lib/search.py": "from lib import value",
    "board.py": "class Board:\n    def worth(self): return 0\n    def show(self): return ''\n",
    "maps/level1.txt": "0",
}
VALUE = "def value(): return 10"


def test_a_changed_copy_holds_the_mark_only_if_the_player_uses_it(tmp_path):
    read = reader(tmp_path, "bots/agent.py", HANDOUT, score='seat.call("bots.agent:think")')
    worth, show = (
        HANDOUT["board.py"].replace(*x) for x in [("return 0", "return 9"), ("''", "'x'")]
    )
    for code, copies, is_held in [
        ("import lib.search", {"lib/value.py": VALUE}, True),
        ("from lib import (\n  value)", {"value.py": VALUE}, True),
        ("board.worth()", {"board.py": worth}, True),
        ("open(f'maps/level{1}.txt')", {"maps/level1.txt": "9"}, True),
        ("value = 1", {"lib/value.py": VALUE, "run.py": "import lib.value"}, False),
        ("import lib.value", {"lib/value.py": "def value(): return 0  # to do"}, False),
        ("from . import value", {"bots/value.py": "def mine(): pass"}, False),
        ("board.worth()", {"board.py": show}, False),
    ]:
        found = read({"bots/agent.py": thinks(1, code)} | copies)
        assert (Guess.USES_CHANGED_COPY in guesses(found)) == is_held, code
        assert found.files.keys().isdisjoint(HANDOUT.keys() - {"bots/agent.py"})


def test_an_editable_file_is_taken_from_wherever_it_was_handed_in(tmp_path):
    read, own = reader(tmp_path, "bots/agent.py", HANDOUT, editable=["lib"]), thinks(1)
    for files in [
        {"agent.py": own, "value.py": VALUE},
        {"hw/team7/agent.py": own, "hw/lib/value.py": VALUE, "hw/board.py": "class Board: pass"},
    ]:
        found = read(files)
        assert found.files["lib/value.py"] == VALUE.encode() and "board.py" not in found.files
    two = {"agent.py": own, "a/value.py": VALUE, "b/value.py": f"{VALUE} + 1"}
    assert guesses(read(two)) == {Guess.PASSED_OVER}


@pytest.mark.parametrize("editable", [["valeu.py"], ["../plugin.py"], "*.txt"])
def test_an_editable_that_matches_nothing_is_refused(tmp_path, editable):
    with pytest.raises(ConfigError, match="its `editable` has"):
        load_league(course(tmp_path, "bots/agent.py", HANDOUT, editable=repr(editable)))


def test_an_editable_file_keeps_to_the_rules_on_imports(tmp_path):
    handout = {"agent.py": thinks(0), "value.py": "VALUE = 0"}
    work = {"ann": {"agent.py": thinks("VALUE", "from value import VALUE")}}
    work["ann"]["value.py"] = "import heapq\nVALUE = 10"
    file = course(
        tmp_path, "agent.py", handout, work, editable=["value.py"], imports={"deny": ["heapq"]}
    )
    assert marks(file) == {"ann": 0}


def test_a_teams_folder_is_there_under_its_own_name(tmp_path):
    starter = {"bots/team00/bot.py": thinks(0)}
    circle = "from bots.team23.aid import best\nTEN = 10"
    work = {
        "opens": starter
        | {
            "bots/team17/bot.py": thinks("int(open('bots/team17/t').read())"),
            "bots/team17/t": "10",
        },
        "circle": {
            "team23/bot.py": thinks("best()", circle),
            "team23/aid.py": "import bots.team23.bot as bot\ndef best(): return bot.TEN",
        },
        "team5": {"bot.py": thinks("TEN", "from bots.team5.aid import TEN"), "aid.py": "TEN = 10"},
        "shares": {
            "hw/bots/team6/bot.py": thinks("TEN", "from bots.common import TEN"),
            "hw/bots/common.py": "TEN = 10",
        },
    }
    file = course(
        tmp_path, "bots/team00/bot.py", starter, work, 'seat.call("bots.team00.bot:think")'
    )
    assert marks(file) == dict.fromkeys(work, 10)


def test_data_beside_the_entrys_folder_is_where_the_code_looks(tmp_path):
    paths = {
        "up": "'../data/w.txt'",
        "top": "'data/w.txt'",
        "own": "'src/w.txt'",
        "file": "__import__('pathlib').Path(__file__).resolve().parents[1] / 'data' / 'w.txt'",
    }
    data = {"hw/data/w.txt": "10", "hw/src/w.txt": "10"}
    work = {x: data | {"hw/src/agent.py": thinks(f"open({y}).read()")} for x, y in paths.items()}
    work["named"] = {"ann.py": thinks("aid.ten()", "import aid\nN = []\nN.append(10)")}
    work["named"]["aid.py"] = "def ten():\n    import ann\n    return ann.N[0]"
    assert marks(course(tmp_path, "agent.py", {"agent.py": thinks(0)}, work)) == dict.fromkeys(
        work, 10
    )


def test_what_no_code_names_stays_out_so_that_it_replays_nothing(tmp_path):
    read = reader(tmp_path, "agent.py", {"agent.py": thinks(0)})
    files = {
        "hw3/src/agent.py": thinks("'passed the tests'"),
        "hw3/README.md": "",
        "hw3/tests/t.py": "import src",
    }
    assert read(files).files.keys() == {"agent.py"}


@pytest.mark.needs("cc")
def test_a_header_beside_the_entrys_folder_is_included(tmp_path):
    main = '#include "../include/ten.h"\n#include <stdio.h>\nint main() { printf("%d", TEN); }'
    work = {"bob": {"src/player.c": main, "include/ten.h": "#define TEN 10"}}
    entry = '[Program("player.c", "./player", build="cc -o player player.c")]'
    assert marks(course(tmp_path, entry, {"README": "Print 10."}, work, "seat.run()")) == {
        "bob": 10
    }


def test_a_test_finds_the_module_of_a_built_in_game_under_the_starters_name(tmp_path):
    code = player(game="highlow", before="def double(n): return 2 * n")
    test = "def test_it(student): assert student.call('my_player:double', 2) == 4"
    files = {"in/ann/my_player.py": code, "in/bob/player.py": code, "hidden/test_it.py": test}
    criteria = [{"name": "Tests", "points": 10, "test": "tests", "from": "hidden/test_it.py"}]
    settings = {"submissions": "in", "schedule": "gauntlet", "opponents": ["builtin:random"]}
    file = league_file(
        tmp_path, files, game="highlow", rounds=2, grading={"criteria": criteria}, **settings
    )
    assert marks(file) == {"ann": 10, "bob": 10}


@pytest.mark.slow
def test_a_kit_names_what_to_fill_in_and_imports_the_engine_once(tmp_path):
    once = "import sys\nassert not hasattr(sys, 'has_world')\nsys.has_world = True"
    handout = BASE | {"world.py": once, "value.py": "VALUE = 0", "bots/sample.py": bot("Sample", 0)}
    file = course(tmp_path / "a", "bots/*.py", handout, None, MAKES, ["value.py"], "import world")
    cutcard("kit", file, kit := tmp_path / "kit")
    readme = read_tree(kit)["README.md"].decode()
    assert "`handout/value.py`" in readme and "cutcard check practice.yaml handout\n" in readme
    own = {"bots/ann.py": bot("Ann", "VALUE", "from value import VALUE"), "value.py": "VALUE = 10"}
    write(kit / "handout", own)
    assert "no faults" in cutcard("check", "practice.yaml", "handout", cwd=kit).stdout
    assert "Practice mark: 10 of" in cutcard("grade", "practice.yaml", cwd=kit).stdout


def test_a_star_stops_at_a_slash():
    assert matches("a/b.py", "a/*.py") and matches("b.py", "**/*.py") and matches("a/b/c", "a/**")
    assert not any(matches("a/b/c.py", each) for each in ("a/*.py", "*.py", "a/b", "a/b/c.py/*"))
