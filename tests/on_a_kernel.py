"""What `kernels.py` runs on each machine that it boots, as root and then as an ordinary user."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from courses import GOOD, WEAK, course
from helpers import ROOT, betting, cutcard, cutcard_json

NOBODY = 65534
JAVA = ROOT / "contestants/other/java/BlackjackStarter.java"


def marks(with_java=True):
    """Of a class in which one student crashes, one pries, one is greedy and one writes Java."""
    with tempfile.TemporaryDirectory() as folder:
        work = {
            "good.py": GOOD,
            "weak.py": WEAK,
            "crash.py": betting("1 / 0"),
            "spy.py": betting(f"open({folder + '/league.yaml'!r})"),
            "greedy.py": betting("b'x' * 400_000_000"),
        }
        work |= {f"java/{JAVA.name}": JAVA.read_text()} if with_java else {}
        limits = {"move": 20, "match": 900, "start": 60, "build": 600}
        file = course(Path(folder), work, seats=1, deals=2, rounds=20, limits=limits)
        grades = cutcard_json("grade", file, fresh=True, timeout=None)["grades"]
    return {each["id"]: [each["status"], each["points"]] for each in grades}


def try_the_sandbox(orders):
    print(f"== Linux {os.uname().release}, as user {os.getuid()}")
    said = cutcard("doctor", fresh=True).stdout
    print(said)
    assert "Every guard holds" in said and f"In use: {orders['way']}" in said
    ours = marks(with_java=os.getuid() != 0)  # only once, since compiling it takes minutes
    print(ours)
    assert len(ours) >= 5 and ours.items() <= orders["marks"].items(), orders["marks"]
    pytest = [sys.executable, "-m", "pytest", "--tb=short", "--color=no", "-m", "not slow"]
    pytest += ["-p", "no:cacheprovider", "-o", "addopts=--import-mode=importlib -ra"]
    return subprocess.run([*pytest, "tests/sandbox", *orders["pytest"]]).returncode


def try_with_neither_way():
    with tempfile.TemporaryDirectory() as folder:
        said = cutcard("grade", course(Path(folder), {"a.py": WEAK}), status=2, fresh=True).stderr
        print(said)
        assert "sysctl -w user.max_user_namespaces=" in said and "Landlock" in said
        assert not Path(folder, "results").exists()


def passes_as(user, action, *arguments):
    if (child := os.fork()) == 0:
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
        os.environ["HOME"], tempfile.tempdir = tempfile.mkdtemp(), None
        sys.exit(action(*arguments))
    return os.waitpid(child, 0)[1] == 0


if __name__ == "__main__":
    orders = json.loads((ROOT / "orders.json").read_text())  # which only such a machine has
    results = [passes_as(user, try_the_sandbox, orders) for user in (0, NOBODY)]
    if orders["way"] != "Landlock":
        Path("/proc/sys/user/max_user_namespaces").write_text("0")
        results.append(passes_as(NOBODY, try_with_neither_way))
    sys.exit(not all(results))
