"""Work that is spread over processes gives just what `map` would."""

import contextlib
import os
import sys

import psutil
import pytest

from cutcard.core.text import Context, Notes
from cutcard.league.workers import pool
from cutcard.league.workers.pool import spread
from cutcard.sandbox.environment import python_running

# The work is `eval`, since any process can load that.
WHERE = "__import__('os').getpid()"


def jobs(number, listener=pytest.fail):
    return Context(number, notes=Notes(listener))


@pytest.fixture
def eager(monkeypatch):
    monkeypatch.setattr(pool, "WORTH_A_PROCESS", 1e-12)
    monkeypatch.setattr(pool, "python_running", python_running)  # and so not from a nursery


def test_little_work_starts_no_process():
    assert set(spread(eval, [WHERE] * 9, jobs(2))) == {os.getpid()}


def test_one_job_starts_no_process(eager):
    assert set(spread(eval, [WHERE] * 9, jobs(1))) == {os.getpid()}


def test_results_come_in_order_whatever_the_work_prints(eager):
    tasks = [f"print('noise', flush=True) or ({n}, {WHERE})" for n in range(20)]
    numbers, places = zip(*spread(eval, tasks, jobs(2)), strict=True)
    assert numbers == tuple(range(20))
    assert os.getpid() not in places[1:] and len(set(places[1:])) == 2


def test_the_first_error_is_raised_as_it_is(eager):
    with pytest.raises(ZeroDivisionError):
        list(spread(eval, ["1", "2", "1 / 0", "[][0]", "3"], jobs(2)))


def test_the_work_of_a_process_that_dies_is_done_all_the_same(eager):
    fatal = f"2 if {WHERE} == {os.getpid()} else __import__('os')._exit(3)"
    said = []
    assert list(spread(eval, ["0", "1", fatal, "3", "4"], jobs(2, said.append))) == [0, 1, 2, 3, 4]
    assert [note.code for note in said] == ["worker_failed"]


def test_so_is_that_of_one_that_cannot_start(eager, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    assert list(spread(eval, ["0", "1", "2"], Context(2))) == [0, 1, 2]


def test_closing_it_ends_the_processes_in_mid_task(eager):
    tasks = [WHERE, WHERE, *["__import__('time').sleep(600)"] * 3]
    with contextlib.closing(spread(eval, tasks, jobs(2))) as results:
        _, worker = next(results), next(results)
        assert psutil.pid_exists(worker)
    assert not psutil.pid_exists(worker)
