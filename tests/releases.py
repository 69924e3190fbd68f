"""Earlier releases, taken from git, and what they make of their own league files.

`python tests/releases.py RELEASE` records that in tests/stores/, for test_releases.py.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from helpers import CUTCARD, ROOT, cutcard_json, write

STORES = ROOT / "tests/stores"
# The first needs compilers, and the second has no handout. Stored courses stand for both.
NOT_RECORDED = {"languages.yaml", "dilemma.yaml"}
# More would only take longer.
SMALLER = {
    "balanced.yaml": {"tables_each": 3, "deals": 1},
    "blackjack.yaml": {"rounds": 8},
    "counting.yaml": {"deals": 15},
    "gauntlet.yaml": {"rounds": 30, "deals": 2},
    "grading.yaml": {"rounds": 50, "deals": 3},
    "highlow.yaml": {"deals": 1},
}
# The releases seeded players of equal rank as listed, and now those are drawn.
_PLAY_OFF_AS_SEEDED = (
    r"(?s)seeding: swiss.yaml(.*contestants:).*",
    r"seeding: listed\1 [builtin:counter, {id: counter2, path: builtin:counter}, "
    "{id: swapper2, path: builtin:swapper}, builtin:swapper, ../contestants/highlow/bold.py, "
    "builtin:drone]\n",
)
SEED = "a seed for a league that has none"


class Release:
    def __init__(self, commit, folder):
        self.folder = folder
        archive = folder / "source.tar"
        if subprocess.run(["git", "archive", "-o", archive, commit], cwd=ROOT).returncode:
            (pytest.fail if os.environ.get("CI") else pytest.skip)("this clone lacks the release")
        subprocess.run(["tar", "xf", archive], cwd=folder, check=True)
        # The environment in which `cutcard` is that release. It may keep its bytecode.
        self.env = {"PYTHONPATH": str(folder / "runner"), "PYTHONDONTWRITEBYTECODE": ""}
        assert str(folder) in python("-c", "import cutcard; print(cutcard.__file__)", env=self.env)


class Watcher:
    """A plugin that counts the matches played, with no change to any file of a course.

    It counts as installed wherever its folder is on Python's path, as the current folder is.
    """

    def __init__(self, folder, interrupt_after=None):
        self._log = folder / "matches.txt"
        source = f"""
import itertools
from cutcard.core import hookimpl
matches = itertools.count(1)
@hookimpl
def cutcard_match_finished(result):
    with open({str(self._log)!r}, "a") as log:
        print(result.id, file=log)
    if next(matches) == {interrupt_after}:
        raise KeyboardInterrupt
"""
        files = {
            "watcher.py": source,
            "watcher-1.dist-info/METADATA": "Name: watcher\nVersion: 1\n",
            "watcher-1.dist-info/entry_points.txt": "[cutcard]\nwatcher = watcher\n",
            self._log.name: "",
        }
        self.folder = write(folder, files)

    @property
    def played(self):
        return len(self._log.read_text().split())


def ids_in(standings):
    return [row["id"] for row in standings["standings"]]


def python(*arguments, env=None, cwd=None):
    command = [CUTCARD[0], *arguments]
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | (env or {}), cwd=cwd
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def marks(sheet):
    return {
        grade["id"]: [grade["status"], grade["points"], [c["points"] for c in grade["criteria"]]]
        for grade in sheet["grades"] + sheet["unmatched"]
    }


def scores(standings):
    """Rounded, since Python's versions differ in the last digits of a sum."""
    fields = ("rank", "matches", "total", "score", "low", "high", "expelled")
    return {
        row["id"]: [row[field] and round(row[field], 9) for field in fields]
        for row in standings["standings"]
    }


def with_old_defaults(text):
    """A league file with the lines that CHANGELOG.md gives for the old behaviour."""
    text = re.sub(r"(?m)^( +)test: manual$", r"\g<0>\n\1round_to: 1", text)
    text = text.replace("test: manual,", "test: manual, round_to: 1,")
    return text.replace("schedule: swiss\n", "schedule: swiss\nseeding: listed\n")


def outcome(league, env=None):
    """Runs or grades a league file."""
    text, found = league.read_text(), {}
    for key, value in SMALLER.get(league.name, {}).items():
        text = re.sub(rf"(?m)^{key}: \d+", f"{key}: {value}", text)
    if not env:
        text = re.sub(*_PLAY_OFF_AS_SEEDED, with_old_defaults(text))
    league.write_text(text if "\nseed:" in text else f"{text}seed: {SEED}\n")
    if "\ngrading:" in text:
        found["marks"] = marks(cutcard_json("grade", league, env=env))
    standings = cutcard_json("standings" if found else "run", league, env=env)
    return found | {"scores": scores(standings)}


def record(commit):
    with tempfile.TemporaryDirectory() as folder:
        release = Release(commit, Path(folder))
        # A play-off comes after the league that seeds it.
        leagues = sorted(Path(folder).glob("configs/*.yaml"), key=lambda f: "play_off" in f.name)
        found = {f.name: outcome(f, release.env) for f in leagues if f.name not in NOT_RECORDED}
    lines = ",\n".join(f" {json.dumps(name)}: {json.dumps(each)}" for name, each in found.items())
    (STORES / f"leagues-of-{commit}.json").write_text(f"{{\n{lines}\n}}\n")


if __name__ == "__main__":
    record(sys.argv[1])
