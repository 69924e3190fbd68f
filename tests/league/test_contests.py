"""Contests and seasons, played for real."""

import subprocess

import pytest
import yaml

from courses import grade
from cutcard import ConfigError, read_standings
from cutcard.publish.standings import render
from helpers import (
    CUTCARD,
    Gate,
    by_id,
    cutcard,
    cutcard_json,
    league_file,
    numbers_league,
    picker,
    run,
    write,
)

PICKS = {"a": 1, "b": 2, "c": 3, "d": 4, "e": 5}


def ranks(standings):
    return {row.id: row.rank for row in standings.standings}


def copy_of(file, name, **changes):
    settings = yaml.safe_load(file.read_text()) | changes
    return write(file.parent, {name: yaml.safe_dump(settings)}) / name


@pytest.mark.slow
@pytest.mark.parametrize("schedule", ["swiss", "knockout"])
@pytest.mark.parametrize(("game", "size"), [("highlow", 10), ("blackjack", 9)])
def test_a_killed_contest_ends_as_an_unbroken_one(tmp_path, schedule, game, size):
    gate = Gate(tmp_path, after=8)
    players = [{"id": f"p{n}", "path": "builtin:random"} for n in range(size)]
    file = league_file(
        tmp_path, game=game, schedule=schedule, contestants=players, plugins=gate.plugins
    )
    whole = cutcard_json("run", file, "--out", tmp_path / "whole", "--jobs", 1)
    assert whole["complete"] and len(whole["standings"]) == size and len(whole["stages"]) > 1
    assert cutcard_json("run", file, "--dry-run")["matches"] <= whole["matches"]

    gate.close()
    with subprocess.Popen([*CUTCARD, "run", file], stdout=subprocess.DEVNULL) as process:
        gate.wait()
        process.kill()
    gate.open()
    assert not cutcard_json("standings", file)["complete"]
    assert cutcard_json("run", file, "--jobs", 3) == whole == cutcard_json("standings", file)
    cutcard("report", file)


@pytest.mark.slow
def test_a_play_off_and_a_resubmission(tmp_path):
    file = numbers_league(tmp_path, PICKS)
    play_off = copy_of(file, "cup.yaml", schedule="knockout", seeding="league.yaml", top=4)
    with pytest.raises(ConfigError, match=r"seeding: .* holds no results"):
        run(play_off)
    run(file)
    standings, played = run(play_off)
    assert (played, ranks(standings)) == (6, {"e": 1, "d": 2, "c": 3, "b": 3})
    assert standings.to_json()["stages"] == [
        [{"ids": ["e", "b"], "scores": [5, 2]}, {"ids": ["d", "c"], "scores": [4, 3]}],
        [{"ids": ["e", "d"], "scores": [5, 4]}],
    ]
    assert "Final\n  e 5, d 4  ->  e" in render(standings, "table")

    write(tmp_path, {"c.py": picker("return 9")})
    standings, played = run(play_off)
    assert (played, ranks(standings)) == (4, {"c": 1, "e": 2, "d": 3, "b": 3})


def test_a_swiss_scores_its_stages(tmp_path):
    standings, _ = run(
        numbers_league(tmp_path, PICKS, schedule="swiss", seeding="listed", scoring="rating")
    )
    assert standings.to_json()["stages"][0][-1] == {"ids": ["e"], "scores": [None], "points": [1]}
    assert (standings.standings[0].id, standings.standings[0].score) == ("e", 1)
    assert standings.unit == "points a stage" and "Bye: e" in render(standings, "table")


@pytest.mark.slow
def test_a_season_shows_who_moved(tmp_path):
    file = numbers_league(tmp_path, {"a": 1, "b": 2})
    assert [row.previous_rank for row in run(file)[0].standings] == [None, None]
    file = numbers_league(tmp_path, {"a": 3, "b": 2, "c": 0})
    for standings in (run(file)[0], run(file)[0], read_standings(tmp_path / "results/league")):
        assert {r.id: r.previous_rank for r in standings.standings} == {"a": 2, "b": 1, "c": None}
    assert "1 up 1 a" in " ".join(render(standings, "table").split())


@pytest.mark.slow
def test_new_deals(tmp_path):
    file = numbers_league(tmp_path, {"a": 1, "b": 2}, rules={"noise": 1}, deals=2)
    first = run(file)[0]
    run(file, new_deals=True)
    assert by_id(run(file)[0])["a"].score != by_id(first)["a"].score

    grading = {"criteria": [{"points": 1, "test": "loads"}]}
    marked = copy_of(file, "league.yaml", schedule="round_robin", grading=grading)
    grade(marked)
    assert "holds marks" in cutcard("run", marked, "--new-deals", status=2).stderr


@pytest.mark.slow
def test_points_for_a_rank(tmp_path):
    file = numbers_league(tmp_path, PICKS, {"broken.py": "def ("}, deals=2)
    players = ["broken.py", "b.py", "c.py", "d.py", "e.py"]
    cup = copy_of(
        file, "cup.yaml", schedule="knockout", seeding="listed", contestants=players[::-1]
    )
    here = {"name": "Here", "points": 10, "test": "rank", "full_at": 2, "zero_at": 4}
    there = here | {"name": "Cup", "from": "cup.yaml", "full_at": 1, "zero_at": 11, "extra": True}
    marked = copy_of(
        file,
        "marks.yaml",
        schedule="round_robin",
        seed="a seed too long to be guessed",
        contestants=["a.py", *players],
        grading={"criteria": [here, there]},
    )
    with pytest.raises(ConfigError, match="holds no results"):
        grade(marked)
    run(cup)
    marks = {id_: [c.points for c in g.criteria] for id_, g in grade(marked)[1].items()}
    assert marks == {
        "e": [10, 10],
        "d": [10, 9],
        "c": [5, 8],
        "b": [0, 8],
        "a": [0, 0],
        "broken": [0, 0],
    }
    with (tmp_path / "b.py").open("a") as later:
        later.write("# changed since the cup")
    flagged = {id_ for id_, g in grade(marked)[1].items() if any("Cup:" in x for x in g.flags)}
    assert flagged == {"a", "b"}
    with pytest.raises(ConfigError, match="leaves students without matches"):
        grade(copy_of(marked, "top.yaml", schedule="knockout", top=2))


def test_a_bye_that_gives_points_to_a_player_that_always_crashes_is_flagged(tmp_path):
    grading = {"criteria": [{"points": 2, "test": "rank", "full_at": 1, "zero_at": 3}]}
    picks = {"a": "1 / 0", "b": 2, "c": 1}
    file = numbers_league(tmp_path, picks, schedule="knockout", deals=2, grading=grading)
    _, grades = grade(file)
    assert grades["a"].points == 1 and "expelled from every match" in grades["a"].flags[0]
    assert not grades["b"].flags and f"{grades['c'].criteria[0].points:g}" == "0"  # and not -0


def first_tables(file, **options):
    return [each["ids"] for each in run(file, **options)[0].to_json()["stages"][0]]


@pytest.mark.parametrize("schedule", [{"schedule": "swiss", "stages": 1}, {"schedule": "knockout"}])
def test_an_unseeded_contest_is_drawn_from_the_seed_and_not_the_class_list(tmp_path, schedule):
    file = numbers_league(tmp_path, PICKS, rotation="none", **schedule)
    tables = first_tables(file)
    backwards = copy_of(file, "backwards.yaml", contestants=[f"{x}.py" for x in "edcba"])
    assert first_tables(backwards) == tables != first_tables(file, seed="another")


def test_a_contest_that_was_played_as_listed_is_not_drawn_anew(tmp_path):
    settings = {"schedule": "swiss", "stages": 1, "rotation": "none"}
    listed = first_tables(numbers_league(tmp_path, PICKS, seeding="listed", **settings))
    file = numbers_league(tmp_path, PICKS, **settings)
    assert listed == [["a", "c"], ["b", "d"], ["e"]] == first_tables(file)
    assert first_tables(file, out=tmp_path / "fresh") != listed
