"""An engine that is a program, which is built once and run for each round."""

import pytest

from cutcard import load_league
from cutcard.core.text import ConfigError, Context, GameError
from cutcard.league.check import check
from engines import agent, host, hosted, hosted_league

MAKE = "import pathlib\npathlib.Path('made.py').write_text('import sys; N = 7\\nif __name__ == \"__main__\": print(N * int(input()))')"
BUILD = "build = 'python -S make.py'"


def test_the_engine_and_the_players_both_get_what_the_build_makes(arena):
    run = "return [int(table.run('python -S made.py', stdin=str(seats[0].call('agent:Agent').move())))]"
    player = {"agent.py": agent("import made; return made.N")}
    (seat,) = host(arena, hosted(run, 1, BUILD), player, handout={"make.py": MAKE})
    assert (seat.fault, seat.score) == (None, 49)


def test_an_engine_that_does_not_build_is_the_teachers_to_mend(arena):
    with pytest.raises(ConfigError, match=r"(?s)the engine of own does not build.*ZeroDivision"):
        host(arena, hosted("return [1]", 1, BUILD), agent("pass"), handout={"make.py": "1 / 0"})


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (
            "['sh', '-c', 'echo oh dear; exit 3']",
            r"(?s)'sh' returned non-zero exit status 3.*oh dear",
        ),
        ("'true', read='agent.py'", "it wrote no agent.py"),
        ("'no-such-engine'", "`no-such-engine` is not installed"),
        ("'sleep 20'", "without calling a player"),
    ],
)
def test_an_engine_that_fails_is_never_scored(arena, call, words):
    plugin, limits = (
        hosted(f"table.run({call})\nreturn [1]", 1),
        {"start": "500ms", "match": "500ms"},
    )
    with pytest.raises(GameError, match=words):
        host(arena, plugin, {"agent.py": agent("pass")}, limits=limits | {"move": "100ms"})


def test_the_seed_follows_the_deal_and_the_round(arena):
    def total(seed, rounds):
        work = {"agent.py": agent("pass")}
        return host(arena, hosted("return [table.seed]", 1), work, seed=seed, rounds=rounds)[
            0
        ].score

    first = total("one", 1)
    assert 0 < first < 2**31 and first == total("one", 1) != total("other", 1)
    assert total("one", 2) != 2 * first


ROLL = "int(subprocess.check_output({}))"
DICE = {
    "python": "[sys.executable, '-S', '-c', 'import random; print(random.getrandbits(30))']",
    "c": "'./die'",
    "out of reach": "['od', '-An', '-tu4', '-N4', '/dev/urandom']",
}
DIE = '#include <stdio.h>\n#include <stdlib.h>\n#include <time.h>\nint main() { srand(time(0)); printf("%d", rand()); }'


@pytest.mark.needs("cc")
@pytest.mark.parametrize("die", ["python", pytest.param("c", marks=pytest.mark.slow)])
def test_the_chance_of_a_program_that_the_engine_starts_follows_the_deal(arena, die):
    run = f"return [{ROLL.format(DICE[die])} for _ in seats]"
    plugin = hosted(run, 2, "build = 'cc -o die die.c'" * (die == "c"), "import subprocess")

    def rolls(seed):
        work = [{"agent.py": agent("pass")}] * 2
        return [x.score for x in host(arena, plugin, *work, handout={"die.c": DIE}, seed=seed)]

    first = rolls("one")
    assert first == rolls("one") and len({*first, *rolls("other")}) == 4


@pytest.mark.slow
@pytest.mark.needs("cc")
@pytest.mark.parametrize(
    ("die", "move", "codes"),
    [
        ("python", "return given[0]", []),
        ("python", "return os.urandom(4).hex()", []),  # the player's chance is its own affair
        ("out of reach", "return given[0]", ["deals_not_shared"]),
    ],
)
def test_check_says_when_the_deals_are_not_shared(tmp_path, die, move, codes):
    run = f"return [hash(seats[0].call('agent:Agent').move({ROLL.format(DICE[die])})) % 999]"
    plugin = hosted(run, 1, before="import subprocess")
    league = load_league(hosted_league(tmp_path, plugin, {"a.py": agent(move)}))
    (verdict,) = check(league, league.contestants, context := Context(jobs=1))
    assert verdict.ok and [note.code for note in context.notes] == codes
