"""The two promises: what a release stored still opens, and what its manual describes still works.

`tests/stores/N-*` were written in format N: by 9bd4f1b (1), 9a19f69 (2) and d6823e6 (3). Some are
a results folder alone. The others are whole courses, as stored_courses.py describes.
"""

import csv
import functools
import json
import re
import shutil

import pytest
import yaml

from courses import GOOD, WEAK
from helpers import ROOT, cutcard, cutcard_json, league_file, write
from releases import STORES, Release, Watcher, ids_in, marks, outcome, python, with_old_defaults
from tutorials import blocks

pytestmark = pytest.mark.slow

RELEASES = ("9bd4f1b", "9a19f69", "d6823e6")
# What CHANGELOG.md lists as gone.
REMOVED = (
    "shared_modules",
    "later_rules",
    "least_bet",
    "Schedule.cautions",
    "cutcard.league.schedules",
    "cutcard.league.criteria",
    "cutcard.intake.runtime",
)
# A release gave these marks in spite of a doubt, for which they are now held.
HELD = {"2-marks": {"102"}}
WARNED_NEEDLESSLY = ("3-handout", "3-knockout")
NEEDS = {"3-knockout": ["javac"], "3-languages": ["javac", "cc"], "3-programs": ["cc"]}


def stores_with(path):
    return sorted(each.name for each in STORES.iterdir() if (each / path).exists())


WITHOUT_HANDOUT = stores_with("upgraded")
MARKED = [
    pytest.param(name, marks=pytest.mark.needs(*NEEDS.get(name, ())))
    for name in stores_with("marked/grades.json")
    if name not in WITHOUT_HANDOUT
]


@pytest.fixture
def copy_of(tmp_path):
    return lambda name: shutil.copytree(STORES / name, tmp_path / name)


@pytest.fixture
def watcher(tmp_path):
    return Watcher(tmp_path / "watcher")


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return functools.cache(lambda commit: Release(commit, tmp_path_factory.mktemp(commit)))


def read_json(path):
    return json.loads(path.read_text())


def as_far_as(old, new):
    """`new` without the fields that JSON has gained since `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: as_far_as(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(as_far_as, old, new))
    return new


def assert_kept(old, new):
    assert as_far_as(old, new) == old


def without_ids(value):
    """A run may give a stored match a new id."""
    return json.loads(re.sub(r"(?<![.\w])[0-9a-f]{16}\b", "ID", json.dumps(value)))


def words(explanation):
    """However they are laid out. An appeal's file is named after its content."""
    return re.sub(r"-[0-9a-f]{8}\.json", ".json", explanation).split()


def rounds(transcript):
    """Without the lines about substitutions, which the first two releases did not print."""
    return re.sub(r"(?m)^.* was played for it\.\n", "", transcript).split("\n\n")[1:-1]


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def seats(course):
    """Without whether each counts, which goes by the rules of the last run."""
    rows = cutcard_json("replay", "marked", cwd=course)
    return [{key: value for key, value in row.items() if key != "counts"} for row in rows]


def play(command, course, watcher, *flags, **options):
    flags = ("--out", course / "marked", *flags)
    return cutcard_json(command, course / "league.yaml", *flags, cwd=watcher.folder, **options)


@pytest.mark.parametrize("name", stores_with("standings.json"))
def test_a_store_alone_opens_whole_and_is_not_changed_by_reading(copy_of, name):
    folder = copy_of(name)
    assert_kept(read_json(folder / "standings.json"), cutcard_json("standings", folder))
    for transcript in folder.glob("*.txt"):
        now = rounds(cutcard("replay", folder, transcript.stem).stdout)
        assert now and now == rounds(transcript.read_text())
    assert contents(folder) == contents(STORES / name)


@pytest.mark.parametrize("name", stores_with("printed"))
def test_a_courses_results_print_what_they_did_and_are_not_changed_by_reading(tmp_path, name):
    """The results folder is copied alone, since reading must need none of the course's files."""
    printed, kept = STORES / name / "printed", STORES / name / "marked"
    folder = shutil.copytree(kept, tmp_path / "marked")
    standings = read_json(printed / "standings.json")
    assert_kept(standings, cutcard_json("standings", folder))
    assert_kept(read_json(printed / "seats.json"), seats(tmp_path))
    transcripts = {p.stem.removeprefix("replay-"): p.read_text() for p in printed.glob("replay-*")}
    assert transcripts
    assert {id_: cutcard("replay", folder, id_).stdout for id_ in transcripts} == transcripts
    assert contents(folder) == contents(kept)

    for id_ in ids_in(standings):
        explanation = cutcard("explain", "marked", id_, cwd=tmp_path).stdout
        assert words(explanation) == words((printed / f"explain-{id_}.txt").read_text())
    cutcard("report", folder, "--names", "--replays", 2)
    assert (folder / "report/index.html").exists()
    assert contents(kept).items() <= contents(folder).items()


@pytest.mark.parametrize("name", ["1-marks", "2-marks"])
def test_a_mark_from_the_first_releases_is_explained(copy_of, name):
    course = copy_of(name)
    before = read_json(course / "marked/grades.json")
    appeal = cutcard("explain", "marked", "107", cwd=course).stdout
    assert f"Mark: {marks(before)['107'][1]:g} of 100" in appeal
    assert appeal.count("Expelled from") == 1 and "IndexError" in appeal
    assert contents(STORES / name).items() <= contents(course).items()


@pytest.mark.parametrize("name", MARKED)
def test_regrading_plays_nothing_and_gives_the_same_marks(copy_of, watcher, name):
    """Each league's seed was drawn, so it is in the store alone. In 2-marks it was drawn twice."""
    course = copy_of(name)
    before, matches = read_json(course / "marked/grades.json"), without_ids(seats(course))
    filled = {path: path.read_bytes() for path in course.glob("marked/gradebook.csv")}
    export = "roster.csv" if (course / "roster.csv").exists() else "gradebook.csv"
    flags = ("--gradebook", course / export) if filled else ()
    if name in ("1-marks", "2-marks"):
        league = course / "league.yaml"
        league.write_text(with_old_defaults(league.read_text()))
    after, held = (
        play("grade", course, watcher, *flags, status=int(name == "3-held")),
        HELD.get(name, set()),
    )
    assert watcher.played == 0 and without_ids(seats(course)) == matches
    assert marks(after) == marks(before) | {x: ["held", None, marks(before)[x][2]] for x in held}
    assert {each["id"] for each in after["changes"]} == held
    for path, data in filled.items():
        old, new = (
            [*csv.DictReader(x.decode("utf-8-sig").splitlines())] for x in (data, path.read_bytes())
        )
        assert after["column"] in new[0]
        moved = [b for a, b in zip(old, new, strict=True) if not b.items() <= a.items()]
        assert [row[after["column"]] for row in moved] == [""] * len(held)
    if (course / "printed").exists():
        assert figures(after, held) == figures(before, held)
        assert len(after["warnings"]) == len(before["warnings"]) - (name in WARNED_NEEDLESSLY)


def figures(sheet, held):
    """What a sheet says beside its marks, whatever the wording."""
    fields = ("entrant", "team", "earned", "days_late", "late_penalty")
    return {
        grade["id"]: {field: grade[field] for field in fields}
        | {field: len(grade[field]) for field in ("flags", "urgent", "close_calls")}
        | {"margin": pytest.approx(grade["margin"])}
        for grade in sheet["grades"]
        if grade["id"] not in held
    } | {grade["id"]: grade["earned"] for grade in sheet["grades"] if grade["id"] in held}


@pytest.mark.needs("git")
def test_marks_under_a_releases_defaults_are_refused_until_the_file_keeps_them(
    tmp_path, release, watcher
):
    """Today a new grading would refuse both that scoring and that seed."""
    ends = {"zero_at": -1000, "full_at": 50}
    settings = {"game": "blackjack", "rounds": 3, "deals": 2, "seats": 2, "seed": "demo"}
    settings |= {"rules": {"max_bet": 10}, "submissions": "all"}
    settings |= {"grading": {"criteria": [{"points": 100, "test": "score", **ends}]}}
    files = {"all/ann.py": GOOD, "all/bob.py": WEAK, "all/broken.py": "def ("}
    course = write(tmp_path / "course", files | {"league.yaml": yaml.safe_dump(settings)})
    league = course / "league.yaml"
    before = cutcard_json(
        "grade", league, "--out", course / "marked", env=release(RELEASES[-1]).env
    )

    kept = contents(course / "marked")
    for command in ("run", "grade"):
        refusal = cutcard(command, league, "--out", course / "marked", status=2).stderr
    assert contents(course / "marked") == kept
    lines = re.findall(r"`(.+?)` keeps", refusal)
    assert lines == ["schedule: round_robin", "scoring: chips", "non_starters: play"]

    league.write_text("\n".join([league.read_text(), *lines]))
    for _ in range(2):
        assert marks(play("grade", course, watcher)) == marks(before) and watcher.played == 0
    refusal = cutcard("grade", league, status=2).stderr
    assert "`chips` cannot give marks" in refusal and "seed: can be guessed" in refusal
    cutcard("grade", league, "--out", course / "marked", "--new-deals", status=2)


def test_the_flags_that_stay_settled_are_there_without_the_review(copy_of, watcher):
    course = copy_of("3-handout")
    before = read_json(course / "marked/grades.json")
    league = course / "league.yaml"
    league.write_text(league.read_text().replace("reviewed:", "# reviewed:"))
    then, now = (
        {grade["id"] for grade in sheet["grades"] if grade["urgent"]}
        for sheet in (before, play("grade", course, watcher))
    )
    assert now - then == {"twin", "copy", "notebook"} and {"again", "other"} <= then


@pytest.mark.parametrize("name", [each for each in MARKED if each.values != ("3-held",)])
def test_running_again_plays_nothing_and_gives_the_same_standings(copy_of, watcher, name):
    course = copy_of(name)
    before = cutcard_json("standings", "marked", cwd=course)["standings"]
    after = play("run", course, watcher)["standings"]
    assert watcher.played == 0 and without_ids(after) == without_ids(before)


def test_a_ladder_goes_on_counting_its_earlier_nights(copy_of, watcher):
    course = copy_of("3-ladder")
    before = read_json(course / "printed/standings.json")
    again = play("run", course, watcher)
    assert watcher.played == 0 and again["season"] == before["season"]
    assert_kept(without_ids(before["standings"]), without_ids(again["standings"]))

    after = play("run", course, watcher, "--new-deals")
    assert 0 < watcher.played == after["matches"] - before["matches"]
    assert after["season"]["nights"] == 4
    assert after["season"]["earlier_matches"] == before["matches"]
    nights = {row["id"]: row["nights"] for row in after["standings"] if not row["left_out"]}
    assert nights == {"dice": 4, "basic": 4, "edited": 3, "absent": 3}


def test_an_unfinished_run_plays_only_the_matches_that_were_left(copy_of, watcher):
    course = copy_of("3-unfinished")
    before, matches = read_json(course / "printed/standings.json"), without_ids(seats(course))
    after = play("run", course, watcher)
    assert after["complete"] and not before["complete"]
    assert 0 < watcher.played == after["matches"] - before["matches"]
    assert without_ids(seats(course))[: len(matches)] == matches


@pytest.mark.parametrize("name", WITHOUT_HANDOUT)
def test_a_plugin_without_a_handout_is_refused_and_its_results_are_left_alone(copy_of, name):
    course = copy_of(name)
    refusal = cutcard("grade", "league.yaml", "--out", "marked", cwd=course, status=2).stderr
    assert ("handout" if name == "3-one-file" else "cutcard.") in refusal
    assert contents(course / "marked") == contents(STORES / name / "marked")


@pytest.mark.parametrize("name", WITHOUT_HANDOUT)
def test_a_plugin_that_is_given_a_handout_gives_the_same_marks(tmp_path, watcher, name):
    """An edited game is played again, so only the player that moves at random may differ."""
    course = shutil.copytree(STORES / name / "upgraded", tmp_path / "course")
    for folder in ("students", "marked"):
        shutil.copytree(STORES / name / folder, course / folder)
    before = marks(read_json(course / "marked/grades.json"))
    after = marks(play("grade", course, watcher))
    assert after.pop("dice")[0] == before.pop("dice")[0] == "graded"
    assert after == before


RECORDED = {c: read_json(STORES / f"leagues-of-{c}.json") for c in RELEASES[:2]}
# A league that the second release left as it was is played only once.
OWN_LEAGUES = [
    (commit, name)
    for commit in RECORDED
    for name, recorded in RECORDED[commit].items()
    if commit == RELEASES[0] or recorded != RECORDED[RELEASES[0]].get(name)
    if name != "swiss.yaml"
]


@pytest.mark.needs("git")
@pytest.mark.parametrize(("commit", "name"), OWN_LEAGUES)
def test_a_releases_own_league_keeps_its_scores_and_marks(release, commit, name):
    for each in ["swiss.yaml", name] if name == "play_off.yaml" else [name]:  # which it seeds
        assert outcome(release(commit).folder / "configs" / each) == RECORDED[commit][each]


@pytest.mark.needs("git")
@pytest.mark.parametrize("commit", RELEASES)
def test_the_script_and_the_player_in_a_releases_docs_still_run(tmp_path, release, commit):
    docs = release(commit).folder / "docs"
    pages = (next(docs.rglob(name)) for name in ("commands.md", "players.md"))
    script, mine = (blocks(page, "python")[0] for page in pages)
    write(tmp_path, {"script.py": script})
    players = ["mine.py", "builtin:basic"]
    league_file(tmp_path / "demo", {"mine.py": mine}, contestants=players, non_starters=None)

    printed = python("script.py", cwd=tmp_path)
    shutil.rmtree(tmp_path / "demo/out")
    assert "mine" in printed
    assert printed == python("script.py", cwd=tmp_path, env=release(commit).env)


@pytest.mark.needs("git")
@pytest.mark.parametrize("commit", RELEASES)
def test_no_documented_name_parameter_or_flag_has_gone(release, commit):
    command = ("-P", ROOT / "tests/surface.py", release(commit).folder / "docs")
    then = set(python(*command, env=release(commit).env).splitlines())
    assert {"cutcard run --jobs ", "cutcard.run_league takes out in place 1"} < then
    gone = then - set(python(*command).splitlines())
    assert {each for each in gone if not any(name in each for name in REMOVED)} == set()
