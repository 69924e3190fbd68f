"""What the authors of board games rely on, and Connect Four from kit to marks."""

import shutil

import pytest

from cutcard import load_league
from helpers import (
    ROOT,
    by_id,
    cutcard,
    cutcard_json,
    picker,
    run,
    tiny_game,
    tiny_league,
    write,
    zipped,
)

SAMPLE = ROOT / "configs/connect_four"


def one_question(view, legal, pay):
    play = f"table.begin_round()\nanswer = yield Ask(1, 'pick', {view}, {legal}, None)\n"
    return "import numpy\n" + tiny_game(play + f"table.pay(1, {pay})")


@pytest.mark.parametrize(
    ("view", "legal", "pay", "code"),
    [
        ("{}", "OneOf((0, 1), (1, 2))", "answer == (1, 2)", "return (1, 2)"),
        ("{}", "OneOf(*numpy.arange(3))", "answer == 2", "return 2"),
        (
            "{}",
            "OneOf([0, 1], [1, 2])",
            "answer == [1, 2]",
            "import numpy; return numpy.array([1, 2])",
        ),
        (
            "{'b': numpy.eye(2, dtype=int).T, 'n': numpy.int64(1)}",
            "YES_OR_NO",
            "answer",
            "return view.b == [[1, 0], [0, 1]] and type(view.n) is int",
        ),
    ],
)
def test_tuples_and_numpy_values(tmp_path, view, legal, pay, code):
    file = tiny_league(tmp_path, one_question(view, legal, pay), {"a.py": picker(code)})
    (row,) = run(file)[0].standings
    assert (row.faults, row.score) == ((), 1)


def test_a_handouts_module_is_the_teachers_and_counts_in_the_id(tmp_path):
    source = "from board import BEST\nimport secret\n" + tiny_game(
        "table.begin_round()\ntable.pay(1, secret.PAY * (BEST == (yield Ask(1, 'pick', {}, WholeNumber(0, 9), 0))))"
    )
    files = {"handout/board.py": "BEST = 3", "secret.py": "PAY = 5"}
    files |= {
        "a/mine.py": picker("return BEST", "from board import BEST"),
        "a/board.py": "BEST = 1",
    }
    files["b.py"] = picker("return 3", "import secret")
    file = tiny_league(tmp_path, source, {}, files, contestants=["a", "b.py"])
    rows = by_id(run(file)[0])
    assert rows["a"].score == 5 and "secret" in rows["b"].faults[0].detail
    assert run(file)[1] == 0
    write(tmp_path, {"handout/board.py": "BEST = 4"})
    standings, played = run(file)
    assert played == 2 and by_id(standings)["a"].score == 5


def test_time_left_follows_both_limits_and_a_search_that_reads_it_is_safe(tmp_path):
    source = tiny_game(
        "for _ in range(3):\n    table.begin_round()\n    table.pay(1, (yield Ask(1, 'pick', {}, WholeNumber(0, 999), 0)))"
    )
    search = (
        "given = self.time_left()\nwhile self.time_left() > 0.02: pass\nreturn int(given * 1000)"
    )
    file = tiny_league(
        tmp_path, source, {"a.py": picker(search)}, limits={"move": 0.2, "match": 0.5}
    )
    assert [(x.code, x.facts["moves"]) for x in load_league(file).notes] == [("few_full_moves", 2)]
    (row,) = run(file)[0].standings
    assert not row.faults and 400 < row.score < 560  # 200, 200 and what was left, not 600


@pytest.mark.slow
@pytest.mark.needs("javac", "cc")
def test_connect_four_from_kit_to_marks(tmp_path):
    shutil.copytree(SAMPLE, tmp_path / "course")
    course, kit = tmp_path / "course", tmp_path / "kit"
    cutcard("kit", course / "league.yaml", kit)
    assert "Depth" not in (kit / ".cutcard/game/plugin.py").read_text()

    # Each student zips the whole kit, with their own work in it.
    handout = {str(p.relative_to(kit)): p.read_bytes() for p in kit.rglob("*") if p.is_file()}
    works = {
        "python": {"handout/my_player.py": (SAMPLE / "students/looks_ahead.py").read_text()},
        "java": {
            "MyPlayer.java": (SAMPLE / "other_languages/Central.java")
            .read_text()
            .replace("Central", "MyPlayer")
        },
        "c": {"bot.c": (SAMPLE / "other_languages/c_bot/bot.c").read_text()},
    }
    shutil.rmtree(course / "students")
    write(course / "students", {f"{id_}.zip": zipped(handout | own) for id_, own in works.items()})
    text = (course / "league.yaml").read_text().replace("grading:", "deals: 2\ngrading:")
    write(course, {"league.yaml": text.replace("# build", "build").replace("# command", "command")})
    grades = {g["id"]: g for g in cutcard_json("grade", course / "league.yaml")["grades"]}
    assert [grades[id_]["criteria"][0]["points"] for id_ in works] == [20, 20, 20]
    assert grades["python"]["points"] > grades["c"]["points"]
    rows = cutcard_json("standings", course / "league.yaml")["standings"]
    assert {row["name"] for row in rows} == {"LooksAhead", "MyPlayer", "Leftmost"}


@pytest.mark.slow
def test_connect_four_varies_its_games_and_credits_a_walkover(tmp_path):
    league = SAMPLE / "league.yaml"
    games = [
        cutcard("play", league, "builtin:depth1", "builtin:depth2", "--seed", seed).stdout
        for seed in "aab"
    ]
    assert games[0] == games[1] != games[2]
    write(
        tmp_path,
        {
            "bad.py": "from connect_four import *\nclass Bad(ConnectFourPlayer):\n    def choose(self, view): return 7"
        },
    )
    said = cutcard("play", league, "builtin:random", tmp_path / "bad.py", "--rounds", 2).stdout
    assert said.count("random wins") == 2
