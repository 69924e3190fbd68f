"""What `init` gives works before anyone has edited it."""

import csv
import shlex
import subprocess
import sys

import pytest

from cutcard.cli import main
from cutcard.programs.snapshots import read_tree
from cutcard.publish.samples import TEMPLATES
from helpers import cutcard, cutcard_json, write


@pytest.mark.slow
@pytest.mark.parametrize("template", TEMPLATES)
def test_the_commands_that_init_prints_lead_to_marks(tmp_path, template):
    said = cutcard("init", template, "my game", cwd=tmp_path).stdout
    run, grade, kit, test = (shlex.split(x) for x in said.splitlines() if x.startswith("  "))
    folder = tmp_path / "my game"

    rows = cutcard_json(*run[1:], cwd=tmp_path)["standings"]
    assert rows[0]["id"] == "looks_ahead"
    assert [row["id"] for row in rows if row["expelled"]] == ["forgetful"]

    assert "the seed is the sample's" in cutcard(*grade[1:], "--jobs", 1, cwd=tmp_path).stderr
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


@pytest.mark.slow
@pytest.mark.parametrize("game", ["tic_tac_toe", "tiny_hanabi"])
def test_an_openspiel_game_can_be_graded(tmp_path, game):
    assert main(["init", f"openspiel:{game}", str(tmp_path)]) == 0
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
