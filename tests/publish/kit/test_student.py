"""A student, with nothing but the kit."""

import os
import re
import shutil
import subprocess
import sys

import psutil
import pytest

from courses import CRITERIA, GOOD, course, grade
from cutcard.programs.snapshots import read_tree
from helpers import (
    CUTCARD,
    QUICK_INSTALL,
    betting,
    cutcard,
    cutcard_json,
    league_file,
    player,
    wait_until,
    write,
    zipped,
)


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    manual = {"name": "Style", "points": 5, "test": "manual", "from": "m.csv", "columns": ["TA"]}
    file = course(folder, {}, {}, {"criteria": [*CRITERIA, manual]}, seats=1)
    cutcard("kit", file, folder / "kit")
    return read_tree(folder / "kit")


@pytest.mark.slow
@pytest.mark.needs("javac")
def test_every_command_of_its_readme_works_in_a_new_environment(tmp_path, handout):
    kit = write(tmp_path / "my kit", handout)
    script = "".join(re.findall(r"```sh\n(.*?)```", handout["README.md"].decode(), re.DOTALL))
    assert "javac" in script and "grade practice.yaml" in script
    path = f"{sys.base_prefix}/bin:{os.path.dirname(shutil.which('javac'))}:/usr/bin:/bin"
    env = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "VIRTUAL"))}
    write(kit, {"my_player.py": GOOD})
    done = subprocess.run(
        ["bash", "-ec", script + 'python -c "import cutcard; print(cutcard.__file__)"'],
        cwd=kit,
        env=env | QUICK_INSTALL | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("no faults") == 2 and str(kit / ".venv") in done.stdout
    assert float(re.search(r"Practice mark: ([\d.]+) of the 100 points", done.stdout)[1]) > 80
    assert "The real one also counts:\n    Style (5 points)" in done.stdout


def test_an_old_python_is_named_before_pip_is_run(tmp_path, handout):
    [line] = {*re.findall(r"(?m)^.*pip install.*", handout["README.md"].decode())}
    write(tmp_path, {"sitecustomize.py": "import sys; sys.version_info = (3, 10, 9)"})
    script = f'python() {{ "{sys.executable}" "$@"; }}; pip() {{ echo ran; }}; {line}'
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(["sh", "-c", script], env=env, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "") and "Python 3.11 or later" in done.stderr


def test_it_has_only_the_pages_of_its_game(handout):
    pages = {name for name in handout if name.startswith("docs/")} - {"docs/java.md"}
    assert pages == {"docs/players.md", "docs/blackjack.md"}
    assert b"makeBid" not in handout.get("docs/java.md", b"")


@pytest.mark.slow
@pytest.mark.needs("javac")
def test_a_zip_of_the_whole_kit_is_marked_on_the_file_that_changed(tmp_path, handout):
    java = handout["MyPlayer.java"].replace(b"class MyPlayer", b"/* mine */ class MyPlayer")
    changes = {
        "starter": {"my_player.py": GOOD},
        "beside": {"better.py": GOOD},
        "java": {"MyPlayer.java": java},
        "nothing": {},
    }
    file = course(tmp_path, {f"{id_}.zip": zipped(handout | own) for id_, own in changes.items()})
    assert {each.status for each in grade(file)[1].values()} == {"graded"}
    names = {row["id"]: row["name"] for row in cutcard_json("standings", file)["standings"]}
    assert names["starter"].startswith("Rule of thumb") and names["beside"].startswith("Rule of")
    assert names["java"].startswith("MyPlayer")


@pytest.mark.parametrize(
    ("files", "hinted"),
    [
        ({"p.py": player("def hitme(self, view): return True")}, ["hit_me", "overrides none"]),
        (
            {"p.py": player("def makeBet(self, v): return 1\ndef hit_me(s, v): return False")},
            ["make_bet"],
        ),
        ({"p.py": betting("pass", before="import random"), "random.py": ""}, ["random.py"]),
        (
            {
                "p.py": player(
                    "def hit_me(s, v): return False\ndef should_hit(s): pass\ndef bet(s): pass"
                )
            },
            [],
        ),
    ],
)
@pytest.mark.slow
def test_hints(tmp_path, files, hinted):
    file = league_file(
        tmp_path, {f"work/{n}": x for n, x in files.items()}, game="blackjack", seats=1
    )
    (found,) = cutcard_json("check", file, tmp_path / "work")["players"]
    assert found["ok"] and len(found["hints"]) == len(hinted)
    assert all(any(word in hint for hint in found["hints"]) for word in hinted)


@pytest.mark.slow
def test_feedback_repeats_the_hints(tmp_path):
    slip = player("def hitme(self, view): return True")
    grade(course(tmp_path, {"a.py": slip}, grading={"criteria": CRITERIA[:1]}, seats=1, rounds=2))
    assert "hitme" in (tmp_path / "results/league/feedback/a.txt").read_text()


def test_what_a_player_prints_is_shown_in_its_round(tmp_path):
    write(
        tmp_path,
        {"p.py": betting("self.n = getattr(self, 'n', 0) + 1; print('bet number', self.n)")},
    )
    said = cutcard("play", "blackjack", tmp_path / "p.py", "--rounds", 2).stdout
    assert re.search(r"Round 1.*bet number 1.*Round 2.*bet number 2", said, re.DOTALL)


def test_a_breakpoint_is_explained_in_a_match_and_works_under_debug(tmp_path):
    write(tmp_path, {"p.py": betting("breakpoint()")})
    command = ["play", "blackjack", tmp_path / "p.py", "--rounds", 1]
    assert "--debug" in cutcard(*command).stdout
    said = cutcard(*command, "--debug", input="p view.chips + 234\nc\n").stdout
    assert str(tmp_path / "p.py") in said and "1234" in said and "expelled" not in said


@pytest.mark.slow
@pytest.mark.needs("javac", "jdb")
def test_a_java_debugger_attaches(tmp_path, handout):
    write(tmp_path, handout)
    command = [*CUTCARD, "play", "practice.yaml", "MyPlayer.java", "--rounds", "1", "--debug"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as play:
        try:
            wait_until(lambda: listens_on(play.pid) == [("127.0.0.1", 5005)])
            attach = ["jdb", "-attach", "127.0.0.1:5005"]
            with subprocess.Popen(attach, stdin=subprocess.PIPE, **pipes) as jdb:
                for after, line in [
                    ("VM Started", "stop in MyPlayer.make_bet\ncont"),
                    ("Breakpoint hit", "locals"),
                    ("my_position = 0", "cont"),
                ]:
                    next(each for each in jdb.stdout if after in each)
                    print(line, file=jdb.stdin, flush=True)
                assert "Round 1" in play.communicate(timeout=60)[0] and play.returncode == 0
        finally:
            play.kill()


def listens_on(pid):
    children = psutil.Process(pid).children(recursive=True)
    sockets = [each for each in psutil.net_connections("tcp") if each.status == "LISTEN"]
    return [
        (each.laddr.ip.removeprefix("::ffff:"), each.laddr.port)
        for each in sockets
        if each.pid in {child.pid for child in children}
    ]


def test_a_person_is_asked_again_and_sees_no_hidden_card(tmp_path):
    rules = {"stacked_decks": ["2C 3D 4H 5S 6C 7D 8H 9S"]}
    file = league_file(tmp_path, game="highlow", rounds=1, rules=rules, limits={"move": 0.05})
    said = cutcard("play", file, "human", input="perhaps\nN\n99\n3\n").stdout
    assert said.count("That is not one of the answers") == 2 and "expelled" not in said
    before_the_bid = said[: said.index("Answer with a whole number")]
    assert len(set(re.findall(r"\b[2-9][CDHS]\b", before_the_bid))) <= 2
