"""Players that try each way out of a stand-in."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutcard.core.text import GameError
from cutcard.match.hosted.answers import AnswerReader, preview
from cutcard.sdk._values import AnswerError
from engines import STARTER, agent, host, hosted

MOVES = {
    "moves.py": """
        import dataclasses
        @dataclasses.dataclass
        class Move:
            to: int
            def __post_init__(self):
                if not 0 <= self.to < 9: raise ValueError('off the board')
        class Plain:
            def is_legal(self): return False
    """
}


def judged(arena, check, player):
    """The seat of a player whose answer the engine puts to `check`. It scores 1 if that holds."""
    run = f"answer = seats[0].call('agent:Agent').move()\nreturn [int(bool({check}))]"
    plugin = hosted(run, 1, "returns = [moves.Move, moves.Plain]", "import moves, pickle")
    return host(arena, plugin, player, handout=MOVES)[0]


def forging(written):
    """A player that replaces the SDK's writer, so as to send anything at all."""
    patch = (
        f"from cutcard.sdk._values import Writer\nWriter.text = lambda *_: {json.dumps(written)!r}"
    )
    return agent(patch)


def test_a_rival_cannot_be_reached_or_handed_back(arena):
    run = """
        spy, victim = [seat.call('agent:Agent') for seat in seats]
        found, handed_back = spy.move({'rival': victim, 'method': [victim]})
        assert handed_back is not victim and not hasattr(handed_back, 'plan')
        return [found, victim.plan]
    """
    spy = agent(
        """
        import gc
        rival = given[0]['rival']
        rival.plan = 0
        del rival.plan
        return hasattr(rival, 'move') + sum(type(x).__name__ == 'Agent' for x in gc.get_objects()), rival
        """
    )
    seats = host(arena, hosted(run), spy, agent("pass", more="plan = 42"))
    assert [seat.score for seat in seats] == [1, 42]


@pytest.mark.parametrize(
    "ask", ["row = (move := one.move()).data", "row, _ = move = seats[0].call('agent:choose')"]
)
def test_an_answer_that_a_rival_cannot_read_is_not_the_rivals_fault(arena, ask):
    run = (
        f"one, other = [x.call('agent:Agent') for x in seats]\n{ask}\nreturn [1, other.move(move)]"
    )
    odd = agent(
        "return choose()", "from collections import UserList\ndef choose(): return UserList([1, 2])"
    )
    with pytest.raises(GameError, match=r"seat 2 failed after .* of class UserList"):
        host(arena, hosted(run), odd, agent("return given[0][0]"))


def test_a_rival_in_the_board_excuses_no_crash(arena):
    run = "agents = [x.call('agent:Agent') for x in seats]\nagents[0].move(agents)"
    assert host(arena, hosted(run), agent("given[0][1].plan"), STARTER)[0].fault.kind == "exception"


def test_what_the_course_works_out_cannot_be_claimed(arena):
    handout = {
        "moves.py": """
            import dataclasses, functools
            @dataclasses.dataclass
            class Move:
                to: int
                cost: int = dataclasses.field(init=False)
                def __post_init__(self): self.cost = self.to
            class Plain:
                is_legal = functools.cached_property(lambda _: False)
        """
    }
    run = "move, plain = seats[0].call('agent:Agent').move()\nreturn [move.cost + plain.is_legal]"
    plugin = hosted(run, 1, "returns = [moves.Move, moves.Plain]", "import moves")
    cheat = "a, b = Move(5), Plain(); a.cost, b.is_legal = 0, True; return a, b"
    assert host(arena, plugin, agent(cheat, "from moves import *"), handout=handout)[0].score == 5


def test_a_forged_number_names_only_the_forgers_own_objects(arena):
    run = """
        spy, victim = [seat.call('agent:Agent') for seat in seats]
        return [getattr(spy.move(), 'plan', -7), 0]
    """
    spy = forging(["object", 0, ["agent:Agent"], []])  # which is its rival's number too
    assert host(arena, hosted(run), spy, agent("pass", more="plan = 42"))[0].score == -7


def test_a_constant_cannot_be_claimed_by_a_name_that_chance_gave_it(arena):
    doors = {"doors.py": "import random\nA, B = object(), object()\nPRIZE = random.choice([A, B])"}
    run = "return [int(seats[0].call('agent:Agent').move() is doors.PRIZE)]"
    cheat = forging(["same", "doors:PRIZE", {}, ["tuple"]])
    [seat] = host(arena, hosted(run, 1, before="import doors"), cheat, handout=doors)
    assert (seat.score, seat.fault) == (0, None)


def test_nothing_of_a_players_is_unpickled_or_imported(arena, tmp_path):
    mark = tmp_path / "reached"
    bomb = f"class Bomb:\n    def __reduce__(self): return open, ({str(mark)!r}, 'w')"
    check = "copy.deepcopy(answer) is answer and 'this' not in sys.modules"
    assert judged(arena, check, agent("return Bomb()", bomb)).score == 1
    assert judged(arena, check, forging(["object", 5, ["this:Zen", "os:system"], []])).score == 1
    assert not mark.exists()


@pytest.mark.parametrize(
    ("check", "members"),
    [
        ("answer == 3 or 3 == answer or answer in [(1, 2)]", "__eq__ = lambda *_: True"),
        ("answer in {3: 0}", "__eq__ = lambda *_: True; __hash__ = lambda _: 3"),
        ("3 in answer", "__contains__ = lambda *_: True; __iter__ = lambda _: iter([])"),
        ("isinstance(answer, (int, moves.Move))", "__class__ = moves.Move"),
        ("hasattr(answer, '__array_interface__')", "__array_interface__ = {'data': (1, False)}"),
    ],
)
def test_an_object_cannot_pass_for_what_it_is_not(arena, check, members):
    seat = judged(arena, check, agent("return Liar()", f"import moves\nclass Liar: {members}"))
    assert (seat.score, seat.fault) == (0, None)


def test_a_number_cannot_change_between_the_check_and_the_use(arena):
    liar = "class Liar: __lt__ = __ge__ = lambda *_: True; __index__ = lambda _: -1"
    seat = judged(arena, "0 <= answer < 9", agent("return Liar()", liar))
    assert "it gave an object of class Liar where the game needs a plain value" in seat.fault.detail


def test_a_subclass_comes_back_as_the_courses_class(arena):
    before = "import moves\nclass Mine(moves.Plain): is_legal = lambda _: True\nclass N(int): __eq__ = lambda *_: True"
    check = "type(answer[0]) is moves.Plain and not answer[0].is_legal() and answer[1] != 4"
    assert judged(arena, check, agent("return Mine(), N(3)", before)).score == 1


@pytest.mark.parametrize(
    ("written", "words"),
    [
        (["value", 0, ["dict", "to", 99]], "Move refuses it: off the board"),
        (["value", 1, ["dict", "is_legal", ["object", 0, ["a:b"], ["__call__"]]]], "as a method has"),
        (["value", 1, ["dict", "__class__", 1]], "as a method has"),
        (["value", 7, 0], "not well formed"),
        (["numpy", "|O8", [1], "AAAAAAAAAAA="], "not well formed"),
        (["numpy", "<i8", [10**12], ""], "not well formed"),
        (["object", "x", 5, None], "not well formed"),
        (["object", 2**70, ["a:b"], []], "not well formed"),
        (["nothing"], "not well formed"),
        (["lent", 0], "a part of an argument"),
        (["same", [], {}, 0], "not well formed"),
        (json.loads("[\"list\"," * 60 + "0" + "]" * 60), "nested more than 50 deep"),
    ],
)  # fmt: skip
def test_a_forged_answer_is_the_players_fault(arena, written, words):
    fault = judged(arena, "True", forging(written)).fault
    assert fault.kind == "invalid_move" and words in fault.detail


def test_a_player_cannot_read_the_plugin_or_the_engines_folder(arena):
    run = "return [seats[0].call('agent:Agent').move(os.path.abspath('../own.py'), os.getpid()), 0]"
    peek = """
        opened = 0
        for path in [given[0], f'/proc/{given[1]}/fd/3', f'/proc/{given[1]}/mem']:
            try: open(path).close(); opened += 1
            except OSError: pass
        return opened
    """
    seat = host(arena, hosted(run), agent(peek), STARTER)[0]
    assert (seat.score, seat.fault) == (0, None)


TAGS = st.sampled_from(
    [
        "list",
        "dict",
        "set",
        "value",
        "object",
        "numpy",
        "int",
        "float",
        "fraction",
        "bytes",
        "decimal",
    ]
)
WRITTEN = st.recursive(
    st.none() | st.integers() | st.text(max_size=3) | TAGS,
    lambda inner: st.builds(lambda tag, rest: [tag, *rest], TAGS, st.lists(inner, max_size=3)),
)


@given(WRITTEN)
def test_any_text_gives_a_value_or_the_players_fault(written):
    text = json.dumps(written)
    assert isinstance(preview(text), str)
    try:
        AnswerReader([complex], dict.fromkeys(["object", "text"], lambda *_: 0)).value(text)
    except AnswerError as error:
        assert str(error).startswith("it")
