"""A command that runs a Python file is forked, and must behave as a new Python would."""

import contextlib
import sys

import pytest

from cutcard.sandbox.clock import Allowance, Conversation
from cutcard.sandbox.process import Caps, Launch
from helpers import write

CAPS = Caps(memory=2**28, threads=8, disk=2**20, log=2**12)
SHOW = "import os, sys\nprint({})"
PROGRAMS = {
    "arguments": SHOW.format("sys.argv, __name__, __spec__, sys.stdin.read(), os.path.isabs(__file__)"),
    "a module beside it": "import near\nprint(near.NAME)\n#: near.py\nNAME = 'near'",
    "a module with a standard name": "import json\nprint(json.NAME)\n#: json.py\nNAME = 'mine'",
    "a file left open": "def f(): pass\nout = open('out', 'w')\nout.write('kept')",
    "a file left open in a failure": "out = open('out', 'w')\nout.write('kept')\ndef f(): 1 / 0\nf()",
    "a destructor": "class A:\n    def __del__(self): print('gone')\na = A()",
    "a thread": "import atexit, threading\natexit.register(print, 'last')\nthreading.Timer(0.02, print, ['late']).start()",
    "a status": "raise SystemExit(259)",
    "last words": "exit('no move')",
    "bad syntax": "def f(:",
    "another encoding": "# coding: latin-1\nprint('\xe9')".encode("latin-1"),
    "its own stdout": "import sys\nsys.stdout = open(1, 'w')\nprint('buffered')",
    "a pickle": "import pickle\nclass A: pass\nprint(pickle.loads(pickle.dumps(A())).__module__)",
}  # fmt: skip


def run(sandbox, files, *words):
    with contextlib.closing(
        sandbox.start(Launch(files, (sys.executable, *words), CAPS))
    ) as process:
        said = Conversation(process, lambda: None).run_to_end(b"in", Allowance(20, 20), keep=True)
        status, written = process.stop().status, [x.read_text() for x in process.folder.glob("out")]
        return said, status, written, process.log.text().replace(str(process.folder), "")


@pytest.mark.parametrize("what", PROGRAMS)
def test_a_forked_program_ends_as_a_new_python_would(sandboxes, tmp_path, what):
    files = write(tmp_path, {"bot/a.py": PROGRAMS[what]})
    forked = run(sandboxes[True], files, "bot/a.py", "-x")
    assert forked == run(sandboxes[True], files, "-u", "bot/a.py", "-x")
    assert any(forked)


def test_each_fork_draws_numbers_of_its_own(sandboxes, tmp_path):
    draws = "random.random(), random.Random().random(), numpy.random.rand(), numpy.random.default_rng().random()"
    source = "import numpy, random\n" + SHOW.format(f"'cutcard' in sys.modules, {draws}")
    files = write(tmp_path, {"a.py": source})
    first, second = (run(sandboxes[True], files, "a.py")[0].split() for _ in range(2))
    assert {*first} & {*second} == {b"True"} and len(first) == 5
