"""A course's rules on what students may import."""

import pytest

from cutcard import ConfigError, load_league
from engines import NAMING, STARTER, agent, host, hosted
from helpers import betting, league_file, write

RULES = {"allow": ["jinja2"], "deny": ["threading", "os.path", "solver"]}
HANDOUT = {"tools.py": "import threading, yaml\ndef help(): import yaml", "solver.py": ""}


def play(arena, player, **settings):
    settings = {"imports": RULES, "handout": HANDOUT} | settings
    return host(arena, hosted(NAMING, 1), player, **settings)[0]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("import threading", "threading may not be imported, since it is under `imports.deny`"),
        ("import tools, yaml", "yaml may not be imported, since `imports.allow` has only jinja2"),
        ("import jinja2; from markupsafe import Markup", "markupsafe may not"),
        ("from os import path", "os.path may not"),
        ("import solver", "solver may not"),
        ("import not_installed", "not_installed may not"),
        ("import importlib, tools; importlib.import_module('thread' + 'ing')", "threading may not"),
        ("import tools; __import__('yaml', globals(), locals(), [], 0)", "yaml may not"),
        ("import importlib; importlib.__import__('yaml')", "yaml may not"),
        ("exec('import threading', {})", "threading may not"),
        ("import importlib.util as u; u.module_from_spec(u.find_spec('yaml'))", "yaml may not"),
        ("import pkgutil; pkgutil.resolve_name('threading:Thread')", "threading may not"),
        ("open('made.py', 'w').write('import yaml'); import made", "yaml may not"),
    ],
)
def test_a_forbidden_import_is_a_fault_however_it_is_made(arena, code, words):
    fault = play(arena, agent(code), on_exception="substitute").fault
    assert fault.detail.startswith(words) and 'File "agent.py"' in fault.detail
    assert words.split()[0] in fault.cause


def test_an_honest_student_is_not_blamed_for_what_others_import(arena):
    code = """
        import importlib.util, jinja2, logging, queue, tools, mine, space.more
        from cutcard.sdk import time_left
        jinja2.Template('{{ 1 }}').render(), tools.help(), time.strptime('1', '%d')
        importlib.util.find_spec('numpy')
        try:
            import numpy
        except ImportError:
            return mine.N
    """
    work = {"agent.py": agent(code), "mine.py": "N = 4", "space/more.py": ""}
    seat = play(arena, work, imports=RULES | {"deny": ["threading", "_strptime"]})
    assert (seat.fault, seat.score) == (None, 4)


def test_the_rules_hold_in_any_game_but_not_for_the_teachers_players(arena):
    rules = {"deny": ["random"]}
    student, builtin = arena.play(betting("pass", "import random"), "builtin:random", imports=rules)
    assert student.fault.kind == "load" and student.fault.at_start and not builtin.fault
    write(arena.folder, {"staff.py": betting("import random")})
    seats = arena.play(betting("pass"), imports=rules, schedule="gauntlet", opponents=["staff.py"])
    assert len(seats) > 1 and not any(seat.fault for seat in seats)


def test_the_teachers_players_are_exempt_when_they_are_named_as_contestants(arena):
    staff = {
        "five.py": agent("return 5", "import yaml"),
        "six.py": agent("return 6", "import yaml"),
    }
    write(arena.folder, staff)
    plugin = hosted(NAMING, more="builtins = {'five': 'five.py'}")
    settings = {"imports": RULES, "schedule": "gauntlet", "opponents": ["six.py"]}
    for named, score in [("builtin:five", 5), ((STARTER, {"path": "six.py"}), 6)]:
        assert [seat.score for seat in host(arena, plugin, named, **settings)] == [score, 6]


def test_an_import_that_has_not_run_yet_gets_a_hint(arena):
    assert not play(arena, agent("return 1", "def rarely(): import yaml, last_years_helper")).fault
    [hint] = arena.prepared["p1"].entrant.program.hints
    assert hint.code == "forbidden_import" and hint.facts["rule"].startswith("yaml may not")


def test_the_rules_hold_for_a_python_program(arena):
    plugin = hosted(
        "return [int(seats[0].run())]", 1, entry="[Program('bot.py', 'python3 -u bot.py 7')]"
    )

    def play(code):
        work = {"bot.py": f"import sys, mine\nif __name__ == '__main__': {code}", "mine.py": ""}
        return host(arena, plugin, work, imports=RULES)[0]

    assert play("print(sys.argv[1])").score == 7
    detail = play("import threading").fault.detail
    assert "threading may not be imported" in detail and "bot.py" in detail
    assert "imports.py" not in detail and "runpy" not in detail


def test_a_name_that_import_cannot_take_is_refused(tmp_path):
    file = league_file(tmp_path, contestants=["builtin:drone"], imports={"allow": ["scikit-learn"]})
    with pytest.raises(
        ConfigError, match=r"league.yaml:\d+: imports.allow: scikit-learn .*`import`"
    ):
        load_league(file)
