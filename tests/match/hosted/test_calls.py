"""What crosses between an engine and a player. An `assert` in an engine fails the match."""

import itertools
import json
import tracemalloc

import pytest

from cutcard.core.text import GameError
from cutcard.match.hosted.answers import AnswerReader, preview
from cutcard.sdk._values import AnswerError
from engines import STARTER, agent, host, hosted
from helpers import BURN

WORLD = """
import collections, dataclasses, enum, functools, random
class Piece:
    best = None
    def __init__(self, worth=0): self.worth = worth
@dataclasses.dataclass(frozen=True, slots=True)
class Move: to: int
class Suit(enum.Enum): CLUBS = 1
class Secretive:
    def __init__(self): self.shown, self.hidden = [], ['secret']
    def __getstate__(self): return {'shown': self.shown}
class World:
    NOBODY = object()
    class __Option: worth = 10
    def option(self): return self.__Option()
Spot = collections.namedtuple('Misnamed', 'x y')
EMPTY, WALL, PASS, HOME, NAME, UP = Piece(), Piece(), Move(-1), Spot(0, 0), 'no name', (0, 1)
PIECES = {'a': [Piece(1), Piece(1)]}
DECK = random.sample([Piece(n) for n in range(20)], 20)
SECRET = Piece(random.random())
def local(worth):
    class Card:
        def value(self): return worth
    return Card()
"""
# It works out whatever it is told to, with `x` for what it is given.
OBEDIENT = """
import collections, itertools, sys, types
from world import *
class Agent:
    def move(self, code, x=None): return eval(code, globals() | locals())
"""


def played(arena, run, more="", player=OBEDIENT, **settings):
    """The seat of a match in which `ask` is the player's `move`."""
    first = "me = seats[0].call('agent:Agent'); ask = me.move\n"
    run = first + run.replace("\n        ", "\n") + "\nreturn [1]"
    before = "import collections, itertools, numpy, types, world\nfrom world import *"
    plugin = hosted(run, 1, f"worst = 0\n{more}", before)
    return host(arena, plugin, player, handout={"world.py": WORLD}, **settings)[0]


def passes(*given, **settings):
    seat = played(*given, **settings)
    assert (seat.fault and seat.fault.detail, seat.score) == (None, 1)


def test_constants_and_instances_keep_their_identity(arena):
    run = """
        for name in 'EMPTY WALL PASS HOME NAME UP World.NOBODY Suit.CLUBS PIECES["a"][1] Piece'.split():
            assert ask(name) is eval(name), name
            assert ask(f'x[0] is {name}', [eval(name)]), name
        assert not ask('x is WALL', EMPTY)
        WALL.worth = 5
        assert ask('x is WALL and x.worth', WALL) == 5
        assert ask('x in DECK and sorted(each.worth for each in DECK)', DECK[0]) == list(range(20))
        assert ask('SECRET') is not SECRET

        piece, options = Piece(), [Piece(1), Piece(1)]
        piece.old = 1
        ask('setattr(self, "mine", x) or vars(x).update(note=1, best=2)', piece)
        piece.worth = 3
        del piece.old
        assert ask('x[0] is self.mine and vars(x[0])', [piece]) == {'worth': 3, 'note': 1}
        assert ask('setattr(x[1], "note", 1) or x[1]', options) is options[1]
        changed = ask('setattr(x, "worth", 9) or x', piece)
        assert (changed.worth, piece.worth) == (9, 3)
    """
    passes(arena, run)


def test_notes_stay_but_a_move_that_was_tried_out_does_not(arena):
    run = """
        notes, inner, pad, board = {'suit': Suit.CLUBS}, {'n': 0}, Piece([]), Piece([[0], [0]])
        board.notes = {}
        for turn in range(1, 60):
            assert ask('x.update({len(x): 0}) or len(x)', notes) == turn + 1
            assert ask('x.inner.update(n=x.inner["n"] + 1) or x.inner["n"]', types.SimpleNamespace(inner=inner)) == turn
            assert ask('x.worth.append(0) or len(x.worth)', pad) == turn
            board.worth[0][0] = turn
            tried = '(x.worth[1].append(1), x.notes.update({len(x.notes): 0}), x.worth, len(x.notes))[2:]'
            assert ask(tried, board) == ([[turn], [0, 1]], turn)
        assert (len(notes), pad.worth, board.notes) == (1, [], {})

        # It is as it was when last an argument, but the player has seen it otherwise since.
        ask('0', pad); pad.worth = 7; ask('0', [pad]); pad.worth = []
        assert ask('x.worth', pad) == []
        assert ask('len(sys.modules["cutcard.sdk._objects"].Objects.current.copies.by_key)') < 30
    """
    passes(arena, run)


def test_any_state_can_be_sent(arena):
    run = """
        assert ask('x.worth', World().option()) == 10 and ask('x.y', Spot(1, 2)) == 2
        step = 1
        assert ask('x(1)', lambda n: (n + step, EMPTY)) == (2, EMPTY)
        assert ask('x.value()', local(4)) == 4
        assert ask('x["any"]', collections.defaultdict(lambda: 5)) == 5
        chain = None
        for _ in range(3000): chain = Piece(chain)
        length = 'len(list(itertools.takewhile(bool, itertools.accumulate(range(9999), lambda a, _: a.worth, initial=x))))'
        assert ask(length, chain) == 3000
        assert 0 < seats[0].time_left() < 30
    """
    passes(arena, run, imports={"allow": []})


def test_only_what_is_lent_changes(arena):
    run = """
        row, own = [1], [1]
        board = Piece([row, EMPTY, Move(1), {2}, numpy.zeros(2), collections.deque()])
        ask('x[0].append(2)', [own])
        ask('(w := x.worth)[0].append(x), w[3].add(3), w[4].fill(1), w[5].append(Piece(8)), w.reverse()', board)
        assert own == [1] and row == [1, board] and board.worth[0].pop().worth == 8
        assert board.worth[1].sum() == 2 and board.worth[2:] == [{2, 3}, Move(1), EMPTY, row]
        row.pop()
        ask('setattr(x.worth[4], "worth", 9)', board)
        assert EMPTY.worth == 0

        lent = Secretive()
        assert ask('setattr(self, "kept", x) or vars(x)', lent) == {'shown': []}
        ask('self.kept.shown.append(1)')
        assert vars(lent) == {'shown': [1], 'hidden': ['secret']}
        ask('setattr(x, "__init__", 1)', board)
    """
    fault = played(arena, run, "lends = [Piece, Secretive]").fault
    assert fault.kind == "invalid_move" and "has a field __init__" in fault.detail


SHIFTY = """
import functools, itertools, sys, types
class Shifty:
    count = itertools.count()
    row = property(lambda self: next(self.count))
    def column(self): return next(self.count)
    get = lambda self, key: next(self.count)
    def stamp(self, by): pass
    def __len__(self): return 1
    def __getitem__(self, index): return next(self.count)
    def __iter__(self): return iter([next(self.count), next(self.count)])
class Tensor:
    numel, item = lambda _: 1, lambda _: 2
sys.modules['torch'] = types.SimpleNamespace(Tensor=Tensor)
class Agent:
    only = Shifty()
    def move(self): return self.only
    def told(self, move): return self.only
    def endless(self): return (self.last for _ in itertools.count())
    def tensor(self): return Tensor()
"""


def test_an_answer_reads_the_same_each_time(arena):
    run = """
        move = ask()
        first = move.row, move.column(), tuple(move)
        me.told(move)
        assert first == (move.row, move.column(), (move[0], move[-1])) and len(move) == 2
        assert ask().row != first[0] == move.row and me.told(0).row != first[0]
        lookup = ask()
        assert lookup.get('row') == lookup.get('row')
        row = lookup.row
        lookup.stamp(1)
        assert lookup.row == row
        coroutine = me.endless()
        for me.last in range(50): assert next(coroutine) == me.last
        assert me.tensor() in range(7)
    """
    passes(arena, run, player=SHIFTY)


def test_an_agent_gains_nothing_by_being_its_own_move(arena):
    player = SHIFTY + "class Agent(Shifty):\n    def move(self): return self"
    run = "move = ask(); assert move is me and move.column() == move.column() < ask().column()\nmove[0]"
    assert "where the game needs a collection" in played(arena, run, player=player).fault.detail
    run = "one, other = [x.call('agent:Agent') for x in seats]\nother.move(one.move())"
    with pytest.raises(GameError, match="seat 2 failed after it was sent an answer"):
        host(arena, hosted(run), player, agent("given[0].row"))


def test_a_move_cannot_be_chosen_after_the_player_is_told_more(arena):
    with pytest.raises(GameError, match="read only after it had called that player again"):
        played(arena, "move = ask(); me.told(1); move.row", player=SHIFTY)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        ("itertools.count(10**17)", "invalid_move"),
        ("itertools.repeat('x' * 2**20)", "invalid_move"),
        ("(burn(0.3) for _ in 'abcd')", "timeout"),
    ],
)
def test_reading_an_answer_is_a_part_of_its_move(arena, answer, kind):
    player = agent(f"return {answer}", f"import itertools\n{BURN}")
    limits = {"move": "500ms" if kind == "timeout" else "20s"}
    assert played(arena, "list(ask())", player=player, limits=limits).fault.kind == kind


def test_a_reading_that_is_cut_off_has_no_proposal(arena):
    before = "from cutcard.sdk import propose\ndef items():\n    propose([1])\n    while True: pass\n    yield"
    settings = {"limits": {"move": "50ms"}, "on_timeout": "substitute"}
    seat = played(arena, "next(ask())", player=agent("return items()", before), **settings)
    assert seat.fault.kind == "timeout"


def test_trying_the_starter_leaves_the_engines_chance_alone(arena):
    run = """
        agent, before = seats[0].call('agent:Agent'), random.getstate()
        try: agent.move()
        except NoAnswer: return [int(random.getstate() == before)]
    """
    starter = {"agent.py": agent("random.seed(0)", "import random")}
    player = "class Agent: move = int.__add__"
    assert (
        host(arena, hosted(run, 1), player, handout=starter, on_exception="substitute")[0].score
        == 1
    )


def test_a_decorated_method_has_its_own_limit(arena):
    more = "@functools.cache\ndef prepare(self): burn(0.06)\ndef __init__(self): self.rest = lambda: burn(0.06)"
    player = agent("pass", f"import functools\n{BURN}", more)
    limits = {"move": "40ms", "questions": {"prepare": "5s", "rest": "5s"}}
    passes(arena, "me.prepare(); me.rest()", player=player, limits=limits)


@pytest.mark.slow
def test_a_bulky_answer_does_not_cost_its_rival(arena):
    run = """
        one, other = [seat.call('agent:Agent') for seat in seats]
        return [0, other.move(one.move())]
    """
    bulky, limits = agent("return [[] for _ in range(100_000)]"), {"move": "2s"}
    clock = agent("return time_left()", "from cutcard.sdk import time_left")
    assert host(arena, hosted(run), bulky, clock, limits=limits)[1].score > 1.99
    with pytest.raises(GameError, match="after seat 1's bulky answers"):
        host(arena, hosted(run), bulky, agent("raise MemoryError"))
    assert host(arena, hosted(run), STARTER, agent("raise MemoryError"))[1].fault


ALIKE = [["int", hex(n * (2**61 - 1))] for n in range(1000)]


@pytest.mark.parametrize(
    ("written", "words"),
    [
        (["set", *ALIKE], "too slow"),
        (["dict", *itertools.chain.from_iterable(zip(ALIKE, ALIKE, strict=True))], "too slow"),
        (["fraction", "f" * 10**5, "e" * 10**5], "digits"),
        (["decimal", "1e999999999"], "digits"),
        (["numpy", "<f8", [5 * 10**6, 0], ""], "empty rows"),
    ],
    ids=lambda each: each if isinstance(each, str) else each[0],
)
def test_a_costly_answer_is_refused_and_is_cheap_to_show(written, words):
    text = json.dumps(written)
    with pytest.raises(AnswerError, match=words):
        AnswerReader([], {"text": str}).value(text)
    tracemalloc.start()
    shown, peak = preview(text), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert shown == "..." and peak < 10**6
