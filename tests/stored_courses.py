"""Has a release play the courses in tests/stores/, and keeps what it stored and printed.

    python tests/stored_courses.py RELEASE FORMAT [COURSE...]

The newest folder of each course, such as `3-hosted`, is played afresh and kept as `FORMAT-hosted`.
Beside the course's own files, such a folder holds:

- `marked/`, the results folder;
- `printed/`, what the release printed from those results;
- `upgraded/`, if the course has had to change since: the files to use in place of all but
  `students/`.

Each marked course has a player `dice` that moves truly at random, so that playing again shows.
It is steady in a rubric's `tests`, since every grading runs those anew.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from helpers import cutcard
from releases import STORES, Release, Watcher, ids_in


class Course:
    def __init__(self, folder, release):
        self.folder, self.release = folder, release

    def cutcard(self, *arguments, env=None, status=0):
        return cutcard(*arguments, cwd=self.folder, env=env or self.release.env, status=status)

    def play(self, command, *flags, **options):
        self.cutcard(command, "league.yaml", "--out", "marked", "--jobs", 1, *flags, **options)

    def keep_what_is_printed(self):
        def keep(name, command, *arguments):
            text = self.cutcard(command, "marked", *arguments).stdout
            (self.folder / "printed" / name).write_text(text)
            return text

        (self.folder / "printed").mkdir()
        standings = json.loads(keep("standings.json", "standings", "--format", "json"))
        seats = json.loads(keep("seats.json", "replay", "--format", "json"))
        for match in {seat["id"]: seat["match"] for seat in seats}.values():
            keep(f"replay-{match}.txt", "replay", match)
        for id_ in ids_in(standings):
            keep(f"explain-{id_}.txt", "explain", id_)


def graded(course):
    course.play("grade")


def graded_with_a_mark_held(course):
    course.play("grade", status=1)


def graded_and_then_reviewed(course):
    league = course.folder / "league.yaml"
    text = league.read_text()
    league.write_text(text.replace("reviewed:", "# reviewed:"))
    course.play("grade")
    league.write_text(text)
    course.play("grade", "--gradebook", "roster.csv")


def three_nights(course):
    """One player is edited after the first night, and another misses the second."""
    edited, absent = (course.folder / f"players/{id_}.py" for id_ in ("edited", "absent"))
    final = edited.read_text()
    edited.write_text(final.replace("return 7", "return 2"))
    course.play("run")
    edited.write_text(final)
    away = absent.rename(absent.with_suffix(".away"))
    course.play("run", "--new-deals")
    away.rename(absent)
    course.play("run", "--new-deals")


def interrupted(course):
    watcher = Watcher(course.release.folder / "watcher", interrupt_after=5)
    path = f"{course.release.env['PYTHONPATH']}:{watcher.folder}"
    course.play("run", env=course.release.env | {"PYTHONPATH": path}, status=130)


COURSES = {
    "handout": graded_and_then_reviewed,
    "held": graded_with_a_mark_held,
    "hosted": graded,
    "knockout": graded,
    "ladder": three_nights,
    "languages": graded,
    "old-paths": graded,
    "one-file": graded,
    "programs": graded,
    "unfinished": interrupted,
}


def keep(name, release, format_):
    newest = max(STORES.glob(f"[0-9]-{name}"))
    folder = shutil.copytree(
        newest, release.folder / name, ignore=shutil.ignore_patterns("marked", "printed")
    )
    course = Course(folder, release)
    COURSES[name](course)
    course.keep_what_is_printed()
    kept = STORES / f"{format_}-{name}"
    shutil.rmtree(kept, ignore_errors=True)
    # An appeal's file and the page of marks are never read again, and would only take up room.
    needless = shutil.ignore_patterns("__pycache__", "appeals", "marks.html", "lock")
    shutil.copytree(folder, kept, ignore=needless)


if __name__ == "__main__":
    commit, format_, *names = sys.argv[1:]
    # The results name the folders that they were made in, so those must be nobody's own.
    with tempfile.TemporaryDirectory(prefix="course-", dir="/tmp") as work:
        release = Release(commit, Path(work))
        for name in names or COURSES:
            keep(name, release, format_)
