"""An engine that is a program, under each command."""

import re
import shlex
import socket

import pytest

from helpers import cutcard, cutcard_json, run, write
from relayed import league, naming

pytestmark = pytest.mark.slow
RUBRIC = {"criteria": [{"points": 10, "test": "win_rate", "against": "staff/two"}]}
GAUNTLET = {"schedule": "gauntlet", "opponents": ["staff/two"], "deals": 2, "grading": RUBRIC}
NO_SANDBOX = {"CUTCARD_MASK": "linux"}


def test_matches_on_the_same_ports_run_side_by_side(tmp_path):
    file = league(
        tmp_path, "listens", {"a": 1, "b": 2, "c": 4, "d": 3}, schedule="knockout", deals=1
    )
    assert run(file, jobs=2)[0].standings[0].id == "c"


def test_grade_explain_check_play_compare_and_report(tmp_path):
    file = league(tmp_path, "listens", {"good": 3, "broken": "1 / 0"}, **GAUNTLET)
    grades = cutcard_json("grade", file, "--jobs", 1)["grades"]
    assert {each["id"]: each["points"] for each in grades} == {"good": 10, "broken": 0}
    line = 'File "bot.py", line 11'
    assert line in cutcard("explain", file, "broken").stdout
    checked = cutcard("check", file, "--jobs", 1, status=1)
    assert line in checked.stdout and "table.seed" not in checked.stderr
    played = cutcard("play", file, "good", "two").stdout
    assert "To good: 'go 0\\n'" in played and " good: '3\\n'" in played
    assert cutcard_json("compare", file, "good", "two", "--jobs", 1)["difference"] > 0

    cutcard("report", file, "--names", "--to", tmp_path / "site", "--jobs", 1)
    replays = [*(tmp_path / "site/replays").glob("*.js")]
    assert replays and all("go 0" in each.read_text() for each in replays)
    for built in tmp_path.glob("results/**/engine.py"):
        built.unlink()  # so that a replay could not run it
    assert "'go 0\\n'" in cutcard("replay", file, replays[0].stem).stdout


@pytest.mark.parametrize("shape", ["pipes", "listens"])
def test_a_kit_runs_them_with_no_sandbox(tmp_path, shape):
    """Its ports are real there, so the test asks for free ones on loopback."""
    with (
        socket.create_server(("127.0.0.1", 0)) as one,
        socket.create_server(("127.0.0.1", 0)) as other,
    ):
        ports = (one.getsockname()[1], other.getsockname()[1])
    file = league(tmp_path, shape, {"a": 2}, ports, practice_opponents=["staff/two"], **GAUNTLET)
    cutcard("kit", file, kit := tmp_path / "kit")
    write(kit, {"handout/bot.py": naming(8)})
    commands = re.findall(r"(?m)^(?:python -m )?cutcard (grade.*)", (kit / "README.md").read_text())
    said = cutcard(*shlex.split(commands[0], comments=True), "--jobs", 1, cwd=kit, env=NO_SANDBOX)
    assert "Practice mark: 10 of" in said.stdout
    write(kit, {"handout/bot.py": naming("1 / 0")})
    said = cutcard("check", "practice.yaml", cwd=kit, env=NO_SANDBOX, status=1)
    assert "ZeroDivisionError" in said.stdout
