"""Neither the cache nor the number of processes ever changes a report."""

import os
import shutil
import sqlite3
import sys

import pytest

from cutcard.core.text import Context
from cutcard.league.workers import pool
from cutcard.programs.snapshots import read_tree
from cutcard.publish.site import replays
from cutcard.publish.site.pages import build_report
from cutcard.publish.site.replays import CACHE
from helpers import NUMBERS, cutcard, league_file, run, tiny_league, write
from whole_class import picking, without_processes

pytestmark = pytest.mark.slow

MATCHES = 6
PLAYERS = [{"id": f"student{n:03}", "path": "builtin:zero"} for n in (1, 2, 5)]  # one has bugs


def drawing(caption):
    """The game of numbers, with a picture."""
    picture = f"    def picture(self, table, round, names): yield Frame({caption})\n"
    return NUMBERS.replace("@hookimpl", f"{picture}@hookimpl")


def play(folder, caption="names[1]"):
    settings = {"contestants": PLAYERS, "sandbox": "off", "rounds": 2}
    with without_processes(picking):
        run(tiny_league(folder, drawing(caption), {}, **settings))
    return folder / "results/league"


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    results = play(tmp_path_factory.mktemp("played"))
    build_report(results, results / "report", anonymous=True)  # so that copies have one key
    return results


@pytest.fixture
def results(played, tmp_path):
    """With a report of their own, since the terms name the folder that has the game's files."""
    results = shutil.copytree(played, tmp_path / "results/league")
    build_report(results, results / "report", anonymous=True)
    return results


@pytest.fixture
def report(results, tmp_path, monkeypatch):
    """Writes the report, checks it against a fresh one, and says how many matches it replayed."""
    replayed, replay = [], replays.Replayer.__call__
    monkeypatch.setattr(replays.Replayer, "__call__", lambda *x: replayed.append(1) or replay(*x))

    def build(folder, jobs=1, **options):
        replayed.clear()
        build_report(folder, folder / "report", context := Context(jobs), **options)
        pages = read_tree(folder / "private") if options.get("anonymous") else None
        return read_tree(folder / "report"), pages, list(context.notes)

    def report(**options):
        made, count = build(results, **options), len(replayed)
        fresh, ignored = tmp_path / "fresh", shutil.ignore_patterns(CACHE, "report", "private")
        shutil.rmtree(fresh, ignore_errors=True)
        assert made == build(
            shutil.copytree(results, fresh, ignore=ignored), **options | {"jobs": 1}
        )
        return count

    return report


def test_nothing_is_replayed_when_nothing_changed(report):
    assert report(anonymous=True) == 0
    assert report(anonymous=True, url="https://example.edu/league") == 0


def test_other_names_are_a_change(report, results):
    (results / "aliases.key").unlink()
    assert report(anonymous=True) == MATCHES
    assert report(anonymous=False) == MATCHES
    assert report(anonymous=True) == MATCHES
    with sqlite3.connect(results / "results.sqlite") as db:
        db.execute("UPDATE seats SET name = 'Zebra' WHERE player = 'student001'")
    assert report(anonymous=True) == 4  # only its own matches
    assert report(nicknames=True) == 4


def test_so_is_the_number_of_replays(report):
    report(anonymous=True, most_replays=0)
    assert report(anonymous=True, most_replays=0) == 0
    assert report(anonymous=True) == MATCHES


def test_so_is_the_plugin_and_its_warning_is_given_every_time(report, tmp_path):
    play(tmp_path, "1 / 0")
    assert [report(anonymous=True), report(anonymous=True)] == [MATCHES, 0]


@pytest.mark.parametrize(
    "damage",
    [
        lambda _: b"",
        lambda data: data[: len(data) // 2],
        lambda data: b"\xff" + data,
        lambda data: data.replace(b"[0.0, ", b"[7.0, "),  # and so it still parses
    ],
)
def test_a_damaged_cache_is_made_again(report, results, damage):
    [cache] = (results / CACHE).glob("*/*")
    cache.write_bytes(damage(cache.read_bytes()))
    assert [report(anonymous=True), report(anonymous=True)] == [MATCHES, 0]


def test_so_are_replays_that_were_edited_or_deleted(report, results):
    edited, deleted, *_ = results.glob("report/replays/*")
    edited.write_bytes(edited.read_bytes().replace(b"match", b"watch"))
    deleted.unlink()
    assert report(anonymous=True) == 2


def test_a_cache_that_cannot_be_kept_does_not_stop_the_report(report, results):
    shutil.rmtree(results / CACHE)
    (results / CACHE).touch()
    assert report(anonymous=True) == MATCHES


def test_the_cache_is_private(played):
    assert list(played.rglob(CACHE)) == [played / CACHE]
    assert not (played / CACHE).stat().st_mode & 0o077


def test_several_processes_write_the_same_site(report, monkeypatch):
    monkeypatch.setattr(pool, "WORTH_A_PROCESS", 1e-12)
    assert report(jobs=2, anonymous=False) == 1  # the others were replayed elsewhere


def test_an_edit_to_a_module_that_an_installed_game_imports_is_a_change(tmp_path):
    installed = {
        "course.py": drawing("__import__('words').CAPTION"),
        "words.py": "CAPTION = 'Before'",
        "course-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: course\nVersion: 1\n",
        "course-1.dist-info/entry_points.txt": "[cutcard]\ncourse = course\n",
    }
    lib = write(tmp_path / "lib", installed)
    env = {"PYTHONPATH": os.pathsep.join([str(lib), str(lib / "handout"), *sys.path])}
    settings = {"game": "tiny", "contestants": PLAYERS[:2], "rotation": "none", "sandbox": "off"}
    cutcard("run", file := league_file(tmp_path, **settings), "--jobs", 1, env=env)
    for caption in ["Before", "Afterwards"]:
        write(tmp_path / "lib", {"words.py": f"CAPTION = {caption!r}"})
        cutcard("report", file, "--names", env=env)
        [replay] = tmp_path.glob("results/league/report/replays/*")
        assert caption in replay.read_text()


def test_progress_counts_the_replays_and_then_the_pages(results):
    steps = []
    build_report(results, results / "report", Context(progress=lambda *step: steps.append(step)))
    replays = [("replays", n + 1, MATCHES) for n in range(MATCHES)]
    assert steps == [*replays, ("pages", 0, 3), ("pages", 1, 3), ("pages", 2, 3)]
