"""The late policy, and the times that it rests on."""

from datetime import datetime, timedelta

import pytest

from cutcard import ConfigError, load_league
from cutcard.course.class_list import Arrival
from cutcard.course.times import read_time
from helpers import league_file, player


def policy(folder, **grading):
    grading = {
        "criteria": [{"points": 1, "test": "loads"}],
        "due": "2026-06-09 23:59 +08:00",
    } | grading
    return load_league(
        league_file(folder, contestants=["builtin:drone"], grading=grading)
    ).rubric.late


def at(text):
    return Arrival(submitted=datetime.fromisoformat(text))


@pytest.mark.parametrize(
    ("submitted", "days", "share"),
    [
        ("2026-06-09 23:59:59", 0, 0),
        ("2026-06-10 00:14:59", 0, 0),
        ("2026-06-10 00:15:00", 1, 0.1),
        ("2026-06-10 16:15:00Z", 2, 0.2),
        ("2026-06-30 12:00:00", 21, 0.5),
    ],
)
def test_a_day_that_has_begun_counts_whole_after_the_grace_and_up_to_the_cap(
    tmp_path, submitted, days, share
):
    late = policy(
        tmp_path, late_penalty={"per_day": "10%", "grace": "15min", "at_most": "50%"}
    ).judge(at(submitted))
    assert (late.days, late.share, late.assumed) == (days, share, False)


def test_a_plain_penalty_is_taken_once_and_a_deadline_lasts_to_the_end_of_its_minute(tmp_path):
    times = ["2026-06-09 23:59:30", "2026-06-10 00:00:00", "2026-07-01 00:00:00"]
    assert [policy(tmp_path, late_penalty="10%").judge(at(t)).share for t in times] == [0, 0.1, 0.1]
    assert (
        policy(tmp_path, late_penalty="10%", due="2026-06-09 23:59:00").judge(at(times[0])).share
        == 0.1
    )


@pytest.mark.parametrize(
    "extension",
    ["2 days", "48h", "1 day 24 hours", "2026-06-11 23:59 +08:00", "2026/6/11 11:59 PM"],
)
def test_an_extension_is_a_length_or_a_time(tmp_path, extension):
    late = policy(tmp_path, late_penalty={"per_day": "10%"}, extensions={"s": extension})
    days = [
        late.judge(at(t), late.extensions.values()).days
        for t in ("2026-06-11 23:59:40", "2026-06-12 00:00:00")
    ]
    assert days == [0, 1]


@pytest.mark.parametrize(
    ("penalty", "taken", "words"),
    [
        ({"per_hour": 2}, 6, "3 hours late: 6 of 80"),
        ({"per_hour": "2%"}, 4.8, "3 hours late: 6% of 80"),
        ({"per_hour": "0,5 points", "grace": "1h"}, 1, "2 hours late: 1 of 80"),
        ({"per_hour": 20, "at_most": "50%"}, 40, "3 hours late: 40 of 80"),
        ({"per_hour": "20%", "at_most": 5}, 5, "3 hours late: 5 of 80"),
        ({"per_hour": 50}, 80, "3 hours late: 80 of 80"),
        ({"per_day": 5}, 5, "1 day late: 5 of 80"),
        (7, 7, "late: 7 of 80"),
    ],
)
def test_a_penalty_may_go_by_the_hour_and_be_in_points(tmp_path, penalty, taken, words):
    late = policy(tmp_path, late_penalty=penalty)
    lateness = late.judge(at("2026-06-10 02:00:01"))
    assert (lateness.taken_from(80), lateness.days) == (taken, 1)
    assert late.describe(lateness, 80) == f"{words} is taken off"
    assert late.judge(at("2026-06-09 23:59:59")).taken_from(80) == 0


@pytest.mark.parametrize("penalty", [0.1, {"per_day": "0,05"}])
def test_a_bare_fraction_is_not_taken_for_points(tmp_path, penalty):
    with pytest.raises(ConfigError, match="could be a share or points"):
        policy(tmp_path, late_penalty=penalty)


def test_hours_are_real_ones_and_are_not_guessed(tmp_path):
    zone = {"due": "2026-03-08 00:59", "timezone": "America/New_York"}  # 02:00 is skipped
    late = policy(tmp_path, late_penalty={"per_hour": 1}, **zone)
    assert late.judge(at("2026-03-08 03:30")).taken_from(80) == 2
    assert [each.code for each in late.doubts(Arrival(late=True), ())] == ["lateness_assumed"]
    entries = [{"path": "builtin:drone", "days_late": 0.125}]
    grading = {"criteria": [{"points": 1, "test": "loads"}], "late_penalty": {"per_hour": 1}}
    league = load_league(league_file(tmp_path, contestants=entries, grading=grading))
    assert league.rubric.late.judge(league.class_list.work[0].arrival).taken_from(80) == 3
    with pytest.raises(ConfigError, match="per_hour: cannot go with `per_day`"):
        policy(tmp_path, late_penalty={"per_hour": 1, "per_day": 5})


def test_days_late_on_an_entry_stands_in_for_a_time(tmp_path):
    entries = [{"id": "1", "days_late": 2.5}, {"id": "2", "days_late": 0}]
    files = {f"all/s_LATE_10{n}_9{n}_p.py": player() for n in (1, 2, 3)}
    entries = [each | {"id": f"10{each['id']}"} for each in entries]
    league = load_league(league_file(tmp_path, files, submissions="all", contestants=entries))
    late = policy(tmp_path, late_penalty={"per_day": "10%"})
    arrivals = [each.arrival for each in league.class_list.work]
    assert [(x.days, x.assumed) for x in map(late.judge, arrivals)] == [
        (3, False),
        (0, False),
        (1, True),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "2026/6/10 0:00 +08:00",
        "2026-06-09 24:00 UTC+8",
        "2026-06-10 12:00 AM GMT+08:00",
        "2026-06-09T16:00:00Z",
        "2026-06-09 4:00 p.m. UTC",
        "20260610T0000+08:00",
    ],
)
def test_ordinary_spellings_of_one_moment(text):
    assert read_time(text) == datetime.fromisoformat("2026-06-10 00:00+08:00")


@pytest.mark.parametrize(
    "due",
    [
        "2026-06-09 +08:00",
        "2026-06-09+08:00",
        "2026-06-09",
        "09/06/2026 14:20",
        "2026-06-09 13:00 PM",
        "2026-06-09 24:30",
    ],
)
def test_a_deadline_that_is_unclear_is_refused(tmp_path, due):
    with pytest.raises(ConfigError, match="must be a day and a time"):
        policy(tmp_path, due=due)


NEW_YORK = {"timezone": "America/New_York"}
DAILY = {"late_penalty": {"per_day": "10%"}}


@pytest.mark.parametrize(
    "deadline",
    [
        {"due": "2026-10-31 20:00 America/New_York"},
        {"due": "2026/10/31 8:00 PM (america/new york)"},
        {"due": "2026-10-31 20:00"} | NEW_YORK,
        {"due": "2026-11-01 00:00 UTC"} | NEW_YORK,
    ],
)
def test_days_end_at_the_same_local_time_after_the_clocks_change(tmp_path, deadline):
    late = policy(tmp_path, **DAILY | deadline, extensions={"s": "7 days"})
    times = ["2026-11-01 00:00:59Z", "2026-11-02 00:30Z", "2026-11-01 20:00", "2026-11-02 01:01Z"]
    assert [late.judge(at(time)).days for time in times] == [0, 1, 1, 2]
    extended = ["2026-11-08 00:30Z", "2026-11-08 01:01Z"]
    assert [late.judge(at(t), late.extensions.values()).days for t in extended] == [0, 1]


@pytest.mark.parametrize(
    ("allowance", "last"),
    [
        ({"extensions": {"s": "1 day"}}, "2026-03-08 23:59"),
        ({"extensions": {"s": "24h"}}, "2026-03-09 00:59"),
        ({"extensions": {"s": "2026-03-09 12:00 UTC"}}, "2026-03-09 08:00"),
        ({"late_penalty": {"per_day": "10%", "grace": "6h"}}, "2026-03-08 06:59"),
    ],
)
def test_days_go_by_the_calendar_and_hours_by_the_time_that_passes(tmp_path, allowance, last):
    late = policy(tmp_path, due="2026-03-07 23:59", **NEW_YORK | DAILY | allowance)
    times = [datetime.fromisoformat(last) + timedelta(minutes=n) for n in (0, 1)]
    assert [late.judge(Arrival(submitted=t), late.extensions.values()).days for t in times] == [
        0,
        1,
    ]


@pytest.mark.parametrize(
    ("grading", "submitted", "code"),
    [
        ({"due": "2026-10-31 20:00 -04:00"}, "2026-11-02 00:30Z", "clocks_may_have_changed"),
        ({"due": "2026-10-31 20:00 -04:00"}, "2026-11-02 03:30Z", None),
        ({"due": "2026-10-31 20:00 +08:00"}, "2026-11-01 12:30Z", None),
        ({"due": "2026-11-01 01:30 -04:00"} | NEW_YORK, "2026-11-01 01:10", "time_ambiguous"),
        ({"due": "2026-10-31 20:00"} | NEW_YORK, "2026-11-01 01:10", None),
    ],
)
def test_a_penalty_that_a_change_of_the_clocks_leaves_open_is_flagged(
    tmp_path, grading, submitted, code
):
    doubts = list(policy(tmp_path, **DAILY | grading).doubts(at(submitted), ()))
    assert [each.code for each in doubts] == ([code] if code else [])


@pytest.mark.parametrize(
    ("grading", "words"),
    [
        ({"timezone": "America/New_Yrok"}, "timezone: .* time zone .did you mean America/New_York"),
        ({"timezone": "Berlin"}, "did you mean Europe/Berlin"),
        ({"timezone": "../../etc/passwd"}, "known time zone"),
        ({"due": "2026-06-09 14:20 EST"}, "due: must have the name of a known time zone"),
        ({"due": "2026-11-01 01:30 America/New_York"}, "due: is ambiguous.* -04:00 or -05:00"),
        ({"due": "2026-03-08 02:30"} | NEW_YORK, "due: is ambiguous"),
        ({"extensions": {"s": "2026-11-01 01:30"}} | NEW_YORK, "extensions.s: is ambiguous"),
        ({"extensions": {"s": "2026-11-02 12:00 Mars/Base"}}, "extensions.s: .* known time zone"),
        ({"extensions": {"s": "999999 years"}}, "at most 10,000 days"),
    ],
)
def test_an_unknown_zone_or_an_ambiguous_time_is_refused(tmp_path, grading, words):
    with pytest.raises(ConfigError, match=words):
        policy(tmp_path, **grading)
