"""Honest play is the same through cutcard as without it, and no odd answer pays."""

from dataclasses import replace
from random import Random

import pytest

import habits
from cutcard.core.text import GameError
from cutcard.testing import load_game
from cutcard.testing.bench import Bench
from cutcard.testing.conformance import hosted_runner
from cutcard.testing.tap import ODD
from engines import agent, course_files, hosted
from helpers import write

pytestmark = pytest.mark.slow

ENGINES = len(habits.HABITS)  # each has one habit for certain, and some others


def game_of(folder, plugin, staff, handout=None):
    write(folder, course_files(plugin, handout) | {f"staff/{x}": staff[x] for x in staff})
    return load_game(folder / "own.py")


def found_by(check, game, *arguments):
    players = [f"builtin:{name}" for name in [*game.builtins] * 2][: game.max_seats]
    with hosted_runner(game, players, 1, {}) as runner:
        return "\n".join(check(Bench(runner), *arguments))


def test_honest_agents_make_the_same_moves_both_ways(tmp_path):
    random, names = Random(0), list(habits.HABITS)
    mixes = [{names[n], *random.sample(names, 1 + n % 3)} for n in range(ENGINES)]
    engines, agents = zip(
        *(habits.made(n, sorted(x), random) for n, x in enumerate(mixes)), strict=True
    )
    plugin = hosted(
        """
        number = table.rules.number
        agents = [seat.call(f'agent:Agent_{number}') for seat in seats]
        return getattr(engine, f'play_{number}')(agents)
        """,
        before="import dataclasses, engine",
        more="""
        builtins = {'honest': 'staff/honest'}
        returns, lends = [engine.Move, engine.Colour], [engine.Lent]
        worst, best = 0, 10**9
        @dataclasses.dataclass(frozen=True)
        class Rules:
            number: int = 0
        """,
    )
    staff = {
        "honest/agent.py": "from engine import *\n" + "".join(agents),
        "honest/tally.py": "import itertools\nCOUNT = itertools.count()",
    }
    game = game_of(tmp_path, plugin, staff, {"engine.py": habits.PRELUDE + "".join(engines)})
    found = []
    with hosted_runner(game, ["builtin:honest"] * 2, 1, {}) as runner:
        league, terms = runner.league, runner.league.terms
        for number, mix in enumerate(mixes):
            own = replace(terms, setup=replace(terms.setup, rules={"number": number}))
            bench = Bench(replace(runner, league=replace(league, terms=own)))
            try:
                found += [f"{number}, {sorted(mix)}: {each}" for each in bench.differences()][:1]
            except GameError as error:
                found.append(f"{number}, {sorted(mix)}: {error}")
    assert not found, "\n".join(found)


def test_a_change_that_is_not_lent_is_found(tmp_path):
    run = "cells, agent = [1, 2], seats[0].call('agent:Agent')\n"
    run += "return [agent.move(cells) + len(cells)]"
    plugin = hosted(run, 1, "builtins = {'pops': 'staff/pops.py'}")
    game = game_of(tmp_path, plugin, {"pops.py": agent("return given[0].pop()")})
    assert "gave [4.0] where direct calls gave [3.0]" in found_by(Bench.differences, game)


def test_an_engine_that_pays_for_an_odd_answer_is_found(tmp_path):
    run = "return [seats[0].call('agent:Agent').move() != 0]"
    plugin = hosted(run, 1, "builtins = {'zero': 'staff/zero.py'}")
    game = game_of(tmp_path, plugin, {"zero.py": agent("return 0")})
    found = found_by(Bench.gains, game, ODD.keys() - {"NaN"})
    assert "gave 'NaN' for its answer 1 to move, and scored 1" in found


def test_an_engine_of_programs_that_blames_the_rival_is_found(tmp_path):
    run = """
        said = [seat.run() for seat in seats]
        if said[0] != said[1]: seats[1].expel('it disagrees')
        return [1, 1]
    """
    entry = "[Program('bot.sh', 'sh bot.sh')]"
    plugin = hosted(run, 2, "builtins = {'one': 'staff/bot.sh'}", entry=entry)
    game = game_of(tmp_path, plugin, {"bot.sh": "echo 1"}, {"bot.sh": "echo 0"})
    found = found_by(Bench.gains, game, ["no text", "nonsense text", "a huge number", "a float"])
    assert "seat 1 gave 'NaN' for its answer 1 to run, and seat 2 was expelled" in found
