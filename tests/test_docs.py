"""The docs' examples run, and their links lead somewhere."""

import re
import shlex
import subprocess
import sys

import pytest

from cutcard.cli.parser import build_parser
from helpers import ROOT, cutcard, write
from tutorials import as_in_a_clone, blocks, follow

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_and_commands(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        headings = re.findall(r"(?m)^#+ (.*)", linked.read_text(errors="ignore"))
        assert not anchor or anchor in [heading.lower().replace(" ", "-") for heading in headings]
    for line in "".join(blocks(page, "sh")).splitlines():
        if line.startswith("cutcard "):
            assert build_parser().parse_args(shlex.split(line, comments=True)[1:]).handler


@pytest.mark.parametrize("page", ["README.md", "docs/reference/players.md"])
@pytest.mark.slow
def test_the_sample_players_pass_the_check(tmp_path, page):
    write(tmp_path, {"my_player.py": blocks(page, "python")[0]})
    assert "no faults" in cutcard("check", "blackjack", tmp_path / "my_player.py").stdout


def test_the_worked_example_is_the_real_one_and_its_test_passes(tmp_path):
    game, test = blocks("docs/tutorials/new-game.md", "python")
    assert game == (ROOT / "configs/dilemma.py").read_text()
    write(tmp_path, {"dilemma.py": game, "test_dilemma.py": test})
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0 and "7 passed" in done.stdout


@pytest.mark.slow
def test_the_python_example_runs_as_a_plain_script(tmp_path):
    cutcard("init", "blackjack", tmp_path / "demo")
    league = tmp_path / "demo/league.yaml"  # the README's tutorial plays it at full length
    league.write_text(league.read_text().replace("rounds: 50", "rounds: 2"))
    write(tmp_path, {"script.py": blocks("docs/reference/commands.md", "python")[0]})
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert len(done.stdout.splitlines()) == 7


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/tutorials/new-game.md",
        "docs/how-to/contests.md",
        "docs/tutorials/own-engine.md",
    ],
)
@pytest.mark.slow
def test_a_tutorial_prints_what_it_shows(tmp_path, page):
    as_in_a_clone(tmp_path)
    cutcard("init", "blackjack", "demo", cwd=tmp_path)
    follow(page, tmp_path)
