"""The product as a new user gets it: from a wheel or a git URL, away from the checkout."""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from cutcard.programs.snapshots import read_tree
from cutcard.publish.samples import TEMPLATES, read_sample
from cutcard.sandbox.guards import GUARDS
from cutcard.sandbox.linux.confiner import open_to_all
from helpers import ROOT, betting, league_file

pytestmark = pytest.mark.slow


def call(*command, cwd, **env):
    env = os.environ | {"PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": ""} | env
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, env=env)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def place():
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.mark.needs("git")
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_fresh_install_runs_the_demo_and_hides_its_own_strategies(place, source):
    if source == "wheel":
        call(sys.executable, "-m", "build", "--outdir", place, ROOT, cwd=place)
        package = next(place.glob("*.whl"))
    else:
        package = f"git+file://{ROOT}"
    # The system's Python, where there is one: seats with their own user ids can reach it.
    python = shutil.which("python3", path="/usr/bin") if source == "wheel" else None
    if not python or subprocess.run([python, "-c", "import ensurepip, tomllib"]).returncode:
        python = sys.executable
    call(python, "-m", "venv", "--without-pip", "venv", cwd=place)
    pip = (sys.executable, "-m", "pip", "--python", "venv/bin/python")
    call(*pip, "install", "--quiet", "--no-compile", package, cwd=place)

    call("venv/bin/cutcard", "init", "blackjack", "demo", cwd=place)
    demo = place / "demo/league.yaml"
    demo.write_text(demo.read_text().replace("grading:", "deals: 2\ngrading:"))
    assert "Rule of thumb" in call("venv/bin/cutcard", "run", "demo/league.yaml", cwd=place)

    for name, (folder, _) in TEMPLATES.items():  # test_samples.py takes these same files to marks
        call("venv/bin/cutcard", "init", name, name, cwd=place)
        assert read_tree(place / name).keys() == {*read_sample(folder), "league.schema.json"}
        league = place / name / "league.yaml"
        league.write_text(league.read_text().replace("grading:", "deals: 1\ngrading:"))
        text = call("venv/bin/cutcard", "run", league, "--jobs", "1", cwd=place)
        assert "looks_ahead" in text and "looks_ahead was expelled" not in text

    call("venv/bin/cutcard", "kit", "demo/league.yaml", "kit", cwd=place)
    with zipfile.ZipFile(next(place.glob("kit/*.whl"))) as wheel:
        (info,) = (each for each in zipfile.Path(wheel).iterdir() if each.suffix == ".dist-info")
        assert "\nLicense-Expression: MIT\n" in (info / "METADATA").read_text()
        assert (info / "licenses/LICENSE").read_text() == (ROOT / "LICENSE").read_text()

    files = {
        "cheat.py": betting("import cutcard.games"),
        "honest.py": betting("import yaml, cutcard.sdk"),
    }
    file = league_file(place / "own", files, contestants=["*.py"])
    text = call("venv/bin/cutcard", "run", file, cwd=place)
    assert "cheat was expelled" in text and "honest was expelled" not in text

    if os.geteuid() == 0 and open_to_all(os.path.realpath(python)):
        text = call(
            "venv/bin/cutcard", "doctor", "--format", "csv", cwd=place, CUTCARD_MASK="landlock"
        )
        lost = {name for name in GUARDS if f"{name},NO" in text}
        assert lost == {"read", "write", "processes"}  # seat uids still keep rivals apart
