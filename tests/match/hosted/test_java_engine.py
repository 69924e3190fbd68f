"""A Java engine that calls its players' classes. `java_lab/` has a case for each test."""

import re
from pathlib import Path

import pytest

from cutcard.core.faults import FaultKind, Reason
from cutcard.core.text import ConfigError, GameError
from cutcard.match import spec
from cutcard.match.outcomes import Verdict
from cutcard.match.play import play_match
from cutcard.match.teachers_tests import outcomes_in
from cutcard.programs.snapshots import Snapshots, read_tree
from engines import host, hosted
from helpers import Arena, write

pytestmark = [pytest.mark.needs("javac", "java"), pytest.mark.slow]

LAB = Path(__file__).with_name("java_lab")
HANDOUT = {f"handout/{name}": data for name, data in read_tree(LAB / "handout").items()}
STUDENT = read_tree(LAB / "student")
SETTINGS = """
build = "javac -encoding UTF-8 -d classes lab/*.java"
returns, illegal = ["lab.Move"], ["java.lang.IllegalStateException"]
"""
RUN = """
names = [x.java_class("lab.Agent") for x in seats] + [x.java_class("lab.Voter") for x in seats]
table.show(table.run([*{java}, "-cp", "classes", "lab.Lab", {case!r}, *names], stdin="typed"))
return [0, 0]
"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory, sandboxes):
    """All the tests share one folder, so that everything is compiled once."""
    arena = Arena(write(tmp_path_factory.mktemp("lab"), HANDOUT), sandboxes)

    def play(case, more="", java=("java",), rival=STUDENT, **settings):
        plugin = hosted(RUN.format(case=case, java=java), 2, SETTINGS + more, entry="'*.java'")
        write(arena.folder, {"own.py": plugin})
        rounds, defaults = [], {"game": "own", "plugins": ["own.py"], "rounds": None}
        play.seats = arena.play(STUDENT, rival, watch=rounds.append, **defaults | settings)
        shown = [x.data for each in rounds for x in each.steps if getattr(x, "name", "") == "show"]
        printed = "".join(each["things"][0][1]["text"] for each in shown)
        return dict(re.findall(r"(?m)^(\w+): \[(.*)\]$", printed))

    play.arena, play.sandbox = arena, sandboxes[True]
    return play


def test_values_cross_as_if_the_agent_were_in_the_engines_jvm(lab):
    seen = lab("values", limits={"move": "5s"})
    assert [seat.fault for seat in lab.seats] == [None, None]
    assert seen == {
        "stdin": "typed",
        "name": "mine1x, mine, 105.0, usual",
        "fields": "1 7 [ace], keen, 9",
        "identity": "false, true, true",
        "updated": "a, true, z",
        "unchanged": "true, z, []",
        "constant": "true, true",
        "agents": "another player, true",
        "plain": "true, {b=2, a=1}, EnumMap",
        "others": "[{0, 2}, [a, b]]",
        "deep": "9000",
        "value": "lab.Move, 3, JUMP, [1, 2]",
        "apart": "true",
    }


def test_every_generator_follows_the_deal_in_the_engine_and_in_the_player(lab):
    first, other = lab("chance"), lab("chance", seed="another")
    assert lab("chance", java=("env", "java")) == first  # as when a script starts the JVM
    draws = [each[side].strip("[]").split(", ") for each in (first, other) for side in each]
    assert {each.pop() for each in draws} == {"-1170105035"}  # a seed of its own stands
    assert len({draw for each in draws for draw in each}) == 4 * 12


@pytest.mark.needs("cc")
def test_the_engine_goes_by_the_players_clock(lab):
    assert lab("clock") == {"clock": "true, true"}


def test_what_is_lent_comes_back(lab):
    seen = lab("lend", 'lends = ["lab.Board", "lab.Agent"]')
    assert seen == {"board": "true, m, [5], true", "points": "100"}


def test_a_player_lets_go_of_the_agents_that_the_engine_has_dropped(lab):
    lab("many")
    assert not lab.seats[0].fault


@pytest.mark.parametrize(
    ("case", "kind", "reason", "words"),
    [
        ("throw", FaultKind.EXCEPTION, Reason.RAISED, "at Mine.moves(Mine.java:47)"),
        ("spin", FaultKind.TIMEOUT, Reason.CPU_TIME, "Mine.java, line 44"),
        ("exit", FaultKind.EXIT, Reason.ENDED, "status 3"),
        ("polluted", FaultKind.INVALID_MOVE, Reason.BAD_ANSWER, "String where the game needs"),
        ("own class", FaultKind.INVALID_MOVE, Reason.BAD_ANSWER, "Mine$2"),
        ("cycle", FaultKind.INVALID_MOVE, Reason.BAD_ANSWER, "holds itself"),
        ("forged", FaultKind.INVALID_MOVE, Reason.BAD_ANSWER, "Seat1 where the game needs"),
        ("garbled", FaultKind.INVALID_MOVE, Reason.BAD_ANSWER, "not well formed"),
    ],
)
def test_a_fault_counts_though_the_engine_catches_everything(lab, case, kind, reason, words):
    assert lab(case, limits={"questions": {"moves": "300ms"}} if case == "spin" else None) == {}
    honest, faulty = lab.seats
    assert (honest.fault, honest.score, faulty.score) == (None, 1, -1)
    assert (faulty.fault.kind, faulty.fault.reason) == (kind, reason)
    assert words in faulty.fault.detail
    assert faulty.fault.facts["view"].startswith(f'"{case}", Board(cells=[Cell(mark=a)')


def test_a_forgiven_fault_is_an_exception_in_the_engine(lab):
    assert lab("throw", on_exception="substitute") == {"swallowed": "NoAnswer"}
    assert lab.seats[1].substitutions and not lab.seats[1].fault


def test_an_illegal_move_is_its_makers_though_a_rival_moved_last(lab):
    lab("illegal", rival=STUDENT | {"hasty.txt": ""})
    honest, faulty = lab.seats
    assert faulty.fault.reason == Reason.REFUSED and not honest.fault
    assert (faulty.fault.facts["method"], faulty.fault.facts["view"]) == ("move", '"first"')


@pytest.mark.parametrize(
    ("case", "words", "suspects"),
    [
        ("unlisted", "add lab.Board to `returns`", [2]),
        ("enrich", "add lab.Agent to `lends`", [2]),
        ("lambda", "they hold a lambda, in Holder.task", None),
        ("odd constructor", "NoSuchMethodException", None),
        ("impatient", "by its own clock", None),
    ],
)
def test_what_the_teacher_must_settle_is_not_scored(lab, case, words, suspects):
    with pytest.raises(GameError, match=re.escape(words)) as failure:
        lab(case)
    assert suspects in (None, list(failure.value.seats))


def test_work_without_a_subclass_has_not_started(lab):
    lab(
        "none",
        rival={
            "Other.java": "public abstract class Other extends lab.Agent { Other() { super(0); } }"
        },
    )
    assert (lab.seats[1].fault.kind, lab.seats[1].fault.reason) == (
        FaultKind.LOAD,
        Reason.NO_PLAYER,
    )


def test_work_without_the_bases_constructor_has_not_started(lab):
    lab("plain constructor")
    assert lab.seats[1].fault.kind == FaultKind.LOAD
    assert "Mine has no constructor that takes (int)" in lab.seats[1].fault.detail


def test_a_handout_that_is_not_built_is_refused(lab):
    with pytest.raises(ConfigError, match="set `build`"):
        lab("values", "build = ()")


TESTS = """
import pytest

def test_values(student):
    numbers = [3, 1, 2]
    student.call("Sorting:sort", numbers)
    assert numbers == [1, 2, 3]
    assert (student.call("Sorting:half", 3), student.call("Sorting:half", "abcd")) == (1.5, "cd")
    sorting = student.call("Sorting")
    assert sorting.invert({1: "a", 2: "a"}) == {"a": {(2,), (3,)}} and sorting.calls == 1

def test_objects(student):
    agent = student.make("lab.Agent", 1, "y")
    board = student.call("lab.Board")
    assert agent.name() == "mine1y" and agent.act("first", board) is board.cells[0]
    assert (agent.move("good").row, agent.move("good").kind) == (1, "JUMP")
    with pytest.raises(Exception, match="out of bounds") as raised:
        agent.moves("throw", board)
    assert raised.typename == "IndexOutOfBoundsException"

def test_fault(student):
    student.make("lab.Agent", 1, "y").moves("throw", student.call("lab.Board"))

def test_lack(student):
    student.call("lab.Board:missing")

def test_python(student):
    student.call("agent:best_move")
"""


def test_a_teachers_tests_call_java(lab):
    lab("none")
    arena, snapshots = lab.arena, Snapshots(lab.arena.folder / "snapshots")
    file = spec.TestFile(
        snapshots.add({"tests/test_it.py": TESTS.encode()} | HANDOUT), "test_it.py"
    )
    sitting = spec.MatchSpec(
        arena.league.terms, "deal", (arena.prepared["p1"].entrant,), tests=file
    )
    result = play_match(sitting, arena.league.game, lab.sandbox, snapshots.folder)
    values, objects, fault, lack, python = outcomes_in(result.moves)
    assert [(x.verdict, x.why) for x in (values, objects)] == [(Verdict.PASSED, "")] * 2
    assert fault.verdict == Verdict.FAULT and "Mine.java:47" in fault.why
    assert lack.verdict == Verdict.FAULT and "never mentions" in lack.doubt
    assert python.verdict == Verdict.BROKEN  # it is not the student's fault for choosing Java


DRAWING = "public static void main(String[] given) { System.out.println(Math.random()); }"


def test_a_program_draws_by_the_deal_but_anew_for_each_move(arena):
    entry = "[Program('Bot.java', 'java Bot', build='javac Bot.java')]"
    plugin = hosted("return [float(seats[0].run()) - float(seats[0].run())]", 1, entry=entry)
    bot = {"Bot.java": f"public class Bot {{ {DRAWING} }}"}
    first, again = (host(arena, plugin, bot)[0] for _ in range(2))
    assert not first.fault and first.score == again.score != 0


def test_a_player_of_a_built_in_game_draws_by_the_deal(arena):
    bid = "public Integer makeBid() { System.out.println(Math.random()); return minBid; }"
    bot = {"Bot.java": f"public class Bot extends cutcard.HighLowPlayer {{ {bid} }}"}
    first, again = (arena.play(bot, bot, game="highlow", rounds=1) for _ in range(2))
    assert not any(x.fault for x in first) and first[0].log.startswith("0.")
    assert [x.log for x in first] == [x.log for x in again] and first[0].log != first[1].log
