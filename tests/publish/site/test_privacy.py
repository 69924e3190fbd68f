"""With no flag, no file of the site says who anyone is, or gives a way to work that out."""

import re
import shutil

import pytest

from courses import grade
from cutcard.programs.snapshots import read_tree
from cutcard.publish.site.pages import build_report
from helpers import (
    betting,
    cutcard,
    league_file,
    numbers_league,
    picker,
    run,
    tiny_game,
    tiny_league,
    write,
)

pytestmark = pytest.mark.slow

EXPORT = """Student,ID,SIS User ID,SIS Login ID,Section,HW (77)
    Points Possible,,,,,100
"Quexample, Annika",70101,005101,aquex,A,
"Zample, Bobbin",70102,005102,bzamp,A,
"Xmadeup, Cyrille",70103,005103,cxmad,A,
"""
WORK = {
    "quexampleannika_70101_9001_annikas.py": betting("return 'my invalid words'"),
    "zamplebobbin_70102_9002_player.py": betting(
        "print('I was in hospital')\nraise BobbinsError('my own message')  # my source",
        before="class BobbinsError(Exception): pass",
    ),
    "xmadeupcyrille_70103_9003_player.py": "import cyrilles_module",
}
PRIVATE = (
    *("annika", "quexample", "bobbin", "zample", "cyrille", "xmadeup", "70101", "70102", "70103"),
    *("hospital", "my own message", "my source", "my invalid words"),
)


def everything_in(site):
    return "\n".join(f"{name}\n{data.decode()}" for name, data in read_tree(site).items()).lower()


@pytest.mark.parametrize("penalty", ["expel", "substitute"])
def test_only_a_site_with_names_has_anything_private(tmp_path, penalty):
    files = {f"download/{name}": code for name, code in WORK.items()} | {"export.csv": EXPORT}
    settings = {"submissions": "download", "roster": "export.csv", "deals": 2, "rounds": 2}
    settings |= {"on_invalid_move": penalty, "on_exception": penalty, "schedule": "gauntlet"}
    criteria = [{"points": 1, "test": "loads"}]
    grade(file := league_file(tmp_path, files, grading={"criteria": criteria}, **settings))
    cutcard("report", file, "--to", site := tmp_path / "site", "--names")
    assert [x for x in PRIVATE if x not in everything_in(site)] == []
    cutcard("report", file, "--to", site)
    secrets = (*PRIVATE, "005101", "aquex", "player.py", str(tmp_path).lower())
    assert [x for x in secrets if x in everything_in(site)] == [] and any(site.glob("replays/*"))


@pytest.mark.parametrize(
    "settings",
    [
        {"schedule": "round_robin"},
        {"schedule": "knockout"},
        {"schedule": "swiss", "stages": 2},
        {"schedule": "balanced", "tables_each": 2},
        {"schedule": "gauntlet", "opponents": ["builtin:zero"]},
    ],
    ids=lambda settings: settings["schedule"],
)
def test_the_site_is_the_same_in_whatever_order_the_class_is_listed(tmp_path, settings):
    def site(ids):
        """Without the times, which differ from run to run."""
        shutil.rmtree(results, ignore_errors=True)
        run(numbers_league(tmp_path, picks, contestants=[f"{x}.py" for x in ids], **settings))
        write(results, {"aliases.key": "0" * 64})
        build_report(results, tmp_path / "site", most_replays=1)
        files = read_tree(tmp_path / "site")
        return {name: re.sub(rb"(?s)At its most.*?</table>", b"", x) for name, x in files.items()}

    picks, results = {"a": 1, "b": 1, "c": "1 / 0", "d": 99}, tmp_path / "results/league"
    assert site("abcd") == site("dcba")


def test_a_game_that_repeats_a_students_name_shows_their_alias(tmp_path):
    game = tiny_game("table.begin_round()\nyield Ask(1, 'pick', {}, OneOf(0, 'Bobbin Zample'), 0)")
    players = {"70102.py": picker("return 'Bobbin Zample'")}
    run(file := tiny_league(tmp_path, game, players, {"e.csv": EXPORT}, roster="e.csv"))
    cutcard("report", file, "--to", site := tmp_path / "site")
    assert "pick() ->" in everything_in(site / "replays") and "zample" not in everything_in(site)


def test_seats_that_follow_the_class_list_are_published_only_with_names(tmp_path):
    run(file := numbers_league(tmp_path, {"a": 1, "b": 2}, rotation="none"))
    said = cutcard("report", file, "--to", tmp_path / "site", status=2).stderr
    assert "`rotation: cyclic`" in said and "--names" in said and not (tmp_path / "site").exists()
    assert "only one" in cutcard("report", file, "--names", "--nicknames", status=2).stderr
    cutcard("report", file, "--names")
