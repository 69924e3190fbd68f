"""The docs' examples run, and their links lead somewhere."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest
import yaml

from cutcard.cli.parser import build_parser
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
        ("built-in-game.md", "contestants/blackjack"),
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


# tests/grading/test_grading.py follows the tutorial for a built-in game, and checks its marks.
@pytest.mark.parametrize(
    "page", ["tutorials/new-game.md", "tutorials/own-engine.md", "how-to/contests.md"]
)
@pytest.mark.slow
def test_a_page_prints_what_it_shows(tmp_path, page):
    as_in_a_clone(tmp_path)
    follow(f"docs/{page}", tmp_path)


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
    league = tmp_path / "demo/league.yaml"  # a tutorial plays it at full length
    league.write_text(league.read_text().replace("rounds: 50", "rounds: 2\nrotation: none"))
    write(tmp_path, {"script.py": blocks("docs/reference/commands.md", "python")[0]})
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert len(done.stdout.splitlines()) == 7
