"""What `report` leaves on disk, and what `standings`, `replay` and `compare` print."""

import csv
import itertools
import json
import os
import shutil
from dataclasses import replace

import pytest
import yaml

from courses import grade
from cutcard import RunnerError
from cutcard.cli import main
from cutcard.core.text import Context
from cutcard.files import Draft
from cutcard.programs.snapshots import read_tree
from cutcard.publish.site.pages import Site, build_report
from cutcard.publish.standings import render, tied_ranks
from helpers import NUMBERS, numbers_league, picker, run, tiny_league, write
from ladders import Ladder

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """Two nights of a ladder, and a knock-out that it seeds."""
    folder = tmp_path_factory.mktemp("played")
    file = numbers_league(folder, {"a": 3, "=b": "1 / 0"}, scoring="wins")
    run(file)
    run(file, new_deals=True)
    cup = yaml.safe_load(file.read_text()) | {"schedule": "knockout", "seeding": "league.yaml"}
    run(write(folder, {"cup.yaml": yaml.safe_dump(cup)}) / "cup.yaml")
    return folder


@pytest.fixture
def folder(played, tmp_path):
    return shutil.copytree(played / "results/league", tmp_path / "results")


def test_a_season_without_replays_has_no_links_to_them(folder):
    build_report(folder, folder / "report", anonymous=False)
    build_report(folder, folder / "report", anonymous=True, most_replays=0)
    assert "replay.html" not in (folder / "report/season.html").read_text()
    assert (
        not list(folder.glob("report/replays/*"))
        and len(list(folder.glob("*/players/*.html"))) == 2
    )


@pytest.mark.parametrize("page", ["_index", "private_pages"])
@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt])
def test_a_report_that_fails_leaves_the_old_one_whole(folder, monkeypatch, page, error):
    def fail(*_):
        raise error

    build_report(folder, folder / "report", anonymous=True)
    before = read_tree(folder)
    monkeypatch.setattr(Site, page, fail)
    with pytest.raises(error):
        build_report(folder, folder / "report", nicknames=True, most_replays=0)
    assert read_tree(folder) == before


def test_a_file_that_cannot_be_replaced_brings_the_others_back(folder):
    build_report(folder, folder / "report", anonymous=False)
    (folder / "aliases.csv").mkdir()
    before = read_tree(folder / "report")
    with pytest.raises(RunnerError, match=r"aliases\.csv"):
        build_report(folder, folder / "report", anonymous=True)
    assert read_tree(folder / "report") == before and not (folder / "private").exists()


def test_a_grade_that_fails_leaves_the_copy_for_markers_whole(tmp_path, monkeypatch):
    def fail(draft, name, *more, write=Draft.write, **options):
        if "marking" in (draft.folder / name).as_posix().removeprefix(tmp_path.as_posix()):
            raise RunnerError("the disk is full")
        write(draft, name, *more, **options)

    settings = {"schedule": "gauntlet", "opponents": ["builtin:zero"], "deals": 2}
    settings["grading"] = {"criteria": [{"points": 1, "test": "loads"}]}
    grade(numbers_league(tmp_path, {"a": 1}, **settings))
    before = read_tree(tmp_path / "results/league/marking")
    monkeypatch.setattr(Draft, "write", fail)
    with pytest.raises(RunnerError, match="disk is full"):
        grade(numbers_league(tmp_path, {"a": 2}, **settings))
    assert read_tree(tmp_path / "results/league/marking") == before != {}


def test_a_contest_keeps_the_aliases_of_the_league_that_seeds_it(played, tmp_path):
    def aliases(name):
        build_report(played / "results" / name, tmp_path / name, context, anonymous=True)
        return sorted((played / "results" / name / "aliases.csv").read_text().splitlines())

    context = Context()
    assert (first := aliases("cup")) == aliases("league") and not list(context.notes)
    (played / "results/league/aliases.key").unlink()
    fresh = aliases("league")
    assert aliases("cup") == fresh != first
    (played / "results/league").rename(played / "away")
    try:
        assert aliases("cup") == fresh and not list(context.notes)
    finally:
        (played / "away").rename(played / "results/league")


def test_raw_results_have_a_row_for_each_seat(folder, capsys):
    def printed(*flags):
        assert main(["replay", str(folder), *flags]) == 0
        return capsys.readouterr().out

    rows = json.loads(printed("--format", "json"))
    assert [row["seat"] for row in rows] == [1, 2, 1, 2]
    assert {(x["id"], x["score"], x["fault"]) for x in rows} == {
        ("a", 3, None),
        ("=b", 0, "exception"),
    }
    assert json.loads(printed(rows[2]["match"][:6], "--format", "json")) == rows[2:]
    header, *lines = printed("--format", "csv").splitlines()
    assert header == "match,id,seat,score,fault,counts" and len(lines) == 4
    assert {line.split(",")[1] for line in lines} == {"a", "'=b"}


def test_compare_counts_the_games_and_its_interval_stops_at_one(tmp_path, capsys):
    file = numbers_league(tmp_path, {"new": 3, "old": 2}, scoring="rating")
    main(["compare", str(file), "old", "new", "--jobs", "1", "--format", "json"])
    found = json.loads(capsys.readouterr().out)
    assert (found["wins"], found["draws"], found["losses"]) == (0, 0, 2 * found["deals"])
    assert found["low"] == found["difference"] == -1 < found["high"] < 0


def test_tied_ranks_are_never_cut_short(tmp_path):
    ladder = Ladder(tmp_path, {f"p{n:02}": -n for n in range(12)}, "chips", luck=0)
    ladder.night()
    first, *rest = (standings := ladder.standings()).standings
    first = replace(first, tied_with=("p01", "p03", "p05", "p07", "p08", "p11"))
    standings = replace(standings, standings=(first, *rest))
    assert tied_ranks(standings)["p00"] == "within 1 to 12"
    row = next(csv.DictReader(render(standings, "csv").splitlines()))
    assert row["tied_ranks"] == "1 to 2, 4, 6, 8 to 9, 12"


def test_swiss_standings_show_all_that_decides_a_rank(tmp_path):
    game = NUMBERS.replace("min_seats = max_seats = 2", "min_seats = max_seats = 3")
    players = {f"p{n}.py": picker(f"return {9 - n}") for n in range(1, 5)}
    settings = {"schedule": "swiss", "stages": 2, "scoring": "wins", "rotation": "none"}
    settings["seeding"] = "listed"
    standings, _ = run(tiny_league(tmp_path, game, players, **settings))
    assert [x["points"] for x in standings.to_json()["stages"][0]] == [[1, 0.5, 0], [1]]
    rows = [(x.id, x.score, x.tie_break, x.byes) for x in standings.standings]
    assert rows == [
        ("p1", 1, 0.5, 0),
        ("p2", 0.5, 0.75, 0),
        ("p3", 0.5, 0.75, 1),
        ("p4", 0.5, 0.75, 1),
    ]
    said = " ".join(render(standings, "table").split())
    assert "p1 1 (+1), p2 0.5 (+0.5), p3 0 (+0)" in said
    assert "Matches Byes Meetings Won Drawn Lost Score Tie-break" in said
    assert "2 4 4 0 0 1.000 0.500" in said


def test_a_first_report_that_is_killed_does_not_block_the_next(folder, monkeypatch):
    if not (child := os.fork()):
        monkeypatch.setattr(Site, "private_pages", lambda *_: os._exit(0))
        try:
            build_report(folder, folder / "report", anonymous=True, most_replays=0)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0 and list(folder.glob("report/.unfinished-*/*/players"))
    assert not (folder / "report/index.html").exists()
    build_report(folder, folder / "report", anonymous=True, most_replays=0)
    assert (folder / "report/index.html").exists() and not list(folder.rglob(".unfinished-*"))


def test_a_report_that_is_killed_at_any_move_leaves_the_earlier_site_whole(folder, tmp_path):
    def is_killed_at(move):
        moves = itertools.count()

        def replace(*paths, real=os.replace):
            if "site" in str(paths[0]).removeprefix(str(tmp_path)) and next(moves) == move:
                os._exit(9)
            real(*paths)

        if not (child := os.fork()):
            try:
                os.replace = replace
                build_report(folder, site, most_replays=0)
            finally:
                os._exit(0)
        return os.waitpid(child, 0)[1] != 0

    def shown():
        return {x: data for x, data in read_tree(site).items() if not x.startswith(".unfinished")}

    site = write(tmp_path / "www/site", {"CNAME": "mine"})
    build_report(folder, site, anonymous=False)
    old, kills = shown(), 0
    while is_killed_at(7 * kills):
        assert shown() == old
        kills += 1
    assert kills > 3 and shown() != old and shown() == read_tree(site)
    assert os.listdir(site.parent) == ["site"] and shown()["CNAME"] == b"mine"
