"""An engine that is a program, which is built once and run for each round."""

import pytest

from cutcard.core.text import ConfigError, GameError
from engines import agent, host, hosted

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
        ("['sh', '-c', 'echo oh dear; exit 3']", r"(?s)`sh` ended with status 3.*oh dear"),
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
