"""What a Gradescope autograder tells a student, and what it tells only the instructor."""

import json
import re
import shutil
import zipfile

import pytest

from courses import course
from cutcard import load_league
from cutcard.cli import autograder, main
from cutcard.load import load_terms
from helpers import NUMBERS, betting, picker, tiny_league, write, zipped

pytestmark = pytest.mark.slow

PEEKING = betting("print('seen', random.random())", before="import random")
CRITERIA = [{"points": 100, "test": "score", "zero_at": -1, "full_at": 1}]


def build(file):
    base = file.parent / "box"
    assert main(["kit", str(file), str(file.parent / "made"), "--gradescope"]) == 0
    zipfile.ZipFile(file.parent / "made/autograder.zip").extractall(base / "source")
    return base


def submit(base, files):
    shutil.rmtree(base / "submission", ignore_errors=True)
    write(base / "submission", files)
    autograder.main(base)
    return json.loads((base / "results/results.json").read_text())


@pytest.fixture
def file(tmp_path):
    settings = {"seats": 1, "rounds": 5, "deals": 2, "scoring": "per_bet"}
    return course(tmp_path, {}, grading={"criteria": CRITERIA}, **settings)


def test_the_same_files_get_the_same_deals_and_any_others_get_fresh_ones(file):
    def seen(files):
        results = submit(base, files)
        return results["score"], re.findall(r"seen (\S+)", results["output"])

    base = build(file)
    first = seen({"p.py": PEEKING})
    assert first[1] and seen({"p.py": PEEKING, ".DS_Store": "litter"}) == first
    build(file)
    assert seen({"hw.zip": zipped({"p.py": PEEKING})}) == first
    assert seen({"p.py": PEEKING, "deals.json": "[1]"})[1] != first[1]
    (file.parent / "results/league/autograder.key").unlink()
    build(file)
    assert seen({"p.py": PEEKING})[1] != first[1]


def test_only_the_instructor_hears_of_the_sandbox(file, monkeypatch, capsys):
    base = build(file)
    monkeypatch.setenv("CUTCARD_MASK", "seccomp")
    results = submit(base, {"p.py": PEEKING})
    assert "score" in results and "guards" not in results["output"]
    assert "guards do not hold" in capsys.readouterr().out

    monkeypatch.setenv("CUTCARD_MASK", "landlock,uids")
    results = submit(base, {"p.py": PEEKING})
    assert [*results] == ["output"] and "no fault of yours" in results["output"]
    assert "could read" in capsys.readouterr().out and "read" not in results["output"]


def test_a_mark_that_is_held_gets_no_score(file, capsys):
    results = submit(build(file), {"p.py": "import scipy_not_here\n" + PEEKING})
    assert results.keys().isdisjoint(["score", "tests", "leaderboard"])
    assert "not a mark" in results["output"] and "scipy_not_here" in results["output"]
    assert "neither handed in nor installed" in capsys.readouterr().out


def test_a_game_that_fails_gives_no_score(tmp_path):
    game = NUMBERS.replace("table.begin_round()", "1 / 0")
    settings = {"schedule": "gauntlet", "opponents": ["builtin:zero"], "deals": 2}
    file = tiny_league(tmp_path, game, {"a.py": ""}, grading={"criteria": CRITERIA}, **settings)
    results = submit(build(file), {"p.py": picker("return 1")})
    assert [*results] == ["output"] and "no fault of yours" in results["output"]


@pytest.mark.parametrize("game", ["blackjack", "highlow"])
def test_practice_and_the_autograder_play_what_a_bare_league_does(tmp_path, game):
    text = f"game: {game}\nsubmissions: work\ngrading: {{criteria: {json.dumps(CRITERIA)}}}"
    file = write(tmp_path, {"league.yaml": text, "work/a.py": ""}) / "league.yaml"
    base = write(build(file), {"submission/a.py": ""})
    assert main(["kit", str(file), str(tmp_path / "kit")]) == 0
    real = load_league(file)
    for packed in map(load_terms, [base / "source/league.yaml", tmp_path / "kit/practice.yaml"]):
        assert (packed.terms, packed.deals, packed.seed) == (real.terms, real.deals, None)
        assert (packed.scoring, packed.rotation) == (real.scoring, real.rotation)
        assert packed.schedule.name == real.schedule.name == "gauntlet"
        assert [x.builtin for x in packed.others] == [x.builtin for x in real.others]
        assert packed.sandbox == "best_effort"
