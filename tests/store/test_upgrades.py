"""Unusual leagues that a release has played are not played again after an upgrade."""

import pytest

from helpers import league_file, player, run
from releases import Release, python

pytestmark = [pytest.mark.slow, pytest.mark.needs("git")]

VARIANT = """
from cutcard.core import hookimpl
from cutcard.games.highlow import HighLow
class Steep(HighLow):
    name = "steep"
    builtins = HighLow.builtins | {"shell": "staff/bot.sh"}
@hookimpl
def cutcard_games(): return [Steep()]
"""
WITH_VARIANT = {"variant.py": VARIANT, "staff/bot.sh": "exit"}
PLUGGED = {"plugins": ["variant.py"], "game": "highlow", "contestants": ["builtin:random"]}
STAFF = PLUGGED | {"game": "steep", "command": ["sh", "bot.sh"], "contestants": ["builtin:shell"]}
IN_GBK = {"p.py": ("# don\u2019t\n" + player()).encode("gbk")}


@pytest.mark.parametrize(
    ("commit", "files", "settings"),
    [
        pytest.param("d6823e6", WITH_VARIANT, PLUGGED, id="a plugin of another game"),
        pytest.param("d6823e6", WITH_VARIANT, STAFF, id="a staff file that a command runs"),
        pytest.param("d6823e6", IN_GBK, {"contestants": ["p.py"]}, id="a guessed encoding"),
        pytest.param(
            "9bd4f1b",
            {"Bad.java": "x=1"},
            {"contestants": ["Bad.java"]},
            id="a failure without a reason",
            marks=pytest.mark.needs("javac"),
        ),
    ],
)
def test_an_upgrade_plays_nothing(tmp_path, tmp_path_factory, commit, files, settings):
    small = {
        "schedule": "gauntlet",
        "rotation": "none",
        "opponents": ["builtin:random"],
        "deals": 1,
    }
    file = league_file(tmp_path, files, non_starters=None, **small | settings)
    release = Release(commit, tmp_path_factory.mktemp(commit))
    python("-m", "cutcard", "run", file, "--jobs", "1", env=release.env)
    (tmp_path / "results/league/appeals").mkdir()  # so that changed work would get other deals
    standings, played = run(file)
    assert standings.matches and not played
