"""What students and autograders are given."""

import json
import os
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

import pytest

from courses import CRITERIA, GOOD, WEAK, course
from cutcard import load_league
from cutcard.programs.snapshots import read_tree
from helpers import (
    DILEMMA,
    NUMBERS,
    QUICK_INSTALL,
    betting,
    cutcard,
    league_file,
    numbers_league,
    picker,
    player,
    tiny_league,
    write,
    zipped,
)


@pytest.mark.parametrize("game", ["blackjack", "highlow"])
@pytest.mark.parametrize(
    "starter",
    [
        "my_player.py",
        pytest.param("MyPlayer.java", marks=[pytest.mark.slow, pytest.mark.needs("javac")]),
    ],
)
@pytest.mark.slow
def test_the_kit_works_and_keeps_the_secrets(tmp_path, game, starter):
    rules = {"stacked_decks": ["7C 7D 7H"]} | (
        {"min_bet": 5, "max_bet": 9} if game == "blackjack" else {"min_bid": 4}
    )
    files = {"lastyear.py": player("name = 'Champion'", game=game), "names.csv": "id\nzq123"}
    settings = {
        "rules": rules,
        "opponents": ["lastyear.py"],
        "roster": "names.csv",
        "zip_password": "swordfish",
    }
    file = course(
        tmp_path,
        {},
        files,
        {"criteria": CRITERIA[:2], "excused": ["zq123"]},
        game=game,
        rounds=4,
        limits={"move": 0.25, "memory": "300MB"},
        **settings,
    )
    cutcard("kit", file, tmp_path / "kit")
    everything = repr(read_tree(tmp_path / "kit"))
    assert not any(
        secret in everything
        for secret in ("too long to be", "7C 7D", "Champion", "lastyear", "zq123", "swordfish")
    )
    assert "no faults" in cutcard("check", "practice.yaml", starter, cwd=tmp_path / "kit").stdout

    write(tmp_path, {"all/a.py": ""})
    real, practice = load_league(file).terms, load_league(tmp_path / "kit/practice.yaml").terms
    assert (practice.limits, practice.setup.seats) == (real.limits, real.setup.seats)
    assert practice.setup.rules == real.setup.rules | {"stacked_decks": []}


@pytest.mark.slow
@pytest.mark.needs("javac", "unzip")
def test_the_gradescope_zips_own_scripts(tmp_path):
    files = {"rival.py": WEAK, "m.csv": "id,TA\n"}
    manual = {"name": "Manual", "points": 5, "test": "manual", "from": "m.csv", "columns": ["TA"]}
    file = course(
        tmp_path, {}, files, {"criteria": [*CRITERIA, manual]}, opponents=["rival.py"], seats=2
    )
    cutcard("kit", file, tmp_path, "--gradescope")
    assert b"too long to be" not in zipfile.ZipFile(tmp_path / "autograder.zip").read("league.yaml")

    with tempfile.TemporaryDirectory() as name:
        base, env = Path(name), os.environ | QUICK_INSTALL | {"AUTOGRADER": name}
        base.chmod(0o755)
        subprocess.run(
            ["unzip", "-q", tmp_path / "autograder.zip", "-d", base / "source"], check=True
        )
        subprocess.run([base / "source/setup.sh"], env=env, check=True)

        def submit(files, **more):
            shutil.rmtree(base / "submission", ignore_errors=True)
            write(base / "submission", files).mkdir(exist_ok=True)
            subprocess.run([base / "source/run_autograder"], env=env | more, check=True)
            return json.loads((base / "results/results.json").read_text())

        good = submit({"hw.zip": zipped({"hw/p.py": GOOD})})
        assert good["score"] > 80 and [test["max_score"] for test in good["tests"]] == [
            10,
            20,
            20,
            50,
        ]
        assert good["tests"][0]["status"] == "passed" and good["leaderboard"][0]["value"] > -10
        assert "only part of your mark, which also counts Manual (5 points)" in good["output"]
        bare = submit({"p.py": GOOD + "\n# changed"}, CUTCARD_MASK="landlock")
        assert bare["score"] > 80 and bare["tests"] != good["tests"]  # on other deals
        assert "read" not in bare["extra_data"]["guards"] and "confined" not in bare["output"]
        broken = submit({"p.py": betting("1 / 0")})
        assert broken["score"] == 10 and "ZeroDivisionError" in broken["output"]
        empty = submit({})
        assert "score" not in empty and "it is empty" in empty["output"]
        slow = submit({"p.py": GOOD}, SECONDS_ALLOWED="0.1")
        assert "score" not in slow and "ran out of time" in slow["output"]
        (base / "source/league.yaml").write_text("ruined")
        assert "no fault of yours" in submit({"p.py": GOOD})["output"]


def test_an_autograder_that_could_not_run_is_refused(tmp_path):
    grading = {"criteria": [{"points": 10, "test": "loads"}]}
    players = ["builtin:defector", "builtin:tit_for_tat"]
    file = league_file(
        tmp_path,
        {"d.py": DILEMMA},
        game="dilemma",
        plugins=["d.py"],
        deals=2,
        contestants=players,
        grading=grading,
    )
    said = cutcard("kit", file, tmp_path / "kit", "--gradescope", status=2).stderr
    assert "against `opponents`" in said and not (tmp_path / "kit").exists()


def test_a_filler_that_earns_full_marks_is_given_away_only_on_purpose(tmp_path):
    def kit(status, **more):
        settings = {"schedule": "gauntlet", "deals": 2, "grading": {"criteria": [criterion]}}
        file = tiny_league(tmp_path, game, {"a.py": ""}, files, **settings, **more)
        return cutcard("kit", file, tmp_path / "kit", status=status).stderr

    game = NUMBERS.replace('{"zero": TinyPlayer}', '{"best": "best.py"}; filler = "best"')
    files = {"best.py": picker("return 99")}
    criterion = {"points": 1, "test": "score", "zero_at": 0, "full_at": "builtin:best"}
    assert "would give away best" in kit(2) and not (tmp_path / "kit").exists()
    assert "warning" not in kit(0, practice_opponents=["builtin:best"])


def test_a_kit_that_is_made_again_tidies_up_after_one_that_was_killed(tmp_path):
    file = numbers_league(tmp_path, {"a": 1}, {"kit/.unfinished-x/new/README.md": ""})
    cutcard("kit", file, tmp_path / "kit")
    assert not list(tmp_path.rglob(".unfinished-*"))
