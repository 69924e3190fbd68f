"""A cumulative season, played for real."""

import csv
import json

import pytest

from courses import grade
from cutcard import ConfigError, load_league, read_standings, run_league
from cutcard.cli import main
from cutcard.publish.site.pages import build_report
from helpers import by_id, league_file, numbers_league, picker, player, run, write

PICKS = {"a": 3, "b": 2, "c": "1 / 0"}
SETTINGS = {"season": "cumulative", "rules": {"noise": 1}, "scoring": "wins"}


def nights(standings):
    return {row.id: (row.nights, row.matches) for row in standings.standings}


@pytest.mark.slow
def test_nights_add_up_through_a_break_a_resubmission_and_a_change_of_rules(tmp_path, capsys):
    file, folder = numbers_league(tmp_path, PICKS, **SETTINGS), tmp_path / "results/league"
    said = []
    first, _ = run(file)
    assert run(file, warn=said.append) == (first, 0) and not said

    def interrupt(doing, done, _):
        if doing == "matches" and done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_league(load_league(file), jobs=1, new_deals=True, progress=interrupt)
    broken_off = read_standings(folder)
    assert not broken_off.complete and 6 < broken_off.matches <= broken_off.planned == 12
    standings, played = run(file, new_deals=True)
    assert played == 12 - broken_off.matches and standings == read_standings(folder)
    assert nights(standings) == {"a": (2, 8), "b": (2, 8), "c": (2, 8)}

    write(tmp_path, {"b.py": picker("return 9")})
    standings, _ = run(file, new_deals=True)
    assert nights(standings) == {"b": (1, 4), "a": (3, 8), "c": (3, 8)}
    season = {"nights": 3, "earlier_matches": 4, "unlike_runs": 0, "changes": []}
    assert standings.to_json()["season"] == season
    main(["replay", str(file), "--format", "csv"])
    assert len(list(csv.DictReader(capsys.readouterr().out.splitlines()))) == 2 * 10
    build_report(folder, tmp_path / "site")
    assert "The season has 3 nights" in (tmp_path / "site/index.html").read_text()
    pages = "".join(page.read_text() for page in tmp_path.glob("site/players/*.html"))
    assert pages.count("are for 3 nights") == 2 and "Exception, in 8 matches" in pages

    numbers_league(tmp_path, PICKS, **SETTINGS | {"rules": {"noise": 2}})
    standings, _ = run(file, new_deals=True)
    main(["standings", str(file)])
    assert "`rules.noise`" in capsys.readouterr().out
    assert standings.matches == 6 and standings.season.changes == ("`rules.noise`",)


@pytest.mark.slow
def test_a_season_can_be_begun_late_and_rescored_but_marks_rest_on_one_run(tmp_path, capsys):
    settings = {"schedule": "gauntlet", "deals": 2, "seats": 1, "contestants": ["basic.py"]}
    settings["rules"] = {"max_bet": 10, "refill": True, "credit": True}  # as `per_bet` has them
    run(league_file(tmp_path, {"basic.py": player()}, **settings))
    criteria = [{"points": 1, "test": "no_faults"}]
    settings |= {"season": "cumulative", "scoring": "per_bet", "grading": {"criteria": criteria}}
    file = league_file(tmp_path, **settings)
    standings, _ = run(file, new_deals=True)
    assert standings.complete and by_id(standings)["basic"].matches == 4

    sheet, grades = grade(file)
    assert grades["basic"].criteria[0].reason == "no fault in 2 matches"
    assert any("marks rest on this run alone" in each for each in sheet.warnings)
    main(["standings", str(file), "--format", "json"])
    assert json.loads(capsys.readouterr().out)["standings"][0]["matches"] == 4

    changed = settings | {"seats": 2, "opponents": ["builtin:drone"]}
    run(league_file(tmp_path, **changed), seed="x")
    standings, _ = run(league_file(tmp_path, **changed | {"opponents": ["builtin:basic"]}))
    assert standings.season.earlier_matches == 0 and "`opponents`" in standings.season.changes


def test_a_swiss_draws_the_tables_of_a_season_and_a_knock_out_is_refused(tmp_path):
    file = numbers_league(tmp_path, {"a": 3, "b": 2}, schedule="swiss", season="cumulative")
    run(file)
    standings, _ = run(file, new_deals=True)
    assert [(row.id, row.score, row.nights) for row in standings.standings] == [
        ("a", 3, 2),
        ("b", 2, 2),
    ]
    with pytest.raises(ConfigError, match="season: the runs of a knockout do not add up"):
        load_league(numbers_league(tmp_path, PICKS, schedule="knockout", season="cumulative"))
