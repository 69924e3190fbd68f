"""What `init` gives works before anyone has edited it."""

import csv
import shlex
import subprocess
import sys

import pytest

from cutcard import load_league
from cutcard.cli import main
from cutcard.grading.fitness import check_fit_for_marks
from cutcard.programs.snapshots import read_tree
from cutcard.publish.samples import TEMPLATES
from helpers import cutcard, cutcard_json, write


@pytest.mark.slow
@pytest.mark.parametrize("template", TEMPLATES)
def test_the_commands_that_init_prints_lead_to_marks(tmp_path, template):
    said = cutcard("init", template, "my game", cwd=tmp_path).stdout
    run, grade, kit, test = (shlex.split(x) for x in said.splitlines() if x.startswith("  "))
    folder = tmp_path / "my game"
    with open(folder / "league.yaml", "a") as file:  # so that the order of the marks is sure
        file.write("seed: a seed too long to be guessed\ndeals: 5\n")

    rows = cutcard_json(*run[1:], cwd=tmp_path)["standings"]
    assert rows[0]["id"] == "looks_ahead"
    assert [row["id"] for row in rows if row["expelled"]] == ["forgetful"]

    assert "warning" not in cutcard(*grade[1:], "--jobs", 1, cwd=tmp_path).stderr
    with open(folder / "results/league/gradebook.csv", encoding="utf-8-sig") as file:
        marks = {row[3]: row[-1] for row in csv.reader(file)}
    assert float(marks["forgetful"]) < float(marks["hasty"]) < float(marks["looks_ahead"])
    assert marks["absent"] == ""

    cutcard(*kit[1:], cwd=tmp_path)
    given = set(read_tree(folder / "kit").values())
    staff = read_tree(folder / "staff")
    assert [name for name in staff if staff[name] in given] == ["at_random.py"]

    done = subprocess.run([sys.executable, "-m", *test], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("name", [*TEMPLATES, "blackjack", "highlow", "openspiel:tic_tac_toe"])
def test_init_writes_a_rubric_and_no_seed_and_requires_the_sandbox(tmp_path, name):
    assert main(["init", name, str(tmp_path)]) == 0
    league = load_league(tmp_path / "league.yaml")
    assert (league.seed, league.sandbox, league.schedule.name) == (None, "required", "gauntlet")
    assert league.adds_deals
    assert check_fit_for_marks(league, league.results_folder).points == 100 and not league.notes


@pytest.mark.slow
@pytest.mark.parametrize(("game", "best"), [("blackjack", "rule_of_thumb"), ("highlow", "tracker")])
def test_a_built_in_games_assignment_fills_its_gradebook(tmp_path, game, best):
    said = cutcard("init", game, ".", cwd=tmp_path).stdout
    grade = next(shlex.split(x) for x in said.splitlines() if "cutcard grade" in x)
    league = tmp_path / "league.yaml"
    league.write_text(league.read_text().replace("grading:", "deals: 2\ngrading:"))
    assert "warning" not in cutcard(*grade[1:], cwd=tmp_path).stderr
    with open(tmp_path / "results/league/gradebook.csv", encoding="utf-8-sig") as file:
        marks = {row[3]: row[-1] for row in csv.reader(file)}
    assert float(marks[best]) >= 30 and marks["absent"] == ""


@pytest.mark.slow
@pytest.mark.parametrize("game", ["tic_tac_toe", "tiny_hanabi"])
def test_an_openspiel_game_can_be_graded(tmp_path, game):
    assert main(["init", f"openspiel:{game}", str(tmp_path)]) == 0
    with open(tmp_path / "league.yaml", "a") as file:
        file.write("deals: 5\n")
    (grade,) = cutcard_json("grade", tmp_path / "league.yaml")["grades"]
    assert (grade["id"], grade["status"]) == ("my_player", "graded")
    assert [each["max"] for each in grade["criteria"]] == [20, 80]
    assert grade["criteria"][0]["points"] == 20


@pytest.mark.parametrize("mine", ["plugin.py", "handout", "league.yaml/notes.txt"])
def test_nothing_is_written_if_a_file_of_the_teachers_is_in_the_way(tmp_path, capsys, mine):
    write(tmp_path, {mine: "mine"})
    assert main(["init", "new-game", str(tmp_path)]) == 2
    assert f"{mine.split('/')[0]} already exists" in capsys.readouterr().err
    assert read_tree(tmp_path) == {mine: b"mine"}


def test_an_unknown_template_gets_the_list(tmp_path, capsys):
    assert main(["init", "chess", str(tmp_path / "new")]) == 2
    said = capsys.readouterr().err
    assert all(name in said for name in [*TEMPLATES, "highlow", "openspiel:NAME"])
    assert not (tmp_path / "new").exists()


def test_a_templates_name_may_be_spelled_loosely(tmp_path):
    assert main(["init", "Connect-Four", str(tmp_path)]) == 0
    assert (tmp_path / "handout/board.py").exists()
