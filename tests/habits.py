"""Make an engine and an honest agent for it, with some of the habits that real courses have."""

import textwrap
from random import Random
from typing import NamedTuple

PRELUDE = """
import collections, dataclasses, enum, functools, itertools, random, types
from cutcard.sdk import time_left

class Piece:
    def __init__(self, worth=0): self.worth = worth
class Rules:
    KING, NOBODY = Piece(9), object()
class Colour(enum.Enum):
    RED, BLUE = 0, 1
@dataclasses.dataclass(frozen=True)
class Move:
    cell: int
class State:
    def __init__(self, previous): self.previous = previous
class World:
    class __Option:
        def __init__(self, worth): self.worth = worth
    def option(self, worth): return self.__Option(worth)
class Lent(list): pass

EMPTY, WALL, PASS, NAME = Piece(), Piece(), object(), 'no name at all'
SUITS = {'clubs': Piece(), 'hearts': Piece()}

def local(worth):
    class Card:
        def value(self): return worth
    return Card()

def length(state):
    for number in itertools.count():
        if (state := state.previous) is None: return number
"""


class Habit(NamedTuple):
    kept: str  # what the engine makes once for each seat, as `kept`
    sent: str  # at each turn; `turn`, `agent` and `total` are at hand
    read: str  # the number that the agent makes of it, as `x`; it has a dict `seen`
    may_be_wrapped: bool = True  # inside a fresh argument


HABITS = {
    "constants": Habit("0", "random.choices([EMPTY, WALL], k=6)", "x.count(EMPTY)"),
    "sentinels": Habit("0", "[PASS, NAME][turn % 2]", "(x is PASS) + 2 * (x is NAME)"),
    "class constants": Habit("0", "Rules.KING, Rules.NOBODY", "x == (Rules.KING, Rules.NOBODY)"),
    "constants in a dict": Habit("0", "SUITS['clubs']", "x is SUITS['clubs']"),
    "enums": Habit("0", "Colour(turn % 2)", "x is Colour.RED"),
    "notes": Habit("{}", "kept", "x.setdefault(len(x), len(x))"),
    "notes on an object": Habit("Piece()", "kept", "vars(x).setdefault(f'n{len(vars(x))}', len(vars(x)))", False),
    "pieces that last": Habit("[Piece() for _ in 'abc']", "kept[turn % 3]", "seen.setdefault(x, len(seen))"),
    "pieces that change": Habit("Piece()", "setattr(kept, 'worth', total) or kept", "x.worth"),
    "lambdas": Habit("0", "lambda n, step=turn: n + step + total", "x(1)"),
    "partials": Habit("0", "functools.partial(World().option, turn)", "x().worth"),
    "default dicts": Habit("0", "collections.defaultdict(lambda: turn)", "x['any']"),
    "private classes": Habit("0", "World().option(total)", "x.worth"),
    "local classes": Habit("0", "local(turn)", "x.value()"),
    "long histories": Habit("[functools.reduce(lambda x, _: State(x), range(1500), None)]", "kept.append(State(kept[-1])) or kept[-1]", "length(x)"),
    "shared parts": Habit("0", "[[turn]] * 2", "x[0].append(1) or len(x[1])"),
    "agents on the board": Habit("0", "{agent: turn}", "x[self]"),
    "lent boards": Habit("Lent()", "kept.append(len(kept)) or kept", "x.append(7) or sum(x)", False),
    "chance": Habit("0", "random.random()", "int(9 * x) + random.randrange(99) + random.Random().randrange(99)"),
    "helper modules": Habit("0", "0", "next(__import__('tally').COUNT)"),
    "the clock": Habit("0", "0", "time_left() > 0"),
}  # fmt: skip
# How an argument is wrapped by the engine, and unwrapped by the agent.
WRAPPINGS = [("{}", "{}"), ("[{}]", "{}[0]"), ("types.SimpleNamespace(it=({}))", "{}.it")]
# How the agent gives its number `n`, and how the engine reads the `answer`.
ANSWERS = [
    ("n", "answer"),
    ("(n, 'a')", "answer[0]"),
    ("Move(n)", "answer.cell"),
    ("Colour(n % 2), n", "(answer[0] is Colour.RED) + answer[1]"),
    ("[EMPTY, WALL][n % 2], n", "(answer[0] is EMPTY) + answer[1]"),
    ("options[n % 3], n", "options.index(answer[0]) + answer[1]"),
    ("collections.deque([n])", "answer.pop()"),
    ("range(n, n + 2)", "answer[1]"),
    ("(x for x in [n, 1])", "sum(answer)"),
]


def made(number, names, random: Random):
    """The source of the engine `play_N`, and that of its agent `Agent_N`."""
    gives, reads = ANSWERS[number % len(ANSWERS)]
    sent, read = [], []
    for index, habit in enumerate(HABITS[name] for name in names):
        wrap, unwrap = random.choice(WRAPPINGS if habit.may_be_wrapped else WRAPPINGS[:1])
        sent.append(f"a{index}=(lambda kept: {wrap.format(f'({habit.sent})')})(own[{index}])")
        given = unwrap.format(f"given['a{index}']")
        read.append(f"(lambda x: {habit.read})({given})")
    engine = f"""
    def play_{number}(agents):
        # {", ".join(names)}
        kept = [[{", ".join(HABITS[name].kept for name in names)}] for _ in agents]
        totals = [0] * len(agents)
        for turn in range({random.randint(3, 6)}):
            for seat, (agent, own) in enumerate(zip(agents, kept)):
                options, total = [Piece(n) for n in range(3)], sum(totals)
                answer = agent.move(options, {", ".join(sent)})
                totals[seat] += {reads}
        return totals
    """
    agent = f"""
    class Agent_{number}:
        def __init__(self): self.seen = {{}}
        def move(self, options, **given):
            seen = self.seen
            n = sum(100**place * int(x) for place, x in enumerate([{", ".join(read)}])) % 99991
            return {gives}
    """
    return textwrap.dedent(engine), textwrap.dedent(agent)
