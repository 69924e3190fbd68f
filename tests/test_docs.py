"""The docs' examples run, and their links lead somewhere."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest
import yaml

from cutcard.cli.parser import build_parser
from cutcard.programs.snapshots import read_tree
from cutcard.store.store import Store
from helpers import ROOT, cutcard, write
from tutorials import as_in_a_clone, blocks, follow

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def links(page):
    """Each file and heading that a page links to, without those on the web."""
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!https?://)([^)#]*)#?([^)]*)\)", prose):
        yield (page.parent / target).resolve() if target else page, anchor


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def code_lines(text):
    lines = (line.partition("#")[0].strip() for line in text.splitlines())
    return {line for line in lines if line}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_and_commands(page):
    for linked, anchor in links(page):
        assert linked.exists()
        assert not anchor or anchor in anchors(linked)
    for line in "".join(blocks(page, "sh")).splitlines():
        if line.startswith("cutcard "):
            assert build_parser().parse_args(shlex.split(line, comments=True)[1:]).handler


def test_the_readme_links_to_every_page():
    assert set(PAGES[1:]) <= {linked for linked, _ in links(PAGES[0])}


@pytest.mark.parametrize(
    ("page", "sample"),
    [
        ("built-in-game.md", "configs/blackjack/students"),
        ("new-game.md", "configs/new_game"),
        ("own-engine.md", "configs/crossing"),
    ],
)
def test_a_tutorial_quotes_the_files_that_init_writes(page, sample):
    page, sample = f"docs/tutorials/{page}", ROOT / sample
    real = code_lines("".join(file.read_text() for file in sample.rglob("*.py")))
    assert code_lines("".join(blocks(page, "python"))) <= real
    for league in sample.glob("league.yaml"):
        assert yaml.safe_load(blocks(page, "yaml")[0]) == yaml.safe_load(league.read_text())


def deal_as_shown(results):
    """The tutorials' leagues have no seed, so store the one that their output was recorded with."""
    results.mkdir(parents=True)
    with Store(results, create=True) as store:
        store.history.seed("").set("the deals that the page shows")


@pytest.mark.slow
def test_the_week_in_the_docs(tmp_path):
    as_in_a_clone(tmp_path)
    page, results = "docs/tutorials/built-in-game.md", tmp_path / "hw6/results/homework"
    deal_as_shown(results)
    said = follow(page, tmp_path)
    shown = blocks(page, "text")[0].partition("  ...")[0]
    assert (results / "feedback/103.txt").read_text().startswith(shown)

    sheet = json.loads((results / "grades.json").read_text())
    grades = {each["id"]: each for each in sheet["grades"]}
    assert [each["status"] for each in grades.values()] == ["graded"] * 8 + [
        "unreadable",
        "missing",
        "excused",
    ]
    assert [each["id"] for each in sheet["unmatched"]] == ["199"]
    strength = {
        id_: each["criteria"][3]["points"] for id_, each in grades.items() if each["criteria"]
    }
    assert strength["105"] == strength["106"] == 0  # an empty subclass, and one with a martingale
    assert 15 < strength["103"] == strength["104"] < strength["101"]
    late = grades["102"]
    assert late["late"] and late["points"] == pytest.approx(0.9 * late["earned"], abs=0.011)
    assert grades["108"]["points"] == 4.67  # it does not compile, but people could read it
    assert "its code is that of 104" in grades["103"]["flags"][0]
    assert "builtin:drone" in grades["105"]["flags"][0] and not grades["106"]["flags"]

    feedback = read_tree(results / "feedback")
    assert (
        len(feedback) == 12
        and b"IndexError" in feedback["107.txt"]
        and b"I have" in feedback["103.txt"]
    )
    assert b"standing gains" in feedback["103.txt"]
    assert b"Twin" not in feedback["103.txt"] and b"104" not in feedback["103.txt"]
    assert b"I have" not in feedback["101.txt"]

    explained = said["cutcard explain homework.yaml Crash"]
    assert "asked buy_insurance" in explained and "The rule:" in explained
    command = next(line for line in explained.splitlines() if "cutcard check" in line)
    repeated = cutcard(*shlex.split(command)[1:], cwd=tmp_path / "hw6", status=1)
    assert "IndexError" in repeated.stdout


@pytest.mark.parametrize(
    ("page", "folder"),
    [
        ("tutorials/new-game.md", "stones"),
        ("tutorials/own-engine.md", "crossing"),
        ("how-to/contests.md", None),
    ],
)
@pytest.mark.slow
def test_a_page_prints_what_it_shows(tmp_path, page, folder):
    as_in_a_clone(tmp_path)
    follow(f"docs/{page}", tmp_path, deals=folder and 2)


@pytest.mark.slow
def test_the_examples_of_testing_a_game_pass(tmp_path):
    for sample in ("new_game", "crossing"):
        shutil.copytree(ROOT / "configs" / sample, tmp_path / sample)
    inherited, own, hosted = blocks("docs/how-to/testing-a-game.md", "python")
    write(tmp_path, {"new_game/test_it.py": inherited + own, "crossing/test_it.py": hosted})
    # The tutorials run the inherited tests.
    chosen = ("-k", "test_taking_nothing or test_a_crash_loses")
    for sample in ("new_game", "crossing"):
        command = [sys.executable, "-m", "pytest", "test_it.py", *chosen]
        done = subprocess.run(command, cwd=tmp_path / sample, capture_output=True, text=True)
        assert "1 passed" in done.stdout, done.stdout


@pytest.mark.slow
def test_the_sample_player_passes_the_check(tmp_path):
    write(tmp_path, {"my_player.py": blocks("docs/reference/players.md", "python")[0]})
    assert "no faults" in cutcard("check", "blackjack", tmp_path / "my_player.py").stdout


@pytest.mark.slow
def test_the_python_example_runs_as_a_plain_script(tmp_path):
    cutcard("init", "blackjack", tmp_path / "demo")
    league = tmp_path / "demo/league.yaml"
    league.write_text(league.read_text().replace("grading:", "deals: 2\ngrading:"))
    write(tmp_path, {"script.py": blocks("docs/reference/commands.md", "python")[0]})
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert len(done.stdout.splitlines()) == len(list(tmp_path.glob("demo/students/*.py"))) == 4
