"""A cluster gives a local run's results, or says quickly why it cannot."""

import contextlib
import re
import shutil
import socket
import subprocess
from dataclasses import replace

import psutil
import pytest
import yaml
from distributed import Client

from clusters import Dask
from courses import CRITERIA, WEAK, course, grade, marks_on_disk
from cutcard.core.text import Context
from cutcard.league.workers.pool import Pool
from cutcard.league.workers.remote import Equipment
from cutcard.load import load_league
from cutcard.marking import grade_league
from cutcard.match.spec import Entrant, MatchSpec, Program
from helpers import (
    CUTCARD,
    ROOT,
    Gate,
    alive,
    betting,
    cutcard,
    cutcard_json,
    league_file,
    player,
    write,
)

pytestmark = pytest.mark.slow

HIDDEN_TESTS = """
from engine import Board
def test_first_move(student):
    board = Board()
    assert student.call("agent:Agent", "R").choose(board) in board.moves("R")
"""


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    with Dask(tmp_path_factory.mktemp("dask")) as cluster:
        [cluster.worker] = cluster.workers(first={})
        yield cluster


def crossing(folder, **more):
    """A hosted game with a handout and staff players, a file of tests and a course's own rules."""
    shutil.copytree(ROOT / "configs/crossing", folder, ignore=shutil.ignore_patterns("results"))
    (folder / "students/looks_ahead.py").unlink()
    threaded = "import threading\n" + (folder / "handout/agent.py").read_text()
    settings = yaml.safe_load((folder / "league.yaml").read_text())
    settings |= {"name": None, "deals": 2, "opponents": ["builtin:random"]}
    settings |= {"on_exception": "substitute", "imports": {"deny": ["threading"]}}
    tests = {"name": "Tests", "points": 40, "test": "tests", "from": "hidden/test_agent.py"}
    settings["grading"]["criteria"][2] = tests
    files = {"students/threaded.py": threaded, "hidden/test_agent.py": HIDDEN_TESTS}
    return league_file(folder, files, **settings | {"rounds": None} | more)


@contextlib.contextmanager
def held_at(gate, *arguments):
    """A command that has played one match, and goes on when the gate opens."""
    gate.close()
    pipe = subprocess.PIPE
    with subprocess.Popen([*CUTCARD, *arguments], stdout=pipe, stderr=pipe, text=True) as runner:
        try:
            gate.wait()
            yield runner
        finally:
            runner.kill()


def test_the_workers_cannot_read_the_runners_files(dask, tmp_path):
    path = write(tmp_path, {"league.yaml": ""}) / "league.yaml"
    with Client(dask.address) as client, pytest.raises(PermissionError):
        client.run(path.read_text)


def test_marks_are_a_local_runs_though_a_worker_is_lost(dask, tmp_path):
    gate = Gate(tmp_path)
    file = crossing(tmp_path / "course", plugins=["crossing.py", "../gate.py"])
    [victim] = dask.workers(victim={})
    there, here = tmp_path / "there", tmp_path / "here"
    with held_at(gate, "grade", file, "--out", there, "--cluster", dask.address) as runner:
        family = psutil.Process(victim.pid).children(recursive=True)
        victim.kill()
        gate.open()
        errors = runner.communicate(timeout=120)[1]
    assert runner.returncode == 0 and "its matches go to the others" in errors, errors
    assert "this machine" not in errors
    assert family and not alive(family) and not psutil.Process(dask.worker.pid).children()
    assert not list((dask.folder / "first").glob("**/cutcard-*"))

    grades = grade(file, out=here)[1]
    assert marks_on_disk(there) == marks_on_disk(here)
    tested = {id_: each.criteria[2].points for id_, each in grades.items()}
    assert tested == {"forgetful": 0, "hasty": 40, "threaded": 0}
    assert "threading" in (there / "feedback/threaded.txt").read_text()


def test_run_and_check_of_a_hosted_game_give_local_results(dask, tmp_path):
    file = crossing(tmp_path / "course", deals=1)
    there = cutcard_json("run", file, "--cluster", dask.address)
    assert there["complete"] and there == cutcard_json("run", file, "--out", tmp_path / "here")

    def findings(*flags):
        players = cutcard_json("check", file, *flags, status=1)["players"]
        return {each["id"]: each["faults"] for each in players}

    assert findings("--cluster", dask.address) == findings()


def test_a_match_that_no_worker_is_equipped_for_is_played_here(dask, tmp_path, monkeypatch):
    ours, submit, kept = Equipment.here(), Pool.submit, []
    monkeypatch.setattr(Equipment, "here", lambda: replace(ours, modules=ours.modules | {"rare"}))
    monkeypatch.setattr(Pool, "submit", lambda pool, spec: kept.append(spec) or submit(pool, spec))
    work = {"plain.py": WEAK, "fancy.py": player("def unused(self): import rare")}
    file = course(tmp_path, work, grading={"criteria": CRITERIA[:1]}, deals=2, rounds=2)
    context = Context(cluster=dask.address)
    grades = grade_league(load_league(file), context).grades
    assert [each.points for each in grades] == [10, 10]
    assert [spec.seats[0].id for spec in kept] == ["fancy", "fancy"]
    differences = [x.facts["differs"] for x in context.notes if x.code == "worker_differs"]
    assert differences == ["lacks rare"]


def test_only_the_differences_that_bear_on_a_match_count(arena):
    arena.solo(player(before="import json"), rounds=1)
    ours = Equipment("3.11", frozenset(["json", "unused"]), 17, "linux on x86_64", (2, 36))
    python = arena.prepared["p1"].entrant.program
    java, built = Program(arguments=("java",)), Program(arguments=("./bot",))

    def differences(program, **changes):
        spec = MatchSpec(arena.league.terms, "", (Entrant("s", program),))
        return [*replace(ours, **changes).differences(ours, spec, arena.folder / "snapshots")]

    assert differences(python, modules=frozenset(), java=0, processor="") == ["lacks json"]
    assert differences(java, java=11) == ["lacks Java 17 or later"]
    assert differences(built, processor="linux on aarch64") and differences(built, libc=(2, 9))
    assert not differences(java, java=21, libc=()) and not differences(built, libc=(2, 40))


def test_a_lost_scheduler_is_an_error_and_the_run_resumes_locally(tmp_path, tmp_path_factory):
    gate, files = Gate(tmp_path), {"bad.py": betting("assert view.chips > 998")}
    file = league_file(tmp_path, files, contestants=["bad.py"], deals=8, plugins=gate.plugins)
    with Dask(tmp_path_factory.mktemp("dask")) as dask:
        dask.workers(one={})
        with held_at(gate, "run", file, "--cluster", dask.address) as runner:
            dask.scheduler.kill()
            gate.open()
            errors = runner.communicate(timeout=120)[1]
    assert runner.returncode == 1 and "run again to resume" in errors and "Traceback" not in errors
    assert cutcard_json("run", file) == cutcard_json("run", file, "--out", tmp_path / "local")


def test_unfit_workers_are_refused_before_anything_is_built(tmp_path):
    other = shutil.copytree(ROOT / "runner/cutcard", tmp_path / "other/cutcard")
    with (other / "games/blackjack/hands.py").open("a") as file:
        file.write("# changed\n")
    with Dask(tmp_path) as dask:
        dask.workers(open={"CUTCARD_MASK": "seccomp"}, newer={"PYTHONPATH": str(other.parent)})
        file = course(tmp_path, {"s.py": WEAK})
        for command in ("grade", "check"):
            errors = cutcard(command, file, "--cluster", dask.address, status=1).stderr
            assert re.search("do not hold there: .*network", errors) and "it has cutcard" in errors
    assert not list(tmp_path.glob("results/league/snapshots/*"))  # nothing was even built


def test_an_unreachable_scheduler_is_a_clear_error(tmp_path):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # and never listens
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        file = course(tmp_path, {"s.py": WEAK})
        errors = cutcard("grade", file, "--cluster", address, status=1).stderr
    assert f"cannot reach a Dask scheduler at {address}" in errors and "Traceback" not in errors


@pytest.mark.needs("openssl")
def test_tls_through_dasks_own_settings(tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "cert.pem"
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]
    subprocess.run(
        ["openssl", *request, "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    env = {"REQUIRE_ENCRYPTION": "True", "TLS__CA_FILE": certificate}
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        env |= {f"TLS__{role}__CERT": certificate, f"TLS__{role}__KEY": key}
    env = {f"DASK_DISTRIBUTED__COMM__{name}": str(value) for name, value in env.items()}
    file = league_file(tmp_path / "league", contestants=["builtin:drone"])
    with Dask(tmp_path, env, "--protocol", "tls") as dask:
        dask.workers(one={})
        assert dask.address.startswith("tls://")
        assert cutcard_json("run", file, "--cluster", dask.address, env=env)["complete"]


def test_contests_staff_players_and_openspiel_give_a_local_runs_results(dask, tmp_path):
    plugin = str(ROOT / "configs/connect_four/plugin.py")
    depths = [f"builtin:{name}" for name in ("random", "depth1", "depth2")]
    randoms = [{"id": f"p{n}", "path": "builtin:random"} for n in range(5)]
    leagues = {
        "swiss": {"game": "connect_four", "plugins": [plugin], "contestants": depths},
        "knockout": {"game": "openspiel:kuhn_poker", "contestants": randoms},
    }
    for schedule, settings in leagues.items():
        file = league_file(tmp_path / schedule, schedule=schedule, **settings)
        there = cutcard_json("run", file, "--cluster", dask.address)
        assert there == cutcard_json("run", file, "--out", tmp_path / schedule / "here")
        assert there["stages"] and not any(row["expelled"] for row in there["standings"])
