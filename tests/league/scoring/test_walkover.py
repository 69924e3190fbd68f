"""What an expulsion from a hosted game gives the other seats."""

import pytest

from courses import grade
from cutcard import ConfigError
from engines import NAMING, agent, hosted, hosted_league
from helpers import by_id, cutcard, run

pytestmark = pytest.mark.slow
TOGETHER = "return [sum(seat.call('agent:Agent').move() for seat in seats)] * len(seats)"
CLASS = {"idle.py": agent("return 0"), "lazy.py": agent("return 1"), "broken.py": agent("1 / 0")}
ONCE = {"schedule": "round_robin", "rotation": "none", "deals": 1}


def scores(file):
    return {id_: (row.matches, row.score) for id_, row in by_id(run(file)[0]).items()}


def test_it_is_a_walkover_only_under_wins(tmp_path):
    plugin = hosted(TOGETHER, more="worst, best = 0, 10")
    file = hosted_league(tmp_path, plugin, CLASS, scoring="wins", **ONCE)
    assert scores(file) == {"idle": (2, 0.75), "lazy": (2, 0.75), "broken": (2, 0)}
    file = hosted_league(tmp_path, plugin, CLASS, scoring="chips", **ONCE)
    assert scores(file) == {"idle": (1, 1), "lazy": (1, 1), "broken": (2, 0)}
    match = by_id(run(file)[0])["broken"].faults[0].match
    assert "The match does not count for" in cutcard("replay", file, match).stdout


def test_each_criterion_goes_by_its_own_scoring(tmp_path):
    criteria = [
        {"name": name, "points": 10, "test": "score", "scoring": name, "zero_at": 0, "full_at": top}
        for name, top in [("chips", 10), ("wins", 1)]
    ]
    plugin, settings = hosted(TOGETHER, more="worst, best = 0, 10"), ONCE | {"deals": 2}
    file = hosted_league(tmp_path, plugin, CLASS, grading={"criteria": criteria}, **settings)
    assert [each.points for each in grade(file)[1]["idle"].criteria] == [1, 7.5]


def test_a_game_may_ask_for_walkovers(tmp_path):
    plugin = hosted(TOGETHER, more="worst, best, walkover = 0, 10, True")
    assert scores(hosted_league(tmp_path, plugin, CLASS, scoring="chips", **ONCE))["idle"] == (
        2,
        5.5,
    )


def test_a_mark_with_no_match_that_counts_is_held(tmp_path):
    rubric = {"criteria": [{"points": 10, "test": "score", "zero_at": 0, "full_at": 1}]}
    file = hosted_league(tmp_path, hosted(NAMING, 3), CLASS, grading=rubric, **ONCE | {"deals": 2})
    grades = grade(file)[1]
    assert grades["broken"].points == 0
    for id_ in ("idle", "lazy"):
        assert [each.code for each in grades[id_].notes if each.holds] == ["no_match_counts"]


def test_worst_has_a_default_only_under_wins(tmp_path):
    plugin = hosted(NAMING).replace("worst = -1", "pass")
    with pytest.raises(ConfigError, match="Set `worst`"):
        run(hosted_league(tmp_path, plugin, CLASS, scoring="chips", **ONCE))
    assert scores(hosted_league(tmp_path, plugin, CLASS, **ONCE))["lazy"] == (2, 1)


def test_a_crash_that_scores_more_than_play_is_held(tmp_path):
    rubric = {"criteria": [{"points": 10, "test": "score", "zero_at": -9, "full_at": 0}]}
    students = {"slow.py": agent("return -5"), "broken.py": agent("1 / 0")}
    file = hosted_league(
        tmp_path, hosted(NAMING, 1), students, grading=rubric, deals=2, schedule="gauntlet"
    )
    held = {id_: [x.code for x in each.notes if x.holds] for id_, each in grade(file)[1].items()}
    assert held == {"slow": [], "broken": ["worst_too_high"]}
