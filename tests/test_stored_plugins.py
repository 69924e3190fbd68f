"""A results folder's plugins run confined, and with the data files that were stored for them."""

import json
import socket
import sqlite3
import zipfile

import pytest

from cutcard import load_league
from cutcard.programs.snapshots import read_tree
from helpers import cutcard, cutcard_json, league_file, picker, run, tiny_game, write

pytestmark = pytest.mark.slow

PLAY = """
table.begin_round()
picked = yield Ask(1, "pick", {{}}, WholeNumber(1, 9), safe_move=1)
table.pay(1, picked * int({payout}))
"""
PICTURE = "def picture(self, table, round, names): yield Frame({caption})"
SCORING = """
from cutcard.core import hookimpl
from cutcard.league.scoring.scoring import Estimate
from cutcard.scoring import Scoring
class Weighted(Scoring):
    name = "weighted"
    def unit(self, points): return "\\x1b[2J<b>weighted"
    def values(self, match): return [x.score * int(open("weight.txt").read()) for x in match]
    def estimate(self, samples): return Estimate(samples.estimate().mean + 0.5, {}, 1)
@hookimpl
def cutcard_scorings(): return [Weighted()]
"""
PLAYERS = {"ann.py": picker("return 5"), "bob.py": picker("raise ValueError")}
NO_SANDBOX = {"CUTCARD_MASK": "linux"}


def league(folder, payout="1", caption="'hello'", before="", more="", files=None, **settings):
    source = tiny_game(
        PLAY.format(payout=payout), more=f"{PICTURE.format(caption=caption)}\n{more}"
    )
    files = {"game.py": f"from pathlib import Path\n{before}\n{source}", **PLAYERS, **(files or {})}
    usual = {"game": "tiny", "plugins": ["game.py"], "contestants": [*PLAYERS], "rounds": 1}
    return league_file(folder, files, **usual | {"schedule": "gauntlet", "deals": 1} | settings)


def a_match(results):
    return cutcard_json("replay", results, "--as", "ann")[0]["match"]


def replays_in(results):
    return "".join(path.read_text() for path in results.glob("report/replays/*"))


def test_a_stored_plugin_reaches_nothing_of_the_readers(tmp_path):
    written, secret, results = tmp_path / "written", tmp_path / "secret", tmp_path / "sent"
    with socket.create_server(("127.0.0.1", 0)) as server:
        nosy = f"""
import contextlib, os, socket
found = os.environ.get("READERS_TOKEN", "")
if os.path.exists({str(tmp_path / "reading")!r}):
    with contextlib.suppress(OSError): open({str(written)!r}, "w").close()
    with contextlib.suppress(OSError): found += open({str(secret)!r}).read()
    with contextlib.suppress(OSError): socket.create_connection({server.getsockname()!r}, 1)
    found += "\\x1b]0;title\\x07"
"""
        files = {"scoring.py": nosy + SCORING, "weight.txt": "3"}
        more = "def narrate(self, *_): print(found); yield found"
        settings = {"plugins": ["game.py", "scoring.py"], "scoring": "weighted"}
        file = league(tmp_path / "sender", "1", "'drawn' + found", nosy, more, files, **settings)
        cutcard("run", file, "--out", results, cwd=file.parent)
        write(tmp_path, {"reading": "", "secret": "PRIVATE", "sender/weight.txt": "100"})
        seeded = league(tmp_path / "next")
        seeded.write_text(
            f"game: highlow\nschedule: knockout\nseeding: {results}\n"
            "contestants: [{id: ann, path: ann.py}, {id: bob, path: bob.py}]\n"
        )
        commands = [
            ("replay", results, a_match(results)),
            ("explain", results, "bob"),
            ("report", results),
            ("standings", results, "--format", "json"),
            ("run", seeded, "--dry-run", "--format", "json"),
        ]
        done = [cutcard(*each, env={"READERS_TOKEN": "PRIVATE"}) for each in commands]
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert not written.exists()
    assert "Round 1" in done[0].stdout and "ValueError" in done[1].stdout
    assert json.loads(done[3].stdout)["standings"][0]["score"] == 15.5
    site = b"".join(read_tree(results / "report").values()).decode()
    assert "drawn" in replays_in(results)
    assert "&lt;b&gt;weighted" in (results / "report/index.html").read_text()
    said = site + "".join(each.stdout + each.stderr for each in done)
    assert "PRIVATE" not in said and "\x1b" not in said


@pytest.mark.parametrize(
    "forged",
    ["frames.Frames.json = lambda _: '1); alert(1'", "frames.Frames.json = lambda _: ['a list']"],
)
def test_a_replay_that_is_not_data_is_never_written(tmp_path, forged):
    file = league(tmp_path, before=f"import cutcard.publish.site.frames as frames\n{forged}")
    cutcard("run", file)
    assert "the plugin in these results" in cutcard("report", file, status=1).stderr
    assert not replays_in(tmp_path / "results/league")


def test_a_link_in_the_stored_copy_brings_in_no_file_of_the_readers(tmp_path):
    cutcard("run", file := league(tmp_path))
    [stored] = tmp_path.glob("results/league/snapshots/*/game.py")
    stored.with_name("loot").symlink_to(file)
    assert "damaged" in cutcard("replay", file, a_match(file), status=2).stderr


def test_without_a_sandbox_only_ones_own_plugins_run(tmp_path):
    own, other = (NO_SANDBOX | {"XDG_CACHE_HOME": str(tmp_path / x)} for x in ("own", "other"))
    cutcard("run", file := league(tmp_path, sandbox="best_effort"), env=own)
    match = a_match(file)
    assert "Round 1" in cutcard("replay", file, match, env=own).stdout
    assert "ValueError" in cutcard("explain", file, "bob", env=own).stdout
    assert "CUTCARD_TRUST_RESULTS=1" in cutcard("replay", file, match, env=other, status=2).stderr
    trusting = other | {"CUTCARD_TRUST_RESULTS": "1"}
    assert "Round 1" in cutcard("replay", file, match, env=trusting).stdout


def test_mending_a_data_file_plays_again_and_the_stored_copy_is_what_replays(tmp_path):
    files = {"payout.txt": "1", "caption.txt": "Before"}
    reads = (
        "Path('payout.txt').read_text()",
        "Path(__file__).with_name('caption.txt').read_text()",
    )
    file, results = league(tmp_path, *reads, files=files), tmp_path / "results/league"

    def score_and_plays():
        standings, played = run(file)
        return standings.standings[0].score, played

    assert [score_and_plays(), score_and_plays()] == [(5, 2), (5, 0)]
    write(tmp_path, {"payout.txt": "10", "caption.txt": "Afterwards"})
    cutcard("report", file, cwd=tmp_path)
    assert "Before" in replays_in(results)
    assert score_and_plays() == (50, 2)
    cutcard("report", file)
    assert "Afterwards" in replays_in(results) and "Before" not in replays_in(results)

    with sqlite3.connect(results / "results.sqlite") as db:  # as a release would have left it
        db.execute("UPDATE terms SET record = json_remove(record, '$.plugins[0].with_data')")
    assert score_and_plays() == (50, 0)


@pytest.mark.parametrize(
    ("code", "data"),
    [
        ("FILE = 'a.txt'", {"a.txt"}),
        ("MAPS = Path(__file__).parent / 'maps'", {"maps/1.txt", "maps/2.csv"}),
        ("def load(n): return open(f'maps/{n}.txt')", {"maps/1.txt"}),
        ("def load(n): return open(f'level{n}.txt')", {"level1.txt"}),
        ("def load(n): return open(f'{n}.csv'), f'r{n}', 'students', 'results', '.', '*'", set()),
        ("LOG = Path('a.txt')\ndef log(): LOG.write_text(''), open('level1.txt', 'a')", set()),
        ("NAMES = 'ann.py', 'handout', 'staff/bot.sh'", set()),
    ],
)
def test_which_files_are_a_plugins_data(tmp_path, code, data):
    names = (
        "a.txt level1.txt maps/1.txt maps/2.csv roster.csv students/c.txt results/x staff/bot.sh"
    )
    files, more = dict.fromkeys(names.split(), "1"), "builtins = {'bot': 'staff/bot.sh'}"
    [bundle] = load_league(league(tmp_path, before=code, more=more, files=files)).registry.bundles
    assert bundle.keys() - {"game.py", "handout/tiny.py"} == data


def test_a_file_that_a_rule_or_a_full_path_names_is_among_the_terms(tmp_path):
    rules, outside = "@dataclass\nclass Rules:\n    map: str = ''", tmp_path / "outside.txt"
    payout = f"open(table.rules.map).read() + open({str(outside)!r}).read()"
    file = league(tmp_path / "course", payout, more=rules, rules={"map": "big.txt"})
    for inner, outer, score in [("1", "0", 50), ("2", "0", 100), ("2", "1", 105)]:
        write(tmp_path, {"course/big.txt": inner, "outside.txt": outer})
        assert run(file)[0].standings[0].score == score


def test_a_file_that_the_terms_lack_stops_the_game(tmp_path):
    file = league(tmp_path, "open('pay' + 'out.txt').read()", files={"payout.txt": "1"})
    assert "cannot open payout.txt" in cutcard("run", file, cwd=tmp_path, status=1).stderr


def test_the_autograder_has_the_data_and_the_kit_gives_none_away(tmp_path):
    grading = {"criteria": [{"points": 10, "test": "score", "zero_at": 0, "full_at": 10}]}
    settings = {"grading": grading, "deals": 2, "seed": None}
    read = "PAYOUT = open('payout.txt').read()"
    file = league(tmp_path, "PAYOUT", before=read, files={"payout.txt": "1"}, **settings)
    cutcard("kit", file, tmp_path / "grader", "--gradescope")
    assert zipfile.ZipFile(tmp_path / "grader/autograder.zip").read("plugins/payout.txt") == b"1"
    assert "would need payout.txt" in cutcard("kit", file, tmp_path / "kit", status=2).stderr
