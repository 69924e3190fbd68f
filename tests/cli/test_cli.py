import ast
import csv
import io
import os
import pty
import resource
import subprocess
import sys
import termios

import pytest

from cutcard.plugins import Registry
from helpers import CUTCARD, ROOT, cutcard, cutcard_json, league_file, player, write

NAMES = ["=1+1;@x", "<b>|\\x1b[2J\\\\input{x}_", "Twin", "Twin"]
IDS = ["0012345", "12e3", "a", "b"]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("league")
    files = {f"{id_}.py": player(f"name = '{name}'") for id_, name in zip(IDS, NAMES, strict=True)}
    files["bad.py"] = player("def make_bet(self, view): raise ValueError('\\x1b]0;x\\x07')")
    cutcard("run", league_file(folder, files, contestants=["*.py"], seats=4, deals=2))
    return folder / "results/league"


def test_json_has_the_documented_fields(results):
    standings = cutcard_json("standings", results)
    assert {
        "version": 1,
        "game": "blackjack",
        "scoring": "chips",
        "matches": 40,
        "complete": True,
        "warnings": [],
    }.items() <= standings.items()
    rows = {row["id"]: row for row in standings["standings"]}
    assert rows["0012345"]["low"] < rows["0012345"]["score"] < rows["0012345"]["high"]
    assert (rows["a"]["name"], rows["b"]["name"]) == ("Twin (a)", "Twin (b)")
    assert {
        "rank": 5,
        "matches": 32,
        "total": -32000,
        "raw": -1000,
        "expelled": 32,
    }.items() <= rows["bad"].items()
    assert set(rows["bad"]["faults"][0]) == {
        "match",
        "round",
        "kind",
        "detail",
        "cause",
        "at_start",
    }


@pytest.mark.parametrize(
    ("style", "escaped"),
    [
        ("table", r"<b>|\x1b[2J"),
        ("csv", "'=1+1;'@x"),
        ("markdown", r"\<b\>\|\\x1b\[2J"),
        ("latex", r"\textbackslash{}input\{x\}\_"),
    ],
)
def test_ids_and_names_stay_text_in_every_format(results, style, escaped):
    text = cutcard("standings", results, "--format", style).stdout
    assert "0012345" in text and "12e3" in text and escaped in text and "\x1b" not in text


def test_csv_has_plain_numbers(results):
    rows = list(
        csv.DictReader(io.StringIO(cutcard("standings", results, "--format", "csv").stdout))
    )
    assert (len(rows), rows[-1]["id"], float(rows[-1]["total"])) == (5, "bad", -32000)


@pytest.mark.parametrize("game", Registry().games())
def test_play_prints_the_golden_transcript(game):
    players = [f"builtin:{name}" for name in Registry().games()[game].builtins]
    text = cutcard("play", game, *players, "--rounds", 12, "--seed", "golden").stdout
    assert text == (ROOT / f"tests/transcripts/{game}.txt").read_text()


def test_play_shows_expulsions_and_logs_and_seats_one_player_twice(tmp_path):
    write(tmp_path, {"p.py": player("def make_bet(self, view): print('thinking'); return 0")})
    text = cutcard("play", "BlackJack", "p.py", "p.py", cwd=tmp_path).stdout
    assert "p-2 is expelled in round 1 (invalid_move)" in text and "| thinking" in text
    quiet = cutcard("play", "blackjack", "p.py", "--quiet", cwd=tmp_path)
    assert "Round" not in quiet.stdout and "-1,000" in quiet.stdout and "--seed" in quiet.stderr


def test_casino_takes_the_handouts_command_line(tmp_path):
    write(tmp_path, {f"PlayerB{n}.py": player() for n in range(1, 7)})
    text = cutcard("casino", 3, 50, *[f"PlayerB{n}" for n in range(1, 7)], cwd=tmp_path).stdout
    assert "3 rounds, 50 chips each" in text and "seat 6: PlayerB6" in text and "Round 3" in text
    assert "expelled" not in cutcard("casino", 3, 50, tmp_path / "PlayerB1").stdout
    assert "PlayerX.java" in cutcard("casino", 3, 50, "PlayerX", cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize("game", ["blackjack", "highlow"])
@pytest.mark.slow
def test_init_makes_a_league_that_runs_and_overwrites_nothing(tmp_path, game):
    cutcard("init", game, tmp_path)
    file = tmp_path / "league.yaml"
    file.write_text(file.read_text().replace("grading:", "deals: 1\ngrading:"))
    standings = cutcard_json("run", file)
    assert {row["id"] for row in standings["standings"] if row["expelled"]} <= {"forgetful"}
    (tmp_path / "league.yaml").write_text("mine")
    assert "already exists" in cutcard("init", game, tmp_path, status=2).stderr
    assert (tmp_path / "league.yaml").read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("run gone.yaml", "no file or folder gone.yaml"),
        ("run .", "cannot be read as a league file"),
        ("run x --jobs 0", "above zero"),
        ("standings .", "holds no results"),
        ("init poker x", "no template or game called poker"),
        ("play highlow builtin:drone --rounds many", "rounds: must be a whole number"),
        ("play highlow builtin:drone --rule max_bd=3", "did you mean max_bid?"),
        ("play highlow" + " builtin:drone" * 5, "has 4 seats"),
    ],
)
def test_bad_usage_exits_with_2(tmp_path, arguments, words):
    assert words in cutcard(*arguments.split(), cwd=tmp_path, status=2).stderr


@pytest.mark.slow
def test_a_progress_bar_appears_on_a_terminal_only(tmp_path):
    file = league_file(tmp_path, contestants=["builtin:drone"], deals=3)
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    subprocess.run([*CUTCARD, "run", file], stdout=subprocess.DEVNULL, stderr=theirs, check=True)
    os.close(theirs)
    assert b"matches:   0%" in os.read(ours, 65536)
    os.close(ours)
    assert "%" not in cutcard("run", file).stderr


@pytest.mark.slow
def test_too_few_descriptors_is_the_runners_error(tmp_path):
    players = [{"id": f"p{n}", "path": "builtin:drone"} for n in range(6)]
    file = league_file(tmp_path, contestants=players)

    def limit():
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (32, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
        )

    done = cutcard("run", file, "--format", "json", status=1, preexec_fn=limit)
    assert "Too many open files" in done.stderr and "Traceback" not in done.stderr
    assert not any(row["expelled"] for row in cutcard_json("run", file)["standings"])


def test_the_sdk_imports_only_the_standard_library():
    for file in (ROOT / "runner/cutcard/sdk").glob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                assert all(n.name.split(".")[0] in sys.stdlib_module_names for n in node.names)
            elif isinstance(node, ast.ImportFrom) and node.level != 1:
                assert node.module.split(".")[0] in sys.stdlib_module_names


@pytest.mark.parametrize(
    "value", ['["AS KD 5C 9H"]', "[AS KD 5C 9H, 2C]", "AS KD 5C 9H", "'AS KD 5C 9H'"]
)
def test_rule_takes_a_value_as_a_league_file_writes_it(value):
    said = cutcard(
        "play", "blackjack", "builtin:drone", "--rounds", 1, "--rule", f"stacked_decks={value}"
    )
    assert "AS 5C, stands on soft 16" in said.stdout


def test_play_takes_an_opponent_by_its_id_and_a_player_is_no_league(tmp_path):
    opponents = [{"id": "boss", "path": "x.py"}]
    file = league_file(tmp_path, {"x.py": player()}, schedule="gauntlet", opponents=opponents)
    assert "boss" in cutcard("play", file, "builtin:drone", "boss", "--quiet").stdout
    assert "is a player; give a game" in cutcard("check", tmp_path / "x.py", status=2).stderr
