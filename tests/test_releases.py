"""What a release stored still opens, and its league files keep their match ids, scores and marks."""

import json
import os
import shutil
import subprocess
import tarfile

import pytest

from helpers import CUTCARD, ROOT, betting, cutcard, cutcard_json, league_file, player

FORMAT_1 = "9bd4f1b"
STORES = ROOT / "tests/stores"
SAMPLES = ROOT / "contestants"
JAVA = (STORES / "BlackjackStarter.java").read_text()


def keeps(new, old):
    """Whether JSON has only gained fields."""
    if isinstance(old, dict):
        return all(key in new and keeps(new[key], old[key]) for key in old)
    if isinstance(old, list):
        return len(new) == len(old) and all(map(keeps, new, old))
    return new == old


def marks(sheet):
    return {
        grade["id"]: (grade["status"], grade["points"], [c["points"] for c in grade["criteria"]])
        for grade in sheet["grades"] + sheet["unmatched"]
    }


def rounds(transcript):
    return transcript.split("\n\n")[1:-1]


@pytest.mark.parametrize(
    "kept", sorted(STORES.glob("*/standings.json")), ids=lambda path: path.parent.name
)
def test_a_store_from_a_release_opens_whole_and_is_not_changed_by_reading(tmp_path, kept):
    folder = shutil.copytree(kept.parent, tmp_path / "store")
    assert keeps(cutcard_json("standings", folder), json.loads(kept.read_text()))
    for transcript in folder.glob("*.txt"):
        now = rounds(cutcard("replay", folder, transcript.stem).stdout)
        assert now and now == rounds(transcript.read_text())
    stores = [each / "results.sqlite" for each in (folder, kept.parent)]
    assert stores[0].read_bytes() == stores[1].read_bytes()


def test_a_class_that_a_release_marked_is_explained_and_regraded_alike(tmp_path):
    course = shutil.copytree(STORES / "1-marks", tmp_path / "course")
    before = json.loads((course / "marked/grades.json").read_text())
    matches = cutcard("replay", "marked", cwd=course).stdout
    appeal = cutcard("explain", "marked", "107", cwd=course).stdout
    assert f"Mark: {marks(before)['107'][1]:g} of 100" in appeal
    assert appeal.count("Expelled from") == 1 and "IndexError" in appeal

    after = cutcard_json("grade", "league.yaml", "--out", "marked", cwd=course)
    assert marks(after) == marks(before) and after["changes"] == []
    assert cutcard("replay", "marked", cwd=course).stdout == matches


# Each is some files and a league's settings. Failures count too, since their text is in the id.
LEAGUES = {
    "python": (
        {
            "good.py": player("def hit_me(self, view): return view.hand.total < 15"),
            "two/a.py": player() + "class Other(BlackjackPlayer): pass",
            "none/notes.txt": "soon",
            "crash.py": betting("assert view.chips == 1000"),
        },
        {"contestants": ["good.py", "two", "none", "crash.py", "builtin:counter"], "seats": 2},
    ),
    "shell": (
        {"bot/bot.sh": (SAMPLES / "highlow/shellbot/bot.sh").read_text()},
        {
            "game": "highlow",
            "schedule": "balanced",
            "tables_each": 2,
            "scoring": "luck_adjusted",
            "contestants": [{"path": "bot", "command": ["sh", "bot.sh"]}, "builtin:counter"],
        },
    ),
    "plugin": (
        {
            "dilemma.py": (STORES / "dilemma.py").read_text(),
            "mine.py": "from dilemma import DilemmaPlayer\nclass Mine(DilemmaPlayer): pass",
        },
        {
            "game": "dilemma",
            "plugins": ["dilemma.py"],
            "rotation": "none",
            "contestants": ["mine.py", "builtin:tit_for_tat", "builtin:defector"],
        },
    ),
    "java": (
        {
            "good/BlackjackStarter.java": JAVA,
            "broken/BlackjackStarter.java": JAVA.replace("< 12;", "< twelve;"),
            "both/BlackjackStarter.java": JAVA,
            "both/mine.py": player(),
            # Names that later versions of the base class have too.
            "clash/BlackjackStarter.java": JAVA.replace(
                "private static int total",
                "private static long get_max_bet() { return 1; }\n"
                'private String timeLeft() { return ""; }\nprivate static int total',
            ),
        },
        {"contestants": ["good", "broken", "both", "clash"], "schedule": "gauntlet", "deals": 2},
    ),
    "c": (
        {"bot/bot.c": (SAMPLES / "other/cbot/bot.c").read_text()},
        {"contestants": [{"path": "bot", "build": "cc -o bot bot.c", "command": "./bot"}]},
    ),
}
PINNED = json.loads((STORES / "1-matches.json").read_text())


def matches_of(folder, name, env=None):
    files, settings = LEAGUES[name]
    file = league_file(folder, files, **settings)
    cutcard("run", file, env=env)
    return cutcard("replay", file, env=env).stdout.splitlines()


@pytest.mark.parametrize("name", ["python", "shell", "plugin"])
def test_match_ids_and_scores_are_those_of_format_1(tmp_path, name):
    assert matches_of(tmp_path, name) == PINNED[name]


@pytest.fixture(scope="module")
def format_1(tmp_path_factory):
    """The environment that runs that release. What a compiler makes cannot be pinned as text."""
    folder = tmp_path_factory.mktemp("release")
    done = subprocess.run(["git", "archive", "-o", folder / "source.tar", FORMAT_1], cwd=ROOT)
    if done.returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("this clone lacks the release")
    with tarfile.open(folder / "source.tar") as archive:
        archive.extractall(folder, filter="data")
    env = {"PYTHONPATH": str(folder / "runner")}
    where = [CUTCARD[0], "-c", "import cutcard; print(cutcard.__file__)"]
    assert str(folder) in subprocess.check_output(where, env=os.environ | env, text=True)
    return env


@pytest.mark.slow
@pytest.mark.needs("git", "javac", "cc")
@pytest.mark.parametrize("name", ["java", "c"])
def test_compiled_players_keep_their_match_ids(tmp_path, format_1, name):
    then = matches_of(tmp_path / "then", name, format_1)
    assert then and matches_of(tmp_path / "now", name) == then
