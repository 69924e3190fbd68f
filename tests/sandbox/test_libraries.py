"""Real libraries and real machines: memory as it is used, preloading, and inherited limits."""

import json
import os
import resource
import subprocess

import pytest

from cutcard import ConfigError, load_league
from cutcard.store.store import Store
from helpers import (
    CUTCARD,
    betting,
    by_id,
    cutcard,
    league_file,
    picker,
    player,
    run,
    tiny_game,
    tiny_league,
)

pytestmark = pytest.mark.slow

ORDINARY = {
    "scikit-learn": "from sklearn.linear_model import LogisticRegression as L; L().fit([[1], [2]], [1, 0])",
    "a pool of threads": "import numpy, concurrent.futures as c; m = numpy.ones((600, 600))\nlist(c.ThreadPoolExecutor(8).map(lambda _: (m @ m).sum(), range(8)))",
    "a ThreadPool": "from multiprocessing.pool import ThreadPool\nwith ThreadPool(2) as p: assert p.map(abs, [-1]) == [1]",
    "a large stack": "import threading as t; t.stack_size(2**29); w = t.Thread(target=int); w.start(); w.join()",
    "an array that is never touched": "import numpy; numpy.zeros(2**26)",
}


@pytest.mark.parametrize("what", ORDINARY)
def test_memory_that_is_only_reserved_is_free(arena, what):
    seat = arena.solo(player(before=ORDINARY[what]), rounds=1)
    assert seat.fault is None and seat.usage.memory < 256 * 2**20


def test_the_kernel_refuses_a_huge_allocation_before_it_is_used(arena):
    seat = arena.solo(betting("bytes(3 * 2**30)"), rounds=1)
    assert seat.fault.kind == "resource" and seat.usage.memory < 64 * 2**20


def test_generators_that_are_given_no_seed_repeat_too(arena):
    draws = "random.Random().random(), random.seed() or random.random(), numpy.random.default_rng().random(), numpy.random.default_rng().random(), numpy.random.RandomState().rand()"
    source = player(before=f"import numpy, random\nprint({draws})")
    first, again, other = (arena.solo(source, rounds=1, seed=x).log.split() for x in "aab")
    assert first == again and len({*first, *other}) == 10


# It bets by NumPy's generator, and would bet more if anything were left from another match.
GAMBLER = player(
    """
    def make_bet(self, view):
        numpy.bets = getattr(numpy, "bets", 0) + 1
        return int(numpy.random.randint(1, 50)) + numpy.bets
    """,
    before="early = 'numpy' in sys.modules\nimport numpy\nprint(early)",
)


def test_preloading_changes_no_result_and_hides_no_module(tmp_path):
    files = {
        "a.py": GAMBLER,
        "b/p.py": GAMBLER,
        "c.py": player(before="print('numpy' in sys.modules)"),
    }
    files |= {
        "d/p.py": player(before="import numbers\nprint(numbers.MINE)\nif 0: import numpy"),
        "d/numbers.py": "MINE = 1",
    }
    settings = {"contestants": ["a.py", "b", "c.py", "d"], "schedule": "gauntlet", "deals": 3}
    fresh, _ = run(league_file(tmp_path, files, **settings), out=tmp_path / "fresh", jobs=1)
    file = league_file(tmp_path, **settings, preload=["numpy"])
    preloaded, _ = run(file, jobs=1)
    assert preloaded == fresh and not any(row.expelled for row in fresh.standings)
    assert by_id(fresh)["a"].score == by_id(fresh)["b"].score != by_id(fresh)["c"].score
    with Store(tmp_path / "results/league") as store:
        assert [store.first_log(id_)[1].strip() for id_ in "acd"] == ["True", "False", "1"]


def test_matches_played_without_preloading_are_not_taken_for_those_with_it(tmp_path):
    settings = {"contestants": ["builtin:drone"], "schedule": "gauntlet", "deals": 2}
    played = [
        run(league_file(tmp_path, **settings, preload=names), jobs=1)[1]
        for names in ([], ["numpy"], [])
    ]
    assert played == [2, 2, 0]


@pytest.mark.parametrize("preload", [[], ["sklearn"]])
def test_scikit_learn_may_ask_for_several_jobs(arena, preload):
    code = "M.cross_val_score(D.DummyClassifier(), [[0]] * 4, [0, 1, 0, 1], cv=2, n_jobs=2)"
    imports = "import sklearn.dummy as D, sklearn.model_selection as M"
    (seat,) = arena.play(player(before=f"{imports}\n{code}"), preload=preload, rounds=1)
    assert seat.fault is None


@pytest.mark.parametrize("module", ["torch.py", "torch/light.py"])
def test_a_players_module_may_have_the_name_of_a_library_that_is_seeded(tmp_path, module):
    files = {"a/p.py": player(before="import torch"), f"a/{module}": "LIT = True"}
    standings, _ = run(league_file(tmp_path, files, contestants=["a"], schedule="gauntlet"), jobs=1)
    assert not by_id(standings)["a"].expelled


@pytest.mark.parametrize(("threads", "stack"), [(30, 2**28), (400, 2**23)])
def test_every_thread_allowed_has_room_for_its_stack(tmp_path, threads, stack):
    code = (
        f"import threading as t; gate = t.Barrier({threads + 1})\n"
        f"for _ in range({threads}): t.Thread(target=gate.wait).start()\ngate.wait()"
    )
    settings = {"schedule": "gauntlet", "deals": 1, "limits": {"threads": threads + 1}}
    file = league_file(tmp_path, {"a.py": player(before=code)}, contestants=["a.py"], **settings)
    raised = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_STACK, (stack, stack))}
    (row,) = json.loads(cutcard("run", file, "--format", "json", **raised).stdout)["standings"]
    assert not row["expelled"]


def test_a_preloaded_player_is_confined_and_has_its_limit(arena, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("x")
    players = [
        betting(code, "import numpy") for code in (f"open({str(secret)!r})", "numpy.ones(2**25)")
    ]
    spy, greedy = arena.play(*players, preload=["numpy"], limits={"memory": "96MB"})
    assert "PermissionError" in spy.fault.detail and greedy.fault.kind == "resource"


def test_check_suggests_preloading_and_a_missing_package_is_refused(tmp_path):
    # Each trial imports it afresh, so this is a game that has few of them.
    game = tiny_game("table.begin_round()\nyield Ask(1, 'pick', {}, OneOf(0), 0)")
    files = {"a.py": picker("return 0", before="import json, sklearn.linear_model")}
    file = tiny_league(tmp_path, game, files)
    assert "`preload: [sklearn]`" in cutcard("check", file).stderr
    with pytest.raises(ConfigError, match="scikit-learn is not installed; give the name"):
        load_league(league_file(tmp_path, contestants=["a.py"], preload=["scikit-learn"]))
    with pytest.raises(ConfigError, match=r"json\.nope is not installed"):
        load_league(league_file(tmp_path, contestants=["a.py"], preload=["json.nope"]))


def test_the_kit_preloads_what_the_student_has(tmp_path):
    file = league_file(tmp_path, contestants=["builtin:drone"], preload=["numpy", "sklearn"])
    cutcard("kit", file, tmp_path / "kit")
    assert "may import numpy, sklearn" in (tmp_path / "kit/README.md").read_text()
    practice = tmp_path / "kit/practice.yaml"
    practice.write_text(practice.read_text().replace("sklearn", "not_on_this_machine"))
    assert load_league(practice).terms.preload == ("numpy",)


@pytest.mark.parametrize(
    ("which", "value", "said"),
    [
        (resource.RLIMIT_FSIZE, 2**21, "`ulimit -f` is 2048, and players need 32768"),
        (resource.RLIMIT_NOFILE, 64, "`ulimit -n` is 64"),
        (resource.RLIMIT_AS, 2**30, "`ulimit -v`"),
        (resource.RLIMIT_DATA, 2**28, "`ulimit -d`"),
    ],
)
def test_an_inherited_limit_is_our_problem(tmp_path, which, value, said):
    lowered = {"preexec_fn": lambda: resource.setrlimit(which, (value, value))}
    file = league_file(tmp_path, contestants=["builtin:drone"])
    assert said in cutcard("run", file, status=2, **lowered).stderr
    assert said in cutcard("doctor", **lowered).stderr


@pytest.mark.needs("setpriv")
def test_doctor_admits_that_deleted_files_cannot_be_seen():
    command, unseen = [*CUTCARD, "doctor", "--format", "json"], []
    if os.geteuid() == 0:  # an ordinary user needs no capability to see them
        command[:0] = ["setpriv", "--bounding-set", "-sys_ptrace", "--inh-caps", "-sys_ptrace"]
        unseen = ["disk"]
    guards = json.loads(subprocess.run(command, capture_output=True).stdout)["guards"]
    assert [name for name in guards if not guards[name]] == unseen
