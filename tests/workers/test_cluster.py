"""A real Dask scheduler and workers, all on loopback."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys

import psutil
import pytest

from helpers import (
    CUTCARD,
    ROOT,
    alive,
    betting,
    cutcard,
    cutcard_json,
    league_file,
    played,
    wait_until,
)

pytestmark = pytest.mark.slow

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Dask(contextlib.ExitStack):
    def __init__(self, folder, env=None, *flags):
        super().__init__()
        self.folder, self.env = folder, env or {}
        file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file, *flags)
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def _start(self, *arguments, **env):
        log = self.folder / f"{len(list(self.folder.glob('*.log')))}.log"
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, *LOOPBACK],
            stderr=self.enter_context(log.open("w")),
            cwd=self.folder,
            env=os.environ | self.env | env,
        )
        self.callback(process.wait)
        self.callback(process.kill)
        process.log = log
        return process

    def worker(self, name, **env):
        flags = ["--no-nanny", "--nthreads", "1", "--local-directory", self.folder / name]
        process = self._start("worker", self.address, *flags, **env)
        wait_until(lambda: "Registered to" in process.log.read_text())
        return process


def league(folder):
    files = {"slow.py": betting("time.sleep(0.004)"), "bad.py": betting("assert view.chips > 998")}
    return league_file(folder, files, contestants=["*.py", "builtin:random"], deals=30, rounds=10)


@contextlib.contextmanager
def running_on(dask, file):
    command = [*CUTCARD, "run", file, "--cluster", dask.address, "--format", "json"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as runner:
        try:
            wait_until(
                lambda: runner.poll() is not None or played(file.parent / "results/league") >= 20
            )
            yield runner
        finally:
            runner.kill()


def test_a_killed_worker_changes_nothing(tmp_path):
    file = league(tmp_path / "league")
    with Dask(tmp_path) as dask:
        victim, survivor = dask.worker("one"), dask.worker("two")
        with running_on(dask, file) as runner:
            for name in ("one", "two"):  # each has its own copy of each submission
                wait_until(
                    lambda name=name: len(list((tmp_path / name).glob("**/cutcard-*/*/*.py"))) == 3
                )
            family = psutil.Process(victim.pid).children(recursive=True)
            victim.kill()
            output, errors = runner.communicate(timeout=120)
        assert runner.returncode == 0 and "its matches go to the others" in errors, errors
        assert family and not alive(family) and not psutil.Process(survivor.pid).children()
        assert not list((tmp_path / "two").glob("**/cutcard-*"))
    assert json.loads(output) == cutcard_json("run", file, "--out", tmp_path / "local")


def test_a_lost_scheduler_is_an_error_and_the_run_resumes_locally(tmp_path):
    file = league(tmp_path / "league")
    with Dask(tmp_path) as dask:
        dask.worker("one")
        with running_on(dask, file) as runner:
            dask.scheduler.kill()
            errors = runner.communicate(timeout=120)[1]
    assert runner.returncode == 1 and "run again to resume" in errors and "Traceback" not in errors
    assert cutcard_json("run", file) == cutcard_json("run", file, "--out", tmp_path / "local")


def test_unfit_workers_are_refused(tmp_path):
    other = shutil.copytree(ROOT / "runner/cutcard", tmp_path / "other/cutcard")
    with (other / "games/blackjack/hands.py").open("a") as file:
        file.write("# changed\n")
    with Dask(tmp_path) as dask:
        dask.worker("open", CUTCARD_MASK="seccomp")
        dask.worker("other", PYTHONPATH=str(other.parent))
        errors = cutcard(
            "run", league(tmp_path / "league"), "--cluster", dask.address, status=1
        ).stderr
    assert "do not hold there: network" in errors and "it has cutcard" in errors
    assert played(tmp_path / "league/results/league") == 0


def test_an_unreachable_scheduler_is_a_clear_error(tmp_path):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # and never listens
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        errors = cutcard("run", league(tmp_path), "--cluster", address, status=1).stderr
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
        dask.worker("one")
        assert dask.address.startswith("tls://")
        assert cutcard_json("run", file, "--cluster", dask.address, env=env)["complete"]


def test_contests_shared_modules_and_openspiel_give_a_local_runs_results(tmp_path):
    plugin = str(ROOT / "configs/connect_four/connect_four.py")
    depths = [f"builtin:{name}" for name in ("random", "depth1", "depth2")]
    randoms = [{"id": f"p{n}", "path": "builtin:random"} for n in range(5)]
    leagues = {
        "swiss": {"game": "connect_four", "plugins": [plugin], "contestants": depths},
        "knockout": {"game": "openspiel:kuhn_poker", "contestants": randoms},
    }
    with Dask(tmp_path) as dask:
        dask.worker("one")
        for schedule, settings in leagues.items():
            file = league_file(tmp_path / schedule, schedule=schedule, **settings)
            there = cutcard_json("run", file, "--cluster", dask.address)
            assert there == cutcard_json("run", file, "--out", tmp_path / schedule / "here")
            assert there["stages"] and not any(row["expelled"] for row in there["standings"])
