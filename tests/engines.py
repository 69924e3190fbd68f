"""Tiny hosted games."""

import textwrap

from helpers import league_file, write

STARTER = "class Agent:\n    def move(self, *given): return 0\n"


def hosted(run, seats=2, more="", before="", entry="'agent.py'"):
    """The source of a game `own` whose `run` has this body."""

    def body(text, depth):
        return textwrap.indent(textwrap.dedent(text).strip("\n"), " " * depth)

    return (
        "import copy, os, random, sys, time\nfrom cutcard.core import Grid, hookimpl\n"
        f"from cutcard.hosting import HostedGame, NoAnswer, Program\n{body(before, 0)}\n"
        f"class Own(HostedGame):\n    name, handout = 'own', 'handout'\n    entry = {entry}\n"
        f"    min_seats = max_seats = {seats}\n    worst = -1\n{body(more, 4)}\n"
        f"    def run(self, table, seats):\n{body(run, 8)}\n"
        "@hookimpl\ndef cutcard_games(): return [Own()]\n"
    )


def agent(code, before="", more=""):
    """A player whose `move` has this body."""
    lines = textwrap.indent(textwrap.dedent(code).strip("\n"), " " * 8)
    return (
        f"import os, sys, time\n{textwrap.dedent(before)}\nclass Agent:\n"
        f"{textwrap.indent(textwrap.dedent(more), '    ')}\n    def move(self, *given):\n{lines}\n"
    )


# Each seat scores the number that it names.
NAMING = "return [seat.call('agent:Agent').move() for seat in seats]"


def course_files(plugin, handout=None):
    given = {"agent.py": STARTER} | (handout or {})
    return {"own.py": plugin} | {f"handout/{n}": textwrap.dedent(x) for n, x in given.items()}


def host(arena, plugin, *players, handout=None, **settings):
    """The seats of one match."""
    write(arena.folder, course_files(plugin, handout))
    defaults = {"game": "own", "plugins": ["own.py"], "rounds": None}
    return arena.play(*players, **defaults | settings)


def hosted_league(folder, plugin, students, handout=None, files=None, **settings):
    work = {f"in/{name}": text for name, text in students.items()}
    defaults = {"game": "own", "plugins": ["own.py"], "rounds": None, "submissions": "in"}
    defaults |= {"seed": "a seed too long to be guessed"}
    everything = course_files(plugin, handout) | work | (files or {})
    return league_file(folder, everything, **defaults | settings)
