"""Whose answer an engine refused or failed on."""

import shutil
from pathlib import Path

import pytest

from courses import grade
from cutcard import UnfinishedError
from cutcard.core.text import GameError
from cutcard.grading.marksheet import stored_sheet
from cutcard.match.hosted.inquiry import plainest
from engines import agent, host, hosted, hosted_league
from helpers import by_id, run, write

slow = pytest.mark.slow
CHECK = """
    def check(*moves):
        if not all(move in range(1, 9) for move in moves): raise LookupError('no such move')
"""
AGENTS = "agents = [seat.call('agent:Agent') for seat in seats]\n"
AT_ONCE = AGENTS + "moves = [x.move() for x in agents]\ncheck(*moves)\nreturn moves"
TOLD_FIRST = AGENTS + (
    "for one, other in (agents, agents[::-1]):\n"
    "    move = one.move(); other.told(move); check(move)\nreturn [0, 0]"
)
IN_TURN = AGENTS + (
    "taken = []\nfor one in agents * 2:\n"
    "    taken.append(one.move(taken)); check(taken[-1], taken[-1] not in taken[:-1])\nreturn [0, 0]"
)
UNFINISHED = {"agent.py": agent("raise NotImplementedError", more="def told(self, move): pass")}


def playing(code):
    return agent(f"return {code}", more="def told(self, move): pass")


def expelled(arena, rules, *moves, handout=UNFINISHED):
    plugin = hosted(rules, len(moves), "illegal = (LookupError,)", before=CHECK)
    seats = host(arena, plugin, *map(playing, moves), handout=handout)
    assert all(x.fault.kind == "invalid_move" for x in seats if x.fault)
    return [number for number, seat in enumerate(seats, 1) if seat.fault]


@pytest.mark.parametrize(
    ("rules", "moves", "guilty"),
    [
        (AT_ONCE, [9, 3], [1]),
        pytest.param(AT_ONCE, [3, 9], [2], marks=slow),
        pytest.param(AT_ONCE, [None, 3], [1], marks=slow),
        pytest.param(AT_ONCE, [1, "object()", 3], [2], marks=slow),
        pytest.param(AT_ONCE, [None, None], [2], marks=slow),
        pytest.param(TOLD_FIRST, [None, 3], [1], marks=slow),
        pytest.param(TOLD_FIRST, [3, 9], [2], marks=slow),
        pytest.param(IN_TURN, [None, None], [1], marks=slow),
        # Neither could play in the other's place.
        (IN_TURN, ["{0: 1, 2: 3}[len(given[0])]", "{1: 2, 3: 3}[len(given[0])]"], [2]),
    ],
)
def test_the_seat_whose_answer_was_refused_is_expelled(arena, rules, moves, guilty):
    assert expelled(arena, rules, *moves) == guilty


@slow
def test_the_starter_answers_where_the_rival_cannot(arena):
    rival = "3 if given else 1 / 0"
    rules = AT_ONCE.replace("[x.move() for x in agents]", "[agents[0].move(), agents[1].move(0)]")
    assert expelled(arena, rules, 9, rival, handout={"agent.py": playing(1)}) == [1]


@slow
@pytest.mark.parametrize(
    ("rules", "moves"),
    [
        (AT_ONCE, [9, 10]),
        (AT_ONCE.replace("check(*moves)", "check(0)"), [1, 2]),  # the engine's own mistake
        (AT_ONCE.replace("check(*moves)", "check(moves != [1, 2])"), [1, 2]),  # either would do
    ],
)
def test_it_does_not_guess(arena, rules, moves):
    with pytest.raises(GameError, match="did not show whose"):
        expelled(arena, rules, *moves)


SHY = """
class Agent:
    @property
    def move(self):
        return None if asked.append(1) or len(asked) > 1 else lambda taken: 5
asked = []
"""


@slow
@pytest.mark.parametrize("sly", [SHY, "def Agent(): return None"], ids=["method", "agent"])
def test_what_a_player_withholds_is_not_laid_on_whoever_moved_last(arena, sly):
    plugin = hosted(
        IN_TURN, more="illegal = (LookupError, TypeError, AttributeError)", before=CHECK
    )
    honest = playing("1 + len(given[0])")
    seats = host(arena, plugin, honest, sly, handout={"agent.py": playing("8 - len(given[0])")})
    assert [bool(each.fault) for each in seats] == [False, True]


def test_a_forgiven_fault_that_expels_keeps_its_kind(arena):
    plugin = hosted("return [seats[0].call('agent:Agent').move()]", 1)
    [seat] = host(arena, plugin, agent("1 / 0"), on_exception="substitute")
    assert (seat.fault.kind, seat.fault.reason) == ("exception", "no_answer")


@slow
def test_a_rivals_odd_number_costs_nothing_and_excuses_no_other_crash(arena):
    rules = AGENTS + "move = agents[0].move(); check(move)\nreturn [move, agents[1].move(move)]"
    plugin = hosted(rules, before=CHECK)
    seats = host(arena, plugin, playing(1.0), playing("[5, 6][given[0]]"))
    assert [(each.score, each.fault) for each in seats] == [(1, None), (6, None)]
    seats = host(arena, plugin, playing(1.0), playing("[5][given[0]]"))
    assert not seats[0].fault and seats[1].fault.facts["type"] == "IndexError"


@pytest.mark.parametrize(
    ("reply", "plain"),
    [
        ('["tuple",1.0,["fraction","0x4","0x2"],["decimal","3.0"],1.5]', '["tuple", 1, 2, 3, 1.5]'),
        ('["list",1,"1.0",["decimal","1e999999999"],["float","nan"]]', None),
        ("[" * 100_000, None),
        ('["list",["decimal","sNaN"],["float","1.0"]] x', '["list", ["decimal", "sNaN"], 1]'),
        ('["numpy","<f2",[1],"ADw="]', '["numpy", "<i8", [1], "AQAAAAAAAAA="]'),
    ],
    ids=["whole", "others", "forged", "hidden", "array"],
)
def test_only_whole_numbers_are_made_plain(reply, plain):
    assert plainest(reply) == (plain or reply)


WINS = {"criteria": [{"name": "Wins", "points": 10, "test": "score", "zero_at": 0, "full_at": 1}]}


@slow
def test_a_failure_holds_only_the_mark_of_whoever_caused_it(tmp_path):
    rules = AT_ONCE.replace("check(*moves)", "assert 13 not in moves")
    students = {"low.py": playing(1), "high.py": playing(2), "trips.py": playing(13)}
    file = hosted_league(
        tmp_path,
        hosted(rules),
        students,
        rotation="none",
        deals=2,
        grading=WINS,
        schedule="round_robin",
    )
    with pytest.raises(UnfinishedError, match="The marks of trips are held"):
        grade(file)
    grades = stored_sheet(tmp_path / "results/league").grades
    assert {each.id: each.points for each in grades} == {"high": 10, "low": 0, "trips": None}


@slow
def test_a_rerun_uses_the_answers_that_were_given(tmp_path):
    broken = tmp_path / "broken"
    rules = f"""
        one = seats[0].call('agent:Agent')
        first = one.move()
        assert not os.path.exists({str(broken)!r}), f'it said {{first}}.'
        return [first + one.move() * 0]
    """
    student = {"dice.py": playing("int.from_bytes(os.urandom(4))")}
    file = hosted_league(tmp_path, hosted(rules, 1), student, deals=1, schedule="gauntlet")
    broken.touch()

    def said(**options):
        with pytest.raises(UnfinishedError) as failure:
            run(file, **options)
        return int(str(failure.value).split("it said ")[-1].partition(".")[0])

    first = said()
    afresh = said(again=["dice"])
    assert said() == afresh != first
    broken.unlink()
    assert by_id(run(file)[0])["dice"].score == afresh


SAMPLE = Path(__file__).parents[3] / "configs/crossing"
ODD = {
    "huge": "10**5000",
    "floats": "type(move)(tuple(map(float, move.start)), move.end)",
    "unreadable": "type('Void', (), {'__str__': __import__('functools').partial({}.pop, 0)})()",
}


MEDDLER = """
import itertools
from cutcard.sdk._objects import Objects
{before}
class Agent:
    def __init__(self, colour): self.colour, self.moves = colour, 0
    @property
    def choose(self):
        self.moves += 1
        if self.moves > 1: {later}
        return lambda board: board.moves(self.colour)[0]
"""


def against_a_classmate(folder, **parts):
    shutil.copytree(SAMPLE, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("students"))
    students = {"honest": (SAMPLE / "handout/agent.py").read_text(), "sly": MEDDLER.format(**parts)}
    write(folder, {f"students/{id_}.py": students[id_] for id_ in students})
    file, criteria = folder / "league.yaml", "{criteria: [{points: 1, test: no_faults}]}"
    head = file.read_text().partition("schedule:")[0]
    file.write_text(f"{head}schedule: round_robin\ndeals: 2\ngrading: {criteria}")
    return file


WITH_AN_ARRAY = """import numpy, engine
def with_an_array(move): return engine.Move((numpy.array([move.start[0]]), move.start[1]), move.end)
"""


@slow
@pytest.mark.parametrize("later", ["5", "lambda board: with_an_array(board.moves(self.colour)[0])"])
def test_a_player_that_blinds_the_inquiry_is_its_only_suspect(tmp_path, later):
    before = WITH_AN_ARRAY + "Objects.current._next_number = itertools.count(7)"
    file = against_a_classmate(tmp_path, before=before, later=f"return {later}")
    write(tmp_path, {"students/third.py": (SAMPLE / "staff/careful.py").read_text()})
    with pytest.raises(UnfinishedError):
        grade(file)
    grades = stored_sheet(tmp_path / "results/league").grades
    assert [each.id for each in grades if each.points is None] == ["sly"]


@slow
def test_withholding_a_moves_fields_voids_no_match(tmp_path):
    file = against_a_classmate(tmp_path, before="", later="Objects.current.returns = ()")
    grades = grade(file)[1]
    assert (grades["honest"].points, grades["sly"].points) == (1, 0)


@slow
def test_the_sample_expels_odd_answers(tmp_path):
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("students"))
    player = (SAMPLE / "handout/agent.py").read_text().replace("return ", "move = ")
    write(
        tmp_path, {f"students/{id_}.py": f"{player}        return {x}\n" for id_, x in ODD.items()}
    )
    file = tmp_path / "league.yaml"
    file.write_text(
        file.read_text().partition("opponents:")[0] + "opponents: [builtin:random]\ndeals: 1"
    )
    for row in run(file)[0].standings:
        assert [each.kind for each in row.faults] == ["invalid_move"] * 2, row.faults


@slow
def test_only_a_seat_that_is_asked_without_end_is_suspected(arena):
    rules = AGENTS + "while not agents[0].move(): pass"
    with pytest.raises(GameError, match="so many quick calls") as failure:
        host(arena, hosted(rules), playing(0), playing(1), limits={"match": "300ms"})
    assert failure.value.seats == [1]
