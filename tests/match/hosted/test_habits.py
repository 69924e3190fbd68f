"""What real engines do, each in a small engine of our own. An `assert` there fails the match."""

import pytest

from cutcard.core.text import GameError
from cutcard.match.play import replay
from engines import NAMING, STARTER, agent, host, hosted
from helpers import BURN


def scores(seats):
    assert not [seat.fault.detail for seat in seats if seat.fault]
    return [seat.score for seat in seats]


def test_printing_and_logging_go_to_the_matchs_log(arena):
    plugin = hosted(
        "print('to stdout'); logging.getLogger('x').info('logged'); os.write(1, b'raw'); return [0]",
        seats=1,
        before="import logging",
    )
    rounds = []
    host(arena, plugin, STARTER, watch=rounds.append)
    [log] = [step.data["text"] for step in rounds[1].steps if step.name == "log"]
    assert log.split() == ["to", "stdout", "logged", "raw"]


@pytest.mark.parametrize(
    ("code", "kind"),
    [("1 / 0", "exception"), ("while True: pass", "timeout"), ("os._exit(3)", "exit")],
)
def test_a_fault_counts_though_the_engine_swallows_everything(arena, code, kind):
    run = """
        while True:
            try:
                seats[0].call('agent:Agent').move()
            except BaseException:
                pass
    """
    plugin = hosted(run, more="worst, best = -5, 7")
    first, second = host(arena, plugin, agent(code), STARTER, rounds=3, limits={"move": "50ms"})
    assert (first.fault.kind, first.score, second.score, second.fault) == (kind, -15, 21, None)


def test_agents_are_copied_hashed_checked_and_kept_in_the_board(arena):
    run = """
        one, other = agents = [seat.call('agent:Agent') for seat in seats]
        assert isinstance(one, game.Base) and not isinstance(one, game.Board)
        assert copy.deepcopy([one])[0] is one and copy.copy(one) == one != other
        assert 'move' in dir(one) and not hasattr(one, 'optional') and one
        one.colour, other.colour = 'red', 'blue'
        assert (one.colour, str(other), f'{other:>5}') == ('red', 'blue', ' blue')
        board = game.Board({one: 3, other: 4})
        return [each.move(copy.deepcopy(board)) for each in agents]
    """
    handout = {
        "game.py": """
            class Base: pass
            class Board:
                def __init__(self, places): self.places = places
        """
    }
    player = (
        "import game\nclass Agent(game.Base):\n    def __str__(self): return self.colour\n"
        "    def move(self, board): return board.places[self]"
    )
    seats = host(arena, hosted(run, before="import game"), player, player, handout=handout)
    assert scores(seats) == [3, 4]


def test_values_come_back_as_they_were(arena):
    values = """
        import dataclasses, enum, fractions, typing
        import numpy
        class Way(enum.Enum): UP = (0, 1)
        class Spot(typing.NamedTuple): x: int; y: int
        @dataclasses.dataclass(frozen=True, slots=True)
        class Step: way: Way; to: Spot
        @dataclasses.dataclass
        class Action:
            tries: int = dataclasses.field(init=False, default=0)
        @dataclasses.dataclass
        class Place(Action):
            at: int
            def __post_init__(self): self.key = str(self.at)
        class Plain:
            def __init__(self, n): self.n = n
            def __eq__(self, other): return vars(self) == vars(other)
        ALL = [
            None, True, 2**80, -0.5, float('inf'), 1j, 'é\\ud800', b'\\xff', (1, (2,)), [(0, 1)], {1, 2},
            frozenset(), {(1, 2): [3]}, fractions.Fraction(1, 3), Step(Way.UP, Spot(1, 2)), Plain([1]),
            Place(3), numpy.int8(3), numpy.float32(0.5), numpy.bool_(True),
        ]
    """
    run = """
        echo = seats[0].call('agent:Agent').move
        for value in values.ALL:
            back = echo(value)
            assert back == value and type(back) is type(value), (value, back)
        array = numpy.arange(12, dtype='i2').reshape(3, 4).T
        back = echo(array)
        assert (back == array).all() and back.dtype == array.dtype and back.flags.writeable
        assert echo(values.Way.UP) is values.Way.UP and echo((0, 1)) in [(0, 1)]
        assert echo(values.Place(3)).key == '3'
        return [1]
    """
    more = "returns = [values.Way, values.Spot, values.Step, values.Plain, values.Action]"
    plugin = hosted(run, 1, more, before="import numpy, values")
    assert scores(host(arena, plugin, agent("return given[0]"), handout={"values.py": values})) == [
        1
    ]


def test_no_state_or_random_stream_passes_between_matches(arena):
    run = """
        util.PLAYED.append(1)
        assert not os.path.exists('scratch')
        open('scratch', 'w').close()
        return [len(util.PLAYED), util.AT_IMPORT + random.random() + seats[1].call('random:random')]
    """
    handout = {"util.py": "import random\nPLAYED, AT_IMPORT = [], random.random()"}

    def play(seed):
        plugin = hosted(run, before="import util")
        return scores(host(arena, plugin, STARTER, STARTER, handout=handout, seed=seed))

    first, other, again = play("a"), play("b"), play("a")
    assert first == again != other and first[0] == other[0] == 1


def test_a_replay_does_not_run_the_engine(arena):
    plugin = hosted("table.show(Grid([['x', 0]]), 'Seen'); return [time.time_ns() % 10**9]", 1)
    [seat] = host(arena, plugin, STARTER)
    rounds = []
    league = arena.league
    assert replay(arena.result, league.terms, league.game, rounds.append).scores == {1: seat.score}
    [frame] = league.game.picture(None, rounds[1], {1: "p"})
    assert (frame.caption, frame.show[0][0].rows) == ("Seen", [["x", "0"]])


def test_the_entry_may_lie_inside_the_courses_package(arena):
    handout = {
        "queue.py": "SIZE = 5",  # a standard module's name
        "course/__init__.py": "",
        "course/rules.py": "BONUS = 1",
        "course/team.py": "def make(): return 0",
    }
    team = "import queue\nfrom .rules import BONUS\nfrom .mine import N\ndef make(): return queue.SIZE + BONUS + N"
    plugin = hosted("return [seats[0].call('course.team:make')]", 1, entry="'course/team.py'")
    work = {"x/team.py": team, "x/mine.py": "N = 10", "x/rules.py": "BONUS = 1000"}
    assert scores(host(arena, plugin, work, handout=handout)) == [16]


def test_an_engine_may_use_threads_and_coroutines(arena):
    run = """
        agents = [seat.call('agent:Agent') for seat in seats]
        async def play():
            return await asyncio.gather(*(asyncio.to_thread(a.move, n) for n in range(20) for a in agents))
        answers = asyncio.run(play())
        return [sum(answers[::2]), sum(answers[1::2])]
    """
    players = agent("return given[0]"), agent("return -given[0]")
    assert scores(host(arena, hosted(run, before="import asyncio"), *players)) == [190, -190]


def test_a_call_has_a_clock_and_imports_count_as_start_up(arena):
    player = agent("return time_left()", f"from cutcard.sdk import time_left\n{BURN}\nburn(0.3)")
    limits = {"move": "200ms", "match": "300ms"}
    [score] = scores(host(arena, hosted(NAMING, 1), player, limits=limits))
    assert 0.1 < score < 0.2


def test_feedback_has_the_call_as_it_was_sent_and_the_students_own_lines(arena):
    board = """
        class Board:
            def __init__(self): self.cells, self.hidden = [1, 2], 'SECRET'
            def __getstate__(self): return {'cells': self.cells}
    """
    plugin = hosted("seats[0].call('agent:Agent').move(game.Board())", 1, before="import game")
    player = agent("return helper(given[0])", "def helper(board): return board.cells[5]")
    [seat] = host(arena, plugin, player, handout={"game.py": board})
    assert seat.fault.detail.startswith("move, given Board(cells=[1, 2]), raised IndexError")
    assert 'File "agent.py", line 2, in helper' in seat.fault.detail
    assert "SECRET" not in seat.fault.detail and "cutcard" not in seat.fault.detail


@pytest.mark.parametrize(
    ("player", "words"),
    [
        ({"notes.txt": "soon"}, "it has no agent.py, only notes.txt"),
        ("class Other: pass", "agent.py has no class or function called Agent"),
        ("def broken(:", "SyntaxError"),
        ("class Agent: pass", "its Agent has no move"),
        ("class Agent:\n  def move(): pass", "takes 0 positional arguments but 1 was given (see agent.py, line 2)"),
        (agent("return 'x' * 5_000_000"), "larger than the limit of 4 MB"),
        (agent("a = []; a.append(a); return a"), "nested more than 50 deep"),
        (agent("return object()"), "it gave an object of class object where the game needs a plain value"),
    ],
)  # fmt: skip
def test_a_students_mistake_is_named_and_is_theirs_alone(arena, player, words):
    run = "return [0 + seat.call('agent:Agent').move() for seat in seats]"
    honest, faulty = host(arena, hosted(run), STARTER, player)
    assert words in faulty.fault.detail and (faulty.score, honest.score, honest.fault) == (
        -1,
        1,
        None,
    )


@pytest.mark.parametrize(
    ("run", "words"),
    [
        ("return [1 / 0]", "ZeroDivisionError"),
        ("sys.exit(0)", "SystemExit"),
        ("os._exit(4)", "ended with status 4"),
        ("while True: pass", "went for 300 ms without calling a player"),
        ("pass", "`run` must give a number for each seat, not None"),
        ("return [float('nan')]", "must give a number for each seat"),
        ("seats[0].call('agent.Agent')", "takes a name such as agent:Agent"),
        ("seats[0].call('agent:Agnet')", "fails in the same way with the handout's starter"),
        ("seats[0].call('agnet:Agent')", "fails in the same way with the handout's starter"),
        ("seats[0].call('agent:Agent', 'too many')", "fails in the same way"),
        ("seats[0].call('agent:Agent').mvoe()", "The handout never mentions mvoe"),
        ("seats[0].call('agent:Agent').move(x for x in 'a')", "arguments of move cannot be sent"),
        ("seats[0].call('agent:Agent').move(self)", "players cannot import Own"),
        ("seats[0].call('agent:Agent').move(bytes(17 << 20))", "past the limit of 16 MB"),
        ("seats[0].run()", "seat.run needs an `entry` that lists Programs"),
        ("seats[0].call('moves:Move') == moves.Move() or int('x')", "add Move to `returns`"),
    ],
)
def test_a_mistake_of_the_engine_or_the_glue_is_never_scored(arena, run, words):
    plugin = hosted(run, 1, "illegal = (ValueError,)", before="import moves")
    handout = {"moves.py": "import dataclasses\n@dataclasses.dataclass\nclass Move: pass"}
    limits = dict.fromkeys(["match", "start"], "300ms") if "True" in run else None
    with pytest.raises(GameError, match="through no player's fault") as failure:
        host(arena, plugin, agent("return 1"), handout=handout, limits=limits)
    assert words in str(failure.value)
