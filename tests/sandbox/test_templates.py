"""Installed libraries load once, inside the sandbox, and their memory is not the player's."""

import contextlib
import os
import site
import socket
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from cutcard.sandbox import sandbox as sandbox_module
from cutcard.sandbox.imports import modules_of
from cutcard.sandbox.process import Caps, Launch
from cutcard.store.store import Store
from engines import NAMING, agent, host, hosted
from helpers import ROOT, league_file, player, write

MB = 2**20
IS_EARLY = "early = 'numpy' in sys.modules\nimport numpy\nprint(early)"


@pytest.mark.parametrize(
    ("files", "libraries"),
    [
        ({"a.py": "import os, yaml.nodes, nowhere\nfrom cutcard.sdk import Card"}, ("yaml",)),
        ({"a.py": "import b", "b.py": "import yaml, numpy", "train.py": "import scipy"}, ("numpy", "yaml")),
        ({"a.py": "from lib import (\n  b)", "lib/__init__.py": "import yaml", "lib/b.py": "import numpy"}, ("numpy", "yaml")),
        ({"a.py": "import yaml", "vendor/yaml/__init__.py": ""}, ()),
        ({"a.py": "os.environ['YAML_MODE'] = '1'\nimport yaml, numpy"}, ("numpy",)),
        ({"a.py": "", "rules.py": "import numpy", "window.py": "import yaml"}, ("numpy",)),
    ],
)  # fmt: skip
def test_only_the_libraries_of_code_that_runs_are_loaded(tmp_path, files, libraries):
    found = modules_of(write(tmp_path, files), ("", "a.py"), "import rules")
    assert found.libraries == libraries


def test_a_player_begins_with_its_own_libraries_and_with_no_classmates(arena):
    others = "print('numpy' in sys.modules)"
    seats = arena.play(player(before=IS_EARLY), player(before=others), rounds=1)
    assert [seat.log.strip() for seat in seats] == ["True", "False"]


def test_an_engine_and_its_seats_begin_with_the_handouts_libraries(arena):
    before = "early = 'numpy' in sys.modules\nimport rules"
    plugin = hosted(f"assert early\n{NAMING}", 1, before=before)
    handout = {"rules.py": "import numpy, random", "agents/random.py": ""}
    source = agent("return int('numpy' in sys.modules)")
    [seat] = host(arena, plugin, {"agent.py": source}, handout=handout)
    assert seat.score == 1


def test_naming_a_library_earns_no_memory(arena):
    holding = "if 0: import numpy\nkept = b'x' * {} * 2**20"
    sizes = [player(before=holding.format(size)) for size in (20, 40)]
    modest, greedy = arena.play(*sizes, rounds=1, limits={"memory": "48MB"})
    assert not modest.fault and 20 * MB < modest.usage.memory < 40 * MB
    assert greedy.fault.kind == "resource" and "limit is 48" in greedy.fault.detail


def test_only_idle_templates_make_room_for_new_ones(tmp_path, monkeypatch):
    monkeypatch.setattr(sandbox_module, "_MOST_KEPT", 0)

    def start(name):
        files = write(tmp_path / name, {"a.py": f"import {name}"})
        launch = Launch(files, ("", "", "", "a.py"), Caps(256 * MB, 4, MB, 1024), python=True)
        process = sandbox.start(launch)
        template = Path(f"/proc/{process.pid}/stat").read_text().split()[3]
        return process, Path(f"/proc/{template}")

    with sandbox_module.Sandbox() as sandbox:
        (busy, its_template), (done, idle) = start("packaging"), start("pluggy")
        done.close()
        with contextlib.closing(busy), contextlib.closing(start("iniconfig")[0]):
            assert its_template.exists() and not busy.has_ended() and not idle.exists()


LIBRARIES = {
    "heavy": "DATA = b'x' * 80 * 2**20",
    "nosy": """
import socket
def works(attempt):
    try: attempt()
    except OSError: return False
    return True
DID = [works(x) for x in (lambda: open(SECRET).read(), lambda: open(SECRET + '.new', 'w'),
       lambda: socket.create_connection(('127.0.0.1', PORT)))]
""",
    "dicey": "import random\nown, fixed = random.Random(), random.Random(1)",
    "sharing": "import mmap\npage = mmap.mmap(-1, 1)",
    "threaded": "import threading, time\nthread = threading.Thread(target=time.sleep, args=[9], daemon=True)\nthread.start()",
    "holding": "source = open(__file__)",
    "homely": "import os\nHOME = os.path.expanduser('~')",
    "broken": "raise ValueError('it is broken')",
    "crashing": "import os\nos._exit(3)",
}
# Each student imports `heavy` and one other, and prints what it finds in every match.
STUDENTS = {
    "nosy": "print(nosy.DID)",
    "dicey": "print(dicey.own.random(), dicey.fixed.random())",
    "sharing": "print(sharing.page[0])\nsharing.page[0] = 1",
    "threaded": "print(threaded.thread.is_alive())",
    "holding": "print(holding.source.read(6))",
    "homely": "print(os.path.samefile(homely.HOME, '.'))",
    "broken": "",
    "crashing": "",
}


@pytest.mark.slow
def test_awkward_libraries_are_confined_and_carry_nothing_between_matches(tmp_path):
    venv, secret = tmp_path / "venv", write(tmp_path, {"secret": "x"}) / "secret"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": venv}))
    ours = "\n".join([str(ROOT / "runner"), *site.getsitepackages()])
    work = {f"in/{x}/a.py": player(before=f"import heavy, {x}\n{STUDENTS[x]}") for x in STUDENTS}
    settings = {"submissions": "in", "schedule": "gauntlet", "deals": 2, "rounds": 1}
    file = league_file(tmp_path / "course", work, **settings, limits={"memory": "48MB"})
    with socket.create_server(("127.0.0.1", 0)) as server:
        values = f"SECRET, PORT = {str(secret)!r}, {server.getsockname()[1]}\n"
        write(packages, {f"{x}.py": values + LIBRARIES[x] for x in LIBRARIES} | {"ours.pth": ours})
        command = [venv / "bin/python", "-m", "cutcard", "run", file, "--jobs", "1"]
        subprocess.run(command, check=True, capture_output=True)
    with Store(file.parent / "results/league") as store:
        seats = [store.match(id_)[1].seats[0] for id_ in store.stages()]
    logs = {x: [seat.log.strip() for seat in seats if seat.player == x] for x in STUDENTS}
    faults = {seat.player: seat.fault for seat in seats if seat.fault}
    assert faults.keys() == {"broken", "crashing"} and "it is broken" in faults["broken"].detail
    assert logs["nosy"] == ["[False, False, False]"] * 2 and not os.path.exists(f"{secret}.new")
    own, fixed = zip(*map(str.split, logs["dicey"]), strict=True)
    assert len({*own}) == 2 and len({*fixed}) == 1
    assert logs["sharing"] == ["0", "0"]
    assert logs["threaded"] == logs["homely"] == ["True", "True"]
    assert logs["holding"] == ["SECRET"] * 2
