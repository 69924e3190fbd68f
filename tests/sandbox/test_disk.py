"""A disk that is short of room stops the run, blames nobody, and leaves nothing half written."""

import os
import re
import resource
import shutil
from types import SimpleNamespace

import pytest

from courses import CRITERIA, WEAK, course, grade
from cutcard import RunnerError
from cutcard.files import write_all
from cutcard.publish.site.pages import build_report
from helpers import betting, cutcard, picker, played, run, tiny_game, tiny_league, write

LOADS = {"criteria": CRITERIA[:1]}


@pytest.fixture
def free(monkeypatch):
    """Sets the megabytes that every disk seems to have."""

    def set_to(megabytes):
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=megabytes << 20))

    return set_to


@pytest.fixture
def files_of_at_most():
    """As a full disk or a quota does, this makes a write fail part of the way."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)

    def calling(size, action, *arguments, **options):
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
        try:
            with pytest.raises(RunnerError) as raised:
                action(*arguments, **options)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)
        return str(raised.value)

    return calling


def test_nothing_is_played_with_less_room_than_a_player_is_allowed(tmp_path, free):
    free(20)
    with pytest.raises(RunnerError, match=r"temporary folder.*20 MB free.*may write 32 MB"):
        grade(course(tmp_path, {"s.py": WEAK}, grading=LOADS))
    assert not (tmp_path / "results").exists()


def test_a_fault_is_not_blamed_on_a_player_if_the_room_has_gone_meanwhile(arena, free):
    with pytest.raises(RunnerError, match="too little room"):
        arena.solo(betting("assert view.round < 3"), watch=lambda _: free(4))


def test_a_quota_is_found_by_trying(sandboxes, files_of_at_most):
    assert "cannot write in the temporary" in files_of_at_most(100, sandboxes[True].check_disk)


def test_files_that_cannot_all_be_written_leave_the_folder_as_it_was(tmp_path, files_of_at_most):
    write(tmp_path, {"mine": "kept"})
    files = {"a/small": b"1", "b/large": bytes(500)}
    assert "large: File too large" in files_of_at_most(100, write_all, tmp_path / "kit", files)
    assert os.listdir(tmp_path) == ["mine"]


@pytest.mark.slow
def test_a_report_without_room_shows_no_deals_and_works_later(tmp_path, files_of_at_most):
    file = course(tmp_path, {"s.py": WEAK}, grading=LOADS, rounds=2, deals=2)
    grade(file)
    results, site = tmp_path / "results/league", tmp_path / "site"
    assert "aliases.key" in files_of_at_most(10, build_report, results, site, anonymous=True)
    (results / "deals-shown.txt").unlink()
    (results / "deals-shown.txt").mkdir()  # so that it alone cannot be written
    with pytest.raises(RunnerError, match="could not be recorded"):
        build_report(results, site, anonymous=True)
    assert not list(site.glob("replays/*"))
    (results / "deals-shown.txt").rmdir()
    build_report(results, site, anonymous=True)
    assert (results / "deals-shown.txt").is_file()


@pytest.mark.slow
def test_a_temporary_folder_that_fills_up_stops_the_run_at_once_and_it_resumes(tmp_path):
    play = f"""
        import os, shutil, types
        table.begin_round()
        yield Ask(1, "pick", {{}}, OneOf(0), 0)
        if os.path.exists({str(tmp_path / "full")!r}):  # for the worker, from the next match on
            shutil.disk_usage = lambda _: types.SimpleNamespace(free=0)
    """
    file = tiny_league(
        tmp_path, tiny_game(play), {"p.py": picker("return 0")}, {"full": ""}, deals=30
    )
    said = cutcard("run", file, "--jobs", 1, status=1).stderr
    assert "no player is blamed" in said and "is full" in said
    assert int(re.search(r"(\d+) matches could not", said)[1]) < 29
    assert played(tmp_path / "results/league") == 1
    (tmp_path / "full").unlink()
    standings, count = run(file)
    assert count == 29 and standings.standings[0].faults == ()
