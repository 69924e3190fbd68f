"""A graded gauntlet that leaves `deals` out spends its matches on the marks that are in doubt."""

import io
import math
import zipfile
from random import Random
from statistics import fmean
from types import SimpleNamespace

import pytest
import yaml

from courses import grade, marks_on_disk
from cutcard import ConfigError, UnfinishedError, load_league, read_standings
from cutcard.cli import autograder, main
from cutcard.grading.doubt import next_deals
from cutcard.grading.marksheet import stored_sheet
from cutcard.league.results_folder import ResultsFolder
from cutcard.league.runner import Runner
from cutcard.publish.explain import explain
from cutcard.publish.kit.gradescope import autograder_zip
from helpers import by_id, cutcard, picker, run, tiny_game, tiny_league, write
from made_up import CRASH, league_with, marked
from simulated_class import (
    BEST,
    BY_SCORE,
    BY_WINS,
    Simulation,
    figures,
    gain_by_slowness,
    scorer,
    scorers,
    winner,
)

# A player sees the deal's draw, from 0 to 1. Its score is its answer, and ten times that draw.
GAME = tiny_game(
    """
    table.begin_round()
    draw = table.random("draw")
    named = yield Ask(1, "pick", {"draw": draw}, WholeNumber(0, 99), 0)
    assert named != 13
    table.pay(1, named + 10 * draw)
    """,
    more="builtins = {'zero': TinyPlayer}",
)
NOISY = "return int(50 + 30 * view.draw)"
RARE = "abs(view.draw - 0.3671) < 1e-3"  # true of the 23rd deal, and of none before it
CRITERIA = [
    {"name": "Clean", "points": 10, "test": "no_faults"},
    {"name": "Score", "points": 90, "test": "score", "zero_at": "builtin:zero", "full_at": 100},
    {"name": "Best", "points": 0.1, "test": "score", "best": 1, "zero_at": 0, "full_at": 100},
]


def league(folder, players, grading=None, **settings):
    files = {f"{id_}.py": picker(code) for id_, code in players.items()}
    grading = {"criteria": CRITERIA, "margin": 3.5} | (grading or {})
    return tiny_league(folder, GAME, files, grading=grading, **{"schedule": None} | settings)


class Clock:
    """Each match takes a second, and is stored by itself. The one at `stop_at` is interrupted."""

    def __init__(self, monkeypatch):
        self.played, self.stop_at, keep = [], None, ResultsFolder.keep

        def counting(folder, batch):
            failures = keep(folder, batch)
            self.played += [each.id for each in batch]
            if self.stop_at and len(self.played) >= self.stop_at:
                self.stop_at = None
                raise KeyboardInterrupt
            return failures

        def one_at_a_time(runner, specs):
            return (batch for spec in specs for batch in play_all(runner, iter([spec])))

        play_all = Runner.play_all
        monkeypatch.setattr(Runner, "play_all", one_at_a_time)
        monkeypatch.setattr(ResultsFolder, "keep", counting)
        monkeypatch.setattr("cutcard.grading.doubt.monotonic", lambda: len(self.played))


@pytest.fixture
def clock(monkeypatch):
    return Clock(monkeypatch)


@pytest.mark.slow
def test_each_plays_until_the_margin_is_narrow_and_everything_else_agrees(tmp_path, clock):
    crashes = f"assert not {RARE}\nreturn 20 + int(30 * view.draw)"
    file = league(tmp_path, {"steady": "return 50", "noisy": NOISY, "crashes": crashes})
    sheet, grades = grade(file)
    out, deals = tmp_path / "results/league", {id_: each.deals for id_, each in grades.items()}
    assert deals["steady"] == 20 < deals["noisy"] < deals["crashes"]
    assert sheet.deals_advice is None and max(each.margin for each in grades.values()) <= 3.5
    assert len(clock.played) == sum(deals.values()) + deals["crashes"]  # the reference's too

    # A later crash counts as the match that it was, but not against the first deals' record.
    rows, clean = by_id(read_standings(out)), grades["crashes"].criteria[0]
    assert {id_: row.matches for id_, row in rows.items()} == deals
    assert rows["crashes"].expelled and (clean.points, clean.margin) == (10, 0)
    assert clean.reason == "in the first 20 deals, no fault in 20 matches"

    before = marks_on_disk(out)
    clock.played.clear()
    assert by_id(run(file)[0]) == rows
    said = "\n".join(explain(out, "crashes"))
    assert f"on {deals['crashes']} deals" in said and "--appeal" in said
    assert "before the league last changed" not in said
    assert grade(file)[0].changes == () and marks_on_disk(out) == before and not clock.played
    cutcard("report", out, "--replays", 0)
    assert "20 or more" in (out / "report/index.html").read_text()

    # With as many deals for all, the reference player has no others to be compared on.
    text = file.read_text()
    for id_, criterion, number in ("steady", 1, 20), ("noisy", 1, deals["noisy"]), ("noisy", 2, 20):
        fixed = yaml.safe_load(text) | {"deals": number, "contestants": [f"{id_}.py"]}
        file.write_text(yaml.safe_dump(fixed))
        alone, own = grade(file)[1][id_].criteria[criterion], grades[id_].criteria[criterion]
        assert (alone.points, alone.margin) == (own.points, own.margin)
        assert own.reason.endswith(alone.reason) and not clock.played

    # A comment gets fresh deals, and as many as a narrow margin takes on those.
    write(tmp_path, {"league.yaml": text, "noisy.py": picker(f"{NOISY}  # again")})
    after = grade(file)[1]
    assert after["noisy"].deals > 20 and after["noisy"].margin <= 3.5
    assert len(clock.played) == 2 * after["noisy"].deals
    assert [after[x] for x in ("steady", "crashes")] == [grades[x] for x in ("steady", "crashes")]


SOLO = {"criteria": [CRITERIA[1] | {"zero_at": 0}], "margin": 0}


@pytest.mark.slow
def test_time_ends_a_margin_that_cannot_be_met_and_more_goes_on_from_there(tmp_path, clock):
    file = league(tmp_path, {"noisy": NOISY}, SOLO | {"time": "8s"})
    sheet, grades = grade(file)
    # The step from 24 to 29 was under way. To count any of it would let a player's speed choose.
    assert (grades["noisy"].deals, len(clock.played)) == (24, 28)
    assert grades["noisy"].margin > 0 and sheet.deals_advice.adds_deals
    assert grade(file)[1] == grades and len(clock.played) == 28

    clock.stop_at = 31
    with pytest.raises(KeyboardInterrupt):
        grade(file, more=100)
    assert read_standings(tmp_path / "results/league").matches == 24
    more = grade(file, more=5)[1]["noisy"]
    assert more.deals == 35 and more.margin < grades["noisy"].margin
    assert len(clock.played) == len(set(clock.played)) == 36


@pytest.mark.slow
def test_a_game_that_fails_in_a_later_deal_holds_that_mark_alone(tmp_path):
    breaks = f"if {RARE}: return 13\n{NOISY}"
    file = league(tmp_path, {"breaks": breaks, "noisy": NOISY}, SOLO | {"margin": 3.5})
    for _ in range(2):
        with pytest.raises(UnfinishedError, match="breaks are held back"):
            grade(file)
        held, noisy = stored_sheet(tmp_path / "results/league").grades
        assert (held.status, noisy.status) == ("held", "graded")
        assert noisy.deals > 20 and noisy.margin <= 3.5


def test_the_first_deals_are_played_however_short_the_time(tmp_path, capsys):
    file = league(tmp_path, {"noisy": NOISY}, SOLO | {"time": "1ms"})
    assert main(["grade", str(file), "--jobs", "1"]) == 0
    [noisy] = stored_sheet(tmp_path / "results/league").grades
    said = capsys.readouterr()
    assert noisy.deals == 20 and noisy.margin > 0
    assert "for at most 1 ms" in said.err and "--more" in said.out


def test_bad_settings_are_refused_by_name(tmp_path, capsys):
    for key, value in ("time", "soon"), ("time", "-1s"), ("margin", "-1"), ("margin", "120%"):
        with pytest.raises(ConfigError, match=f"grading.{key}: must be"):
            load_league(league(tmp_path, {"a": NOISY}, {key: value}))
    file = league(tmp_path, {"a": NOISY}, {"time": 0, "margin": "5%"}, deals=5)
    fixed = load_league(file)
    assert fixed.rubric.narrow == pytest.approx(5.005)
    assert [note.facts["key"] for note in fixed.notes] == ["grading.time"]
    for more, cause in ("soon", "must be a time"), ("", "must be a time"), ("1s", "leaves `deals`"):
        assert main(["grade", str(file), "--more", more]) == 2
        assert cause in capsys.readouterr().err
    assert not (tmp_path / "results").exists()


@pytest.mark.slow
def test_the_autograder_plays_further_deals_but_keeps_within_its_own_time(tmp_path, monkeypatch):
    criteria = [*SOLO["criteria"], {"points": 10, "test": "rank", "full_at": 1, "zero_at": 9}]
    file = league(tmp_path, {"a": NOISY}, {"criteria": criteria, "margin": "1%", "time": "2min"})
    zipfile.ZipFile(io.BytesIO(autograder_zip(load_league(file)))).extractall(tmp_path / "source")
    write(tmp_path, {"submission/a.py": picker(NOISY)})
    there = load_league(tmp_path / "source/league.yaml")
    assert (there.adds_deals, there.rubric.narrow, there.rubric.keys.time) == (True, 1, 120)

    clock = Clock(monkeypatch)
    monkeypatch.setattr(autograder, "time", SimpleNamespace(monotonic=lambda: 0))
    monkeypatch.setattr(autograder, "_SECONDS_FOR_DEALS", 26)
    assert autograder.results(tmp_path)["score"] > 50 and len(clock.played) == 26


def test_ends_that_cross_on_one_students_further_deals_hold_that_mark_alone(tmp_path):
    league = league_with(tmp_path, [BY_SCORE[1]], deals=None)
    best = [1] * 40 + [-20] * 8  # its mean falls below `zero_at` after the first 20 deals
    grades = marked(league, early=[0] * 40, further=[0] * 48, **{BEST: best})
    assert (grades["early"].points, grades["further"].status) == (35, "held")
    assert grades["further"].notes[0].code == "ends_out_of_order"
    with pytest.raises(ConfigError, match="is not above zero_at"):
        marked(league, early=[0] * 40, **{BEST: [-2] * 40})


def test_the_widest_go_first_but_one_on_a_step_cannot_take_all_the_time():
    wide = {"near": 9, "wide": 10, "less": 3}
    assert list(next_deals(wide, dict.fromkeys(wide, 20)).items()) == [("wide", 24), ("near", 24)]
    assert next_deals({"step": 40, "less": 3}, {"step": 88, "less": 20}) == {"less": 24}


@pytest.mark.slow
def test_a_simulated_class_gets_narrow_and_true_marks_for_fewer_matches(tmp_path):
    found = figures(tmp_path, BY_SCORE, scorers, classes=1, size=45)
    assert found.widest <= 2 and found.share_of_matches <= 0.4
    assert found.coverage >= 0.92 and max(map(abs, found.biases)) < 0.5


def mean_mark(league, law, seeds, seconds=math.inf, **options):
    runs = (Simulation(league, {"s": law}, seed, **options).run(seconds) for seed in seeds)
    return fmean(each.grade("s").points for each in runs)


def test_margins_widen_when_an_engine_shares_no_luck(tmp_path):
    league = league_with(tmp_path, BY_SCORE, deals=None)
    shared, apart = (Simulation(league, {"s": scorer(0.05)}, 1, x).run() for x in (True, False))
    assert shared.deals["s"] == 20 and apart.deals["s"] > 60


@pytest.mark.slow
def test_a_crash_in_a_later_deal_does_not_pay(tmp_path):
    """This player knows when the first deals are over, and crashes in each match that it loses."""
    league, honest = league_with(tmp_path, BY_WINS, deals=None), winner(0.6)

    def crashing():
        played = []

        def law(luck, random):
            played.append(result := honest(luck, random))
            return (result, CRASH) if result < 0 and len(played) > 40 else result

        return law

    for seed in range(10):
        assert mean_mark(league, crashing(), [seed], 150) == mean_mark(league, honest, [seed], 150)


@pytest.mark.slow
def test_a_slow_player_keeps_its_turn_and_so_gets_no_more_luck(tmp_path):
    """With a quarter of the time for itself, it would have 32 deals, and the others over 1,000."""
    league = league_with(tmp_path, BY_WINS, deals=None)
    students = {id_: winner(0.5) for id_ in "abcd"}

    def played(slow):
        simulation = Simulation(
            league, students, 1, seconds_for=lambda id_, _: 1 + 99 * (id_ == slow)
        )
        return simulation.run(seconds=10_000).deals

    for slow in students:
        deals = played(slow)
        assert deals[slow] > 60 and deals[slow] > max(deals.values()) / 1.5


@pytest.mark.slow
def test_thinking_slowly_when_it_loses_or_when_it_wins_does_not_pay(tmp_path):
    assert abs(gain_by_slowness(tmp_path, deals=60, runs=80)) < 0.6


@pytest.mark.slow
def test_an_edit_to_a_comment_does_not_pay(tmp_path):
    """It draws fresh deals. Had it only the first 20, a third of them would lift it over the step."""
    league = league_with(tmp_path, [f"{BY_WINS[0]}, steps: {{60%: 100}}"], deals=None)
    seeds = [Random(edit).random() for edit in range(12)]
    assert mean_mark(league, winner(0.5), seeds) == 0
