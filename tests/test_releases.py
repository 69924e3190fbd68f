"""The two promises: what was written against a release still works, and what it stored still opens.

`tests/stores/N-*` were written in format N, by 9bd4f1b (1) and by 9a19f69 (2).
"""

import functools
import json
import re
import shutil

import pytest

from helpers import ROOT, betting, cutcard, cutcard_json, league_file, player, run, write
from releases import STORES, Release, marks, outcome, python
from tutorials import blocks

pytestmark = pytest.mark.slow

FORMAT_1, FORMAT_2 = RELEASES = ("9bd4f1b", "9a19f69")
SAMPLES = ROOT / "contestants"
JAVA = (STORES / "BlackjackStarter.java").read_text()


def keeps(new, old):
    """Whether JSON has only gained fields."""
    if isinstance(old, dict):
        return all(key in new and keeps(new[key], old[key]) for key in old)
    if isinstance(old, list):
        return len(new) == len(old) and all(map(keeps, new, old))
    return new == old


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return functools.cache(lambda commit: Release(commit, tmp_path_factory.mktemp(commit)))


def rounds(transcript):
    """Without the lines about substitutions, which the releases did not print."""
    return re.sub(r"(?m)^.* was played for it\.\n", "", transcript).split("\n\n")[1:-1]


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


@pytest.mark.parametrize("kept", ["1-marks", "2-marks"])
def test_a_class_that_a_release_marked_is_explained_and_regraded_alike(tmp_path, kept):
    """Each league's seed was drawn, so it is in the store alone. In 2-marks it was drawn twice."""
    course = shutil.copytree(STORES / kept, tmp_path / "course")
    before = json.loads((course / "marked/grades.json").read_text())
    gradebook = (course / "marked/gradebook.csv").read_bytes()
    matches = cutcard("replay", "marked", cwd=course).stdout
    appeal = cutcard("explain", "marked", "107", cwd=course).stdout
    assert f"Mark: {marks(before)['107'][1]:g} of 100" in appeal
    assert appeal.count("Expelled from") == 1 and "IndexError" in appeal

    flags = ("--out", "marked", "--gradebook", "gradebook.csv")
    after = cutcard_json("grade", "league.yaml", *flags, cwd=course)
    assert marks(after) == marks(before) and after["changes"] == []
    assert cutcard("replay", "marked", cwd=course).stdout == matches
    assert (course / "marked/gradebook.csv").read_bytes() == gradebook

    course = shutil.copytree(STORES / kept, tmp_path / "again")
    assert run(course / "league.yaml", out=course / "marked")[1] == 0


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


@pytest.mark.needs("git", "javac", "cc")
@pytest.mark.parametrize("name", ["java", "c"])
def test_compiled_players_keep_their_match_ids(tmp_path, release, name):
    """What a compiler makes cannot be pinned as text, so the release itself plays them too."""
    then = matches_of(tmp_path / "then", name, release(FORMAT_1).env)
    assert then and matches_of(tmp_path / "now", name) == then


def keep_builds(old, new):
    """So that a compiler is run again only where today's sources or command differ."""
    shutil.copytree(
        old / "snapshots", new / "snapshots", ignore=shutil.ignore_patterns("*.program")
    )


RECORDED = {c: json.loads((STORES / f"leagues-of-{c}.json").read_text()) for c in RELEASES}
# A league that the second release left as it was is played only once.
OWN_LEAGUES = [
    (commit, name)
    for commit in RELEASES
    for name, recorded in RECORDED[commit].items()
    if commit == FORMAT_1 or (recorded != RECORDED[FORMAT_1].get(name) and name != "swiss.yaml")
]


@pytest.mark.needs("git")
@pytest.mark.parametrize(("commit", "name"), OWN_LEAGUES)
def test_a_releases_own_league_keeps_its_match_ids_scores_and_marks(release, commit, name):
    for each in ["swiss.yaml", name] if name == "play_off.yaml" else [name]:  # which it seeds
        assert outcome(release(commit).folder / "configs" / each) == RECORDED[commit][each]


@pytest.mark.needs("git", "javac", "cc")
@pytest.mark.parametrize("commit", RELEASES)
def test_a_releases_three_languages_keep_their_match_ids_and_scores(tmp_path, release, commit):
    league = release(commit).folder / "configs/languages.yaml"
    league.write_text(league.read_text().replace("deals: 4", "deals: 1"))
    cutcard("run", league, "--out", tmp_path / "then", env=release(commit).env)
    keep_builds(tmp_path / "then", tmp_path / "now")
    cutcard("run", league, "--out", tmp_path / "now")
    then, now = (cutcard("replay", tmp_path / out).stdout for out in ("then", "now"))
    assert len(now.splitlines()) == 3 and now == then


@pytest.mark.needs("git")
def test_the_samples_of_the_last_release_are_unchanged(tmp_path):
    """Leagues name them by path, and match ids cover the bytes of plugins and players."""
    Release(FORMAT_2, tmp_path)  # the other tests edit the copy that they share
    for folder in ("configs", "contestants"):
        for then in (tmp_path / folder).rglob("*"):
            now = ROOT / then.relative_to(tmp_path)
            assert now.exists()
            if then.is_file() and then.suffix != ".yaml":
                assert now.read_bytes() == then.read_bytes(), now


@pytest.mark.needs("git", "javac", "cc")
def test_connect_four_with_a_shared_module_keeps_its_match_ids_and_marks(tmp_path, release):
    course = release(FORMAT_2).folder / "configs/connect_four"
    league = course / "assignment.yaml"
    league.write_text(league.read_text().replace("deals: 10", "deals: 2\nseed: fixed"))
    # A search that goes by the clock plays no two games alike, so this one makes a single pass.
    rollouts = course / "students/rollouts.py"
    rollouts.write_text(rollouts.read_text().replace("while self.time_left() > stop_at", "if True"))

    then = cutcard_json("grade", league, "--out", tmp_path / "then", env=release(FORMAT_2).env)
    keep_builds(tmp_path / "then", tmp_path / "now")
    now = cutcard_json("grade", league, "--out", tmp_path / "now")
    assert marks(now) == marks(then)
    assert [points[0] for _, _, points in marks(now).values()] == [20, 20, 20]  # nobody faulted
    matches = [cutcard("replay", tmp_path / out).stdout for out in ("then", "now")]
    assert len(matches[0].splitlines()) == 36 and matches[0] == matches[1]
    assert run(league, out=tmp_path / "then")[1] == 0


@pytest.mark.needs("git")
@pytest.mark.parametrize("commit", RELEASES)
def test_the_programs_in_a_releases_docs_still_run(tmp_path, release, commit):
    docs = release(commit).folder / "docs"
    game, test = blocks(docs / "plugins.md", "python")
    script, mine = (blocks(docs / page, "python")[0] for page in ("commands.md", "players.md"))
    write(tmp_path, {"dilemma.py": game, "test_dilemma.py": test, "script.py": script})
    league_file(tmp_path / "demo", {"mine.py": mine}, contestants=["mine.py", "builtin:basic"])

    printed = python("script.py", cwd=tmp_path)
    shutil.rmtree(tmp_path / "demo/out")
    assert "mine" in printed and printed == python(
        "script.py", cwd=tmp_path, env=release(commit).env
    )
    assert re.search(r"\b[1-9]\d* passed", python("-m", "pytest", "-q", cwd=tmp_path))


@pytest.mark.needs("git")
@pytest.mark.parametrize("commit", RELEASES)
def test_no_documented_name_parameter_or_flag_has_gone(release, commit):
    command = ("-P", ROOT / "tests/surface.py", release(commit).folder / "docs")
    then = set(python(*command, env=release(commit).env).splitlines())
    assert {"cutcard run --jobs ", "cutcard.run_league takes out in place 1"} < then
    assert then - set(python(*command).splitlines()) == set()
