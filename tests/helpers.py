"""Ways to set up players and leagues, and to run them for real."""

import contextlib
import io
import itertools
import json
import os
import re
import subprocess
import sys
import textwrap
import time
import zipfile
from pathlib import Path

import psutil
import yaml

from cutcard import ConfigError, load_league, read_standings, run_league
from cutcard.core.text import Context
from cutcard.league import runner
from cutcard.league.plan import Plan
from cutcard.match.play import play_match
from forking import Server

ROOT = Path(__file__).parents[1]
# For a test that installs cutcard: only the modules that are used get compiled.
QUICK_INSTALL = {"PIP_COMPILE": "no", "PYTHONDONTWRITEBYTECODE": ""}
CUTCARD = [sys.executable, "-m", "cutcard"]
# A server's commands share its hash seed. With two in turn, output that depends on it still shows.
_SERVERS = itertools.cycle([Server(), Server()])
DILEMMA = (ROOT / "configs/dilemma/plugin.py").read_text() + "".join(
    f"#: {name}\n{(ROOT / 'configs/dilemma' / name).read_text()}"
    for name in ("handout/dilemma.py", "staff/tit_for_tat.py", "staff/defector.py")
)


def player(body="pass", game="blackjack", before=""):
    """The source of a Python player whose class has this body."""
    base = {"blackjack": "BlackjackPlayer", "highlow": "HighLowPlayer"}[game]
    return (
        f"import os, sys, time\nfrom cutcard.sdk import {base}\n{textwrap.dedent(before)}\n"
        f"class Mine({base}):\n{textwrap.indent(textwrap.dedent(body), '    ')}\n"
    )


def betting(code, before=""):
    """A Blackjack player that runs `code` before each bet of one chip."""
    lines = textwrap.indent(textwrap.dedent(code).strip("\n"), "    ")
    return player(f"def make_bet(self, view):\n{lines}\n    return 1", before=before)


BURN = """
def burn(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass
"""


def notebook(*cells):
    """Its first cell is text, so the code begins in cell 2."""
    code = [{"cell_type": "code", "source": each} for each in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# Notes"}, *code]})


def write(folder, files):
    """A text may go on with further files, each after a line such as `#: handout/tiny.py`."""
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content, *more = re.split(r"(?m)^#: (\S+)\n", content)
            write(path.parent, dict(zip(more[::2], more[1::2], strict=True)))
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(folder)


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def league_file(folder, files=None, **settings):
    """A setting of None is left out of the file, so that cutcard's own default applies."""
    usual = {"game": "blackjack", "rounds": 5, "seed": "test", "non_starters": "play"}
    if settings.get("grading"):
        usual |= {"schedule": "round_robin", "seed": "a seed too long to be guessed"}
    settings = usual | settings
    text = yaml.safe_dump({key: value for key, value in settings.items() if value is not None})
    return write(folder, {**(files or {}), "league.yaml": text}) / "league.yaml"


def cutcard(*arguments, status=0, env=None, timeout=300, fresh=False, **options):
    """Runs the command line, as a rule in a fork and with one job. `fresh` starts it as users do."""
    arguments, env, server = list(map(str, arguments)), os.environ | (env or {}), next(_SERVERS)
    if not fresh and options.keys() <= {"cwd", "input"} and server.can_run(env):
        done = server.run(_with_one_job(arguments), env, timeout, **options)
    else:
        done = subprocess.run(
            CUTCARD + arguments, capture_output=True, text=True, timeout=timeout, env=env, **options
        )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def _with_one_job(arguments):
    """Unless told otherwise, since a second worker takes longer to start than it saves."""
    takes_jobs = bool(arguments) and arguments[0] in ("run", "grade", "check", "compare", "report")
    return [*arguments, "--jobs", "1"] if takes_jobs and "--jobs" not in arguments else arguments


def cutcard_json(*arguments, **options):
    arguments = _with_one_job(arguments)
    return json.loads(cutcard(*arguments, "--format", "json", **options).stdout)


def run(file, jobs=1, **options):
    """The standings, and how many matches had to be played for them."""
    counts = []
    standings = run_league(
        load_league(file),
        jobs=jobs,
        progress=lambda doing, done, _: doing == "matches" and counts.append(done),
        **options,
    )
    return standings, counts[-1] - counts[0]


def played(folder):
    with contextlib.suppress(ConfigError):
        return read_standings(folder).matches
    return -1


def by_id(standings):
    return {row.id: row for row in standings.standings}


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while True:
        start = time.thread_time()
        if result := condition():
            return result
        assert time.monotonic() < deadline, "it never happened"
        # Asking may be costly, and must not take a core from what we are waiting for.
        time.sleep(max(0.005, 3 * (time.thread_time() - start)))


class Gate:
    """A plugin that holds a run after so many matches, until the test lets it go on."""

    def __init__(self, folder, after=1):
        self._closed, self._reached = Path(folder, "closed"), Path(folder, "reached")
        source = f"""
            import itertools, os, time
            from cutcard.core import hookimpl
            matches = itertools.count(1)
            @hookimpl
            def cutcard_match_finished(result):
                if next(matches) == {after} and os.path.exists({str(self._closed)!r}):
                    open({str(self._reached)!r}, "w").close()
                    while os.path.exists({str(self._closed)!r}):
                        time.sleep(0.005)
        """
        write(folder, {"gate.py": textwrap.dedent(source)})
        self.plugins = ["gate.py"]

    def close(self):
        self._closed.touch()

    def wait(self):
        wait_until(self._reached.exists)

    def open(self):
        self._closed.unlink()


def tiny_game(play, seats=1, more="", base="pass"):
    """The source of a game `tiny` whose `play` has this body. Its one question is `pick`."""

    def body(text, depth):
        return textwrap.indent(textwrap.dedent(text).strip("\n"), " " * depth)

    return (
        "from dataclasses import dataclass\nfrom cutcard.core import *\nfrom cutcard.sdk import Player\n"
        "from tiny import TinyPlayer\n"
        f"class Tiny(Game):\n    name = 'tiny'\n    min_seats = max_seats = {seats}\n"
        "    default_rounds = 1\n    player_class = TinyPlayer\n    handout = 'handout'\n"
        "    def forfeit(self, table, won): return won\n"
        f"    def play(self, table):\n{body(play, 8)}\n{body(more, 4)}\n"
        "@hookimpl\ndef cutcard_games(): return [Tiny()]\n"
        "#: handout/tiny.py\nfrom cutcard.sdk import *\n"
        f"class TinyPlayer(Player):\n    def pick(self, view): return 0\n{body(base, 4)}\n"
    )


def picker(code, before=""):
    """A player of `tiny`."""
    lines = textwrap.indent(textwrap.dedent(code).strip("\n"), " " * 8)
    return f"from tiny import TinyPlayer\n{before}\nclass Mine(TinyPlayer):\n    def pick(self, view):\n{lines}\n"


def tiny_league(folder, source, players, files=None, **settings):
    files = {"tiny.py": source, **players, **(files or {})}
    defaults = {
        "game": "tiny",
        "plugins": ["tiny.py"],
        "rounds": None,
        "contestants": list(players),
    }
    return league_file(folder, files, **defaults | settings)


def alive(processes):
    def running(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return list(filter(running, processes))


class Arena:
    """Plays single matches between real processes, in sandboxes that the tests share."""

    def __init__(self, folder, sandboxes):
        self.folder = folder
        self._sandboxes = sandboxes
        self._matches = 0

    def play(self, *players, watch=None, **settings):
        """Each player is `builtin:NAME`, a Python source, a dict of files, or (files, entry)."""
        self._matches += 1
        files, contestants = {}, []
        for number, each in enumerate(players, 1):
            each, entry = each if isinstance(each, tuple) else (each, {})
            path = f"{self._matches}-p{number}"
            if isinstance(each, dict):
                files |= {f"{path}/{name}": content for name, content in each.items()}
            elif each.startswith("builtin:"):
                path = each
            else:
                files[f"{path}/mine.py"] = each
            contestants.append({"id": f"p{number}", "path": path} | entry)
        file = league_file(self.folder, files, contestants=contestants, rotation="none", **settings)
        league = self.league = load_league(file)
        snapshots = self.folder / "snapshots"
        runner.keep_handouts(league, snapshots)
        sandbox = self._sandboxes[league.terms.confined]
        here = runner.Runner(league, Context(), sandbox, snapshots, None)
        self.prepared = here.prepare(league.contestants + league.others)
        entrants = {id_: each.entrant for id_, each in self.prepared.items()}
        plan = Plan(league, league.seed, entrants)
        spec = plan.spec(next(plan.fixtures()))
        self.result = play_match(spec, league.game, sandbox, snapshots, watch)
        return self.result.seats

    def solo(self, one, **settings):
        return self.play(one, **settings)[0]


def script(source):
    """A `command:` player written in Python, without the SDK."""
    preamble = "import json, os, sys, time\ndef say(**reply): print(json.dumps(reply))\n"
    return {"bot.py": preamble + textwrap.dedent(source)}, {"command": ["python", "-S", "bot.py"]}


# Each seat names a number, which is its score. Noise from the deal is added, times `rules.noise`.
NUMBERS = tiny_game(
    """
    for _ in range(table.rounds):
        table.begin_round()
        for seat in table.seats:
            named = yield Ask(seat, "pick", {}, WholeNumber(0, 99), 0)
            table.pay(seat, named + table.rules.noise * table.random(seat, named))
    """,
    seats=2,
    more="""
    builtins = {"zero": TinyPlayer}
    @dataclass(frozen=True)
    class Rules:
        noise: float = 0
    """,
)


def numbers_league(folder, picks, files=None, **settings):
    """`picks` has each player's answer, as code."""
    players = {f"{id_}.py": picker(f"return {pick}") for id_, pick in picks.items()}
    return tiny_league(folder, NUMBERS, players, files, **settings)
