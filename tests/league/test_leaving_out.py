"""`non_starters: leave_out`."""

import csv

import pytest

from courses import grade
from cutcard import ConfigError, load_league, read_standings, run_league
from cutcard.league.runner import Runner
from cutcard.publish.explain import explain
from cutcard.publish.site.pages import build_report
from cutcard.publish.standings import render
from helpers import NUMBERS, by_id, league_file, picker, run, tiny_league

PLAYERS = {
    "broken.py": "def (",
    "best.py": picker("return 3"),
    "raises.py": picker(
        "return 9", before="class Secret(Exception): pass\nprint('Hi')\nraise Secret"
    ),
    "good.py": picker("return 2"),
    "crashes.py": picker("raise ValueError"),
}
HOSTED = """
from cutcard.core import hookimpl
from cutcard.hosting import HostedGame

class Duel(HostedGame):
    name, handout, entry = "duel", "handout", "agent.py"

    def run(self, table, seats):
        second = seats[1].call("agent:Agent", "second").move()
        return [seats[0].call("agent:Agent", "first").move(), second]

@hookimpl
def cutcard_games(): return [Duel()]
"""


def league(folder, players=PLAYERS, game=NUMBERS, **settings):
    """It is the default wherever classmates meet."""
    choice = "leave_out" if settings.get("schedule") == "gauntlet" else None
    return tiny_league(folder, game, players, non_starters=choice, **settings)


def table(standings):
    return [(row.rank, row.id, row.matches, bool(row.left_out)) for row in standings.standings]


@pytest.mark.slow
def test_broken_entries_hand_out_no_wins_under_any_schedule(tmp_path):
    """The schedules share a folder, so the trials are played only once."""
    for settings in [
        {"schedule": "round_robin"},
        {"schedule": "swiss"},
        {"schedule": "knockout", "top": 3, "seeding": "listed"},
        {"schedule": "gauntlet", "opponents": ["builtin:zero"]},
        {"schedule": "balanced", "tables_each": 2},
    ]:
        file = league(tmp_path, scoring="wins", **settings)
        standings, _ = run(file)
        assert table(standings)[3:] == [(4, "broken", 0, True), (4, "raises", 0, True)]
        assert standings.standings[2].id == "crashes" and not standings.standings[2].wins
        assert standings.complete and standings == read_standings(tmp_path / "results/league")

    assert run(file)[1] == 0
    said = render(standings, "table")
    assert "broken was left out, since it did not start" in said and "SyntaxError" in said
    assert "Secret" in list(csv.DictReader(render(standings, "csv").splitlines()))[-1]["left_out"]
    for anonymous in (False, True):
        build_report(tmp_path / "results/league", tmp_path / "site", anonymous=anonymous)
        pages = "".join(page.read_text() for page in (tmp_path / "site").rglob("*.html"))
        assert pages.count("it cannot start (") == 4 and ("Secret" in pages) != anonymous


@pytest.mark.slow
def test_those_left_out_are_marked_and_get_nothing_for_play(tmp_path):
    criteria = [
        {"name": "Loads", "points": 1, "test": "loads"},
        {"name": "Clean", "points": 1, "test": "no_faults"},
        {"name": "Score", "points": 1, "test": "score", "zero_at": -9, "full_at": -1},
        {"name": "Steps", "points": 1, "test": "score", "steps": {-5: 1}, "summary": "median"},
        {"name": "Rank", "points": 1, "test": "rank", "full_at": 5, "zero_at": 9},
    ]
    _, grades = grade(league(tmp_path, deals=2, grading={"criteria": criteria}))
    assert grades["good"].points == 5
    for id_ in ("broken", "raises"):
        assert (grades[id_].status, grades[id_].points, grades[id_].margin) == ("graded", 0, 0)
    folder = tmp_path / "results/league"
    feedback = (folder / "feedback/raises.txt").read_text()
    assert "Your player did not start" in feedback and "| Hi" in feedback
    said = "\n".join(explain(folder, "broken"))
    assert "It was left out" in said and "SyntaxError" in said and "--appeal" in said


@pytest.mark.slow
def test_a_hosted_player_is_left_out_only_if_it_starts_in_no_seat(tmp_path):
    def agent(start):
        return f"class Agent:\n    def __init__(self, side): {start}\n    def move(self): return 1"

    files = {"duel.py": HOSTED, "handout/agent.py": agent("pass")}
    starts = {"a_broken": "(", "b_raises": "1 / 0", "good": "pass"}
    starts |= {"first": "assert side == 'first'", "second": "assert side == 'second'"}
    files |= {f"all/{id_}/agent.py": agent(start) for id_, start in starts.items()}
    settings = {"game": "duel", "plugins": ["duel.py"], "rounds": 1, "submissions": "all"}
    rows = by_id(run(league_file(tmp_path, files, non_starters="leave_out", **settings))[0])
    matches = {"good": 4, "first": 4, "second": 4, "a_broken": 0, "b_raises": 0}
    assert {id_: row.matches for id_, row in rows.items()} == matches
    assert "ZeroDivisionError" in rows["b_raises"].left_out


@pytest.mark.slow
def test_a_table_shrinks_to_those_who_start_and_too_few_play_nothing(tmp_path):
    game = NUMBERS.replace("min_seats = max_seats = 2", "min_seats, max_seats = 2, 4")
    players = {name: PLAYERS[name] for name in ("broken.py", "best.py", "good.py")}
    standings, _ = run(league(tmp_path, players, game))
    assert table(standings) == [
        (1, "best", 2, False),
        (2, "good", 2, False),
        (3, "broken", 0, True),
    ]

    del players["good.py"]
    grading = {"criteria": [{"points": 1, "test": "loads"}]}
    file = league(tmp_path, players, deals=2, grading=grading)
    with pytest.raises(ConfigError, match="too few entries can start"):
        grade(file)
    standings = run_league(load_league(file), jobs=1)
    assert table(standings) == [(1, "best", 0, False), (2, "broken", 0, True)]
    assert "too few entries can start" in standings.warnings[0]
    build_report(tmp_path / "results/league", tmp_path / "site")

    players = {"broken.py": "def (", "empty.py": "pass"}
    _, grades = grade(league(tmp_path, players, deals=2, grading=grading))
    assert [each.points for each in grades.values()] == [0, 0]


def test_in_a_knock_out_nobody_goes_through_on_a_walkover(tmp_path):
    players = {f"p{n}.py": picker(f"return {n}") for n in range(1, 5)} | {"broken.py": "def ("}
    standings, _ = run(league(tmp_path, players, schedule="knockout"))
    assert all("broken" not in each["ids"] for x in standings.to_json()["stages"] for each in x)
    rows = by_id(standings)
    assert [rows[id_].rank for id_ in ("p4", "p1", "broken")] == [1, 3, 5]


def test_a_sound_class_costs_one_round_each_and_then_nothing(tmp_path, monkeypatch):
    seats_and_rounds, play_all = [], Runner.play_all

    def counting(runner, specs):
        specs = list(specs)
        seats_and_rounds.extend((len(each.seats), each.terms.setup.rounds) for each in specs)
        return play_all(runner, iter(specs))

    monkeypatch.setattr(Runner, "play_all", counting)
    players = {f"p{n}.py": picker(f"return {n}") for n in range(4)}
    file = league(tmp_path, players, schedule="knockout", rounds=3)
    for _ in range(2):
        run(file)
        assert seats_and_rounds == [(2, 1)] * 2 + [(2, 3)] * 6
