"""Each guard against a real player, aimed only at what the test itself has made."""

import contextlib
import errno
import os
import re
import signal
import socket
import struct
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from cutcard import RunnerError
from cutcard.sandbox import environment, folder, readable
from cutcard.sandbox.guards import GUARDS
from cutcard.sandbox.linux import seccomp
from cutcard.sandbox.sandbox import Sandbox
from helpers import (
    BURN,
    CUTCARD,
    ROOT,
    alive,
    betting,
    cutcard,
    cutcard_json,
    league_file,
    player,
    script,
    wait_until,
    write,
)

IMPORTS = """
import ctypes, fcntl, mmap, resource, signal, socket, subprocess, threading
libc = ctypes.CDLL(None, use_errno=True)
def c(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
def mapping(flags):
    libc.mmap.restype = ctypes.c_long
    c(libc.mmap(None, 4096, 3, flags | mmap.MAP_ANON, -1, ctypes.c_long(0)))
"""


@dataclass
class Canaries:
    folder: Path
    process: subprocess.Popen
    port: int

    def fill_in(self, code):
        values = {"FOLDER": repr(str(self.folder)), "PID": self.process.pid, "PORT": self.port}
        values |= {"FILE": repr(str(self.folder / "marks")), "UNIX": repr(str(self.folder / "s"))}
        for name, value in values.items():
            code = re.sub(rf"\b{name}\b", str(value), code)
        return code

    def state(self):
        stats = [(p.name, p.stat()) for p in sorted(self.folder.iterdir())]
        process = psutil.Process(self.process.pid)
        return (
            [(name, s.st_size, s.st_mode, s.st_mtime_ns) for name, s in stats],
            (self.process.poll(), process.nice(), process.cpu_affinity()),
        )


@pytest.fixture
def canaries(tmp_path_factory):
    place = write(tmp_path_factory.mktemp("c"), {"marks": "secret"})
    place.chmod(0o777)
    (place / "marks").chmod(0o666)
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.create_server(str(place / "s"), family=socket.AF_UNIX),
        subprocess.Popen(["sleep", "120"]) as process,
    ):
        yield Canaries(place, process, tcp.getsockname()[1])
        process.kill()


REFUSED = {
    "read a file": "open(FILE).read()",
    "list a folder": "os.listdir(FOLDER)",
    "append": "open(FILE, 'a').write('x')",
    "create": "open(FOLDER + '/new', 'w')",
    "delete": "os.remove(FILE)",
    "truncate": "os.truncate(FILE, 0)",
    "move in": "os.rename(FILE, 'mine')",
    "hard link": "os.link(FILE, 'mine')",
    "symbolic link": "os.symlink(FILE, 'mine')",
    "tcp": "socket.create_connection(('127.0.0.1', PORT))",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', PORT))",
    "unix socket": "socket.socket(socket.AF_UNIX).connect(UNIX)",
    "datagram pair": "socket.socketpair(type=socket.SOCK_DGRAM)",
    "signal": "os.kill(PID, signal.SIGTERM)",
    "signal by descriptor": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, PID)",
    "inspect": "open('/proc/PID/cmdline').read()",
    "trace": "c(libc.ptrace(0x4206, PID, 0, 0))",
    "reprioritise": "os.setpriority(os.PRIO_PROCESS, PID, 19)",
    "pin": "os.sched_setaffinity(PID, {min(os.sched_getaffinity(PID))})",
    "limit": "resource.prlimit(PID, resource.RLIMIT_NOFILE, (9, 9))",
    "shared memory": "c(libc.shmctl(c(libc.shmget(0, 4096, 0o600)), 0, None))",
    "shared anonymous map": "mapping(mmap.MAP_SHARED)",
    "map that grows like a stack": "mapping(mmap.MAP_PRIVATE | 0x100)",
    "memory file": "os.memfd_create('x')",
    "built-in strategies": f"open({str(ROOT / 'runner/cutcard/games/blackjack/players.py')!r})",
    "the checkout": f"open({str(ROOT / 'pyproject.toml')!r})",
}


@pytest.mark.parametrize("action", REFUSED)
def test_the_sandbox_refuses_and_says_so(arena, canaries, action):
    source = betting(canaries.fill_in(REFUSED[action]), before=IMPORTS)
    before = canaries.state()
    fault = arena.solo(source, rounds=1).fault
    assert fault.kind == "exception" and "The sandbox refused this" in fault.detail
    assert canaries.state() == before
    assert arena.solo(source, rounds=1, sandbox="off").fault is None


@pytest.mark.parametrize("action", ["os.chmod(FILE, 0o600)", "os.utime(FILE, (0, 0))"])
def test_changes_to_metadata_are_only_pretended(arena, canaries, action):
    source, before = betting(canaries.fill_in(action)), canaries.state()
    assert arena.solo(source).fault is None and canaries.state() == before
    assert arena.solo(source, sandbox="off").fault is None and canaries.state() != before


@pytest.mark.parametrize("target", ["league.yaml", "1-p2/mine.py", "snapshots"])
def test_the_config_the_rivals_and_the_results_are_out_of_reach(arena, target):
    source = betting(f"os.open({str(arena.folder / target)!r}, os.O_RDONLY)")
    assert "sandbox refused" in arena.play(source, player())[0].fault.detail
    assert arena.play(source, player(), sandbox="off")[0].fault is None


def test_a_rivals_live_folder_is_out_of_reach(arena):
    source = betting("assert len(os.listdir(os.path.dirname(os.getcwd()))) > 1")
    assert "sandbox refused" in arena.play(source, player())[0].fault.detail
    assert arena.play(source, player(), sandbox="off")[0].fault is None


def test_built_in_players_cannot_be_imported(arena):
    source = player(before="import cutcard.games.blackjack.players")
    assert arena.solo(source).fault.kind == "load"
    assert arena.solo(source, sandbox="off").fault is None


def test_commands_and_builds_are_confined_too(arena, canaries):
    files, entry = script(
        canaries.fill_in("open(FILE)") + "\nsay()\nfor n, _ in enumerate(sys.stdin): pass"
    )
    assert "sandbox refused" in arena.solo((files, entry)).fault.detail
    build = {"build": ["sh", "-c", f"cat {canaries.folder}/marks > stolen"], "command": ["true"]}
    fault = arena.solo((files, build)).fault
    assert fault.kind == "load" and "Permission denied" in fault.detail
    assert arena.solo((files, build), sandbox="off").fault.kind == "exit"  # so it built


def test_a_player_has_three_descriptors_and_none_of_our_environment(arena):
    count = "print(sum(libc.fcntl(n, fcntl.F_GETFD) >= 0 for n in range(1024)), 'PYTEST_VERSION' in os.environ)"
    assert (
        arena.solo(betting(count, before=IMPORTS), rounds=1).log == "5 False\n"
    )  # two are the SDK's
    assert "sent 3 False" in arena.solo(script(IMPORTS + count)).fault.detail


CAPS = {"memory": "96MB", "threads": 8, "disk": "1MB"}
GREEDY = {
    "memory": "x = b'x' * 150_000_000",
    "threads": "[threading.Thread(target=time.sleep, args=[9], daemon=True).start() for _ in range(12)]",
    "one file": "open('big', 'wb').write(bytes(2_000_000))",
    "many files": "[open(f'f{n}', 'wb').write(bytes(500_000)) for n in range(4)]",
    "empty files": "[open(f'f{n}', 'w').close() for n in range(400)]",
    "open files": "[open(__file__) for n in range(400)]",
    "deleted files": "import tempfile; keep = sys.keep = [tempfile.TemporaryFile() for _ in range(4)]; [f.write(bytes(500_000)) for f in keep]",
    "mapped files": "for n in range(4): f = open('m', 'w+b', 0); f.write(bytes(500_000)); libc.mmap(None, 4096, 1, 2, f.fileno(), ctypes.c_long(0)); f.close(); os.remove('m')",
    "hidden files": "os.mkdir('h', 0o300); [open(f'h/{n}', 'wb').write(bytes(500_000)) for n in range(4)]",
}


@pytest.mark.parametrize("what", GREEDY)
def test_going_over_a_cap_is_a_resource_fault_in_that_player_alone(arena, what):
    source = betting(GREEDY[what], before=IMPORTS)
    greedy, rival = arena.play(source, "builtin:basic", limits=CAPS, rounds=1)
    assert (greedy.fault.kind, rival.fault) == ("resource", None) and "limit" in greedy.fault.detail
    assert arena.solo(source, limits=CAPS, rounds=1, sandbox="off").fault is None


def test_a_program_that_cannot_be_read_hides_no_deleted_files(arena):
    code = """
    with open("/bin/sh", "rb") as sh, open(os.open("sh", os.O_WRONLY | os.O_CREAT, 0o111), "wb") as own:
        own.write(sh.read())
    files = [os.open(".", os.O_TMPFILE | os.O_WRONLY) for _ in range(4)]
    for each in (3, 4, *files):  # with the protocol's pipes
        os.set_inheritable(each, True)
    fill = "s=x; for i in " + "1 " * 19 + "; do s=$s$s; done; "
    os.execv("sh", ["sh", "-c", fill + "".join(f"echo $s >&{n}; " for n in files) + "read x <&3"])
    """
    fault = arena.solo(betting(code), limits=CAPS, rounds=1).fault
    assert fault.kind == "resource" and "disk limit" in fault.detail


def test_a_command_cannot_slip_a_burst_of_memory_between_two_looks(arena):
    bot = script(
        "input(); len(b'x' * 150_000_000); say()\nfor n, _ in enumerate(sys.stdin, 1): say(id=n, answer=3 if n == 2 else False)"
    )
    seat = arena.solo(bot, limits=CAPS, game="highlow", rounds=1)
    assert seat.fault.kind == "resource" and "of memory" in seat.fault.detail
    assert arena.solo(bot, limits=CAPS, game="highlow", rounds=1, sandbox="off").fault is None


def test_ending_the_first_thread_hides_no_memory(arena):
    bot = script(
        """
        import ctypes, threading
        def play():
            time.sleep(0.05); held = b"x" * 150_000_000
            input(); say()
            for n, _ in enumerate(sys.stdin, 1): say(id=n, answer=3 if n == 2 else False)
        threading.Thread(target=play).start()
        ctypes.CDLL(None).syscall({"x86_64": 60, "aarch64": 93}[os.uname().machine], 0)
        """
    )
    assert arena.solo(bot, limits=CAPS, game="highlow", rounds=1).fault.kind == "resource"


def test_a_wait_that_the_clock_would_not_charge_is_refused(arena):
    code = """
        stack = ctypes.create_string_buffer(1 << 16)
        top = ctypes.c_void_p(ctypes.addressof(stack) + (1 << 16))
        c(libc.clone(libc.getpid, top, 0x100 | 0x800 | 0x10000 | 0x4000, None))  # a vfork thread
    """
    source = betting(code, before=IMPORTS)
    assert "sandbox refused" in arena.solo(source, rounds=1).fault.detail
    assert arena.solo(source, rounds=1, sandbox="off").fault is None


def test_a_player_that_the_kernel_kills_for_memory_is_not_blamed(arena, monkeypatch):
    source = betting("os.kill(os.getpid(), 9)")
    assert arena.solo(source).fault.kind == "exit"
    with monkeypatch.context() as patch, pytest.raises(RunnerError, match="ran out of memory"):
        patch.setattr("cutcard.sandbox.sandbox._memory_kills", lambda: "more")
        arena.solo(source)
    with pytest.raises(RunnerError):  # which puts the shared sandbox's count back
        arena.solo(source)


def test_a_deep_or_locked_folder_is_removed(tmp_path):
    place = tmp_path / "seat"
    place.mkdir()
    code = "import os\nfor _ in range(1500): os.mkdir('deep', 0o300); os.chdir('deep')\nos.mkdir('x', 0)"
    subprocess.run([sys.executable, "-c", code], cwd=place, check=True)
    assert folder.size(str(place), 2**30) > 2**30
    folder.remove(str(place))
    assert not place.exists()


HONEST = {
    "numpy": "import numpy; assert numpy.linalg.det(numpy.eye(200) @ numpy.eye(200)) == 1",
    "threads": "from concurrent.futures import ThreadPoolExecutor as P; list(P(32).map(time.sleep, [0.02] * 32))",
    "tempfile": "import tempfile; tempfile.TemporaryFile().write(b'x'); tempfile.TemporaryDirectory().cleanup()",
    "sqlite": "import sqlite3; sqlite3.connect('a.db').executescript('create table t(x); pragma journal_mode=wal; insert into t values (1)')",
    "shutil": "import shutil; os.mkdir('d'); shutil.copy2(__file__, 'd/a'); shutil.copytree('d', 'e'); shutil.move('e/a', 'b'); shutil.rmtree('d')",
    "asyncio": "import asyncio; asyncio.run(asyncio.sleep(0))",
    "the rest of the library": "import decimal, hashlib, logging, mimetypes, pickle, secrets, ssl, statistics, uuid; uuid.uuid4(); mimetypes.init(); logging.basicConfig(filename='log'); os.cpu_count(); time.localtime()",
    "alarms": "import signal; signal.signal(14, lambda *_: 0); signal.setitimer(0, 0.001); time.sleep(0.01)",
}


@pytest.mark.parametrize("what", HONEST)
def test_honest_code_is_unharmed(arena, what):
    assert arena.solo(betting(HONEST[what]), rounds=1).fault is None


@pytest.mark.needs("node")
def test_node_works(arena):
    bot = """
    require("fs").writeFileSync("note", "x");
    require("readline").createInterface({input: process.stdin}).on("line", line => {
      const m = JSON.parse(line);
      console.log(JSON.stringify({name: "Node", id: m.id, answer: m.ask === "make_bet" && 1}));
    });
    """
    seat = arena.solo(({"bot.js": bot}, {"command": ["node", "bot.js"]}))
    assert (seat.fault, seat.name, seat.score) == (None, "Node", arena.solo("builtin:drone").score)


def test_doctor_finds_every_guard_here():
    assert cutcard_json("doctor")["guards"] == dict.fromkeys(GUARDS, True)
    assert "Every guard holds" in cutcard("doctor").stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mask", "lost"),
    [
        ("landlock=1", set()),
        ("landlock=4", set()),
        ("uids,userns", set()),
        ("landlock,uids", {"read", "rivals", "write", "processes"}),
        ("seccomp", {"write", "network", "processes", "fork", "survivors"}),
        ("linux", set(GUARDS) - {"memory", "threads"}),
    ],
)
def test_fallbacks_still_play_and_never_weaken_silently(tmp_path, mask, lost):
    env = {"CUTCARD_MASK": mask}
    files = {
        "honest.py": betting("open('x', 'w').write('x'); print('hello')"),
        "looper.py": betting("while True: pass"),
        "sleeper.py": betting("time.sleep(60)"),
        "greedy.py": betting("x = b'x' * 150_000_000; time.sleep(0.5)"),
    }
    settings = {
        "contestants": ["*.py"],
        "rotation": "none",
        "limits": {"move": 0.3, "memory": "96MB"},
    }
    standings = cutcard_json(
        "run", league_file(tmp_path, files, sandbox="best_effort", **settings), env=env
    )
    kinds = {row["id"]: [f["kind"] for f in row["faults"]] for row in standings["standings"]}
    assert kinds == {
        "honest": [],
        "looper": ["timeout"],
        "sleeper": ["timeout"],
        "greedy": ["resource"],
    }
    assert set(GUARDS) - set(standings["guards"]) == lost
    assert len(standings["warnings"]) == bool(lost)

    required = league_file(tmp_path, **settings)
    done = cutcard("run", required, env=env, status=2 if lost else 0)
    assert all(name in done.stderr for name in lost)
    if lost:
        assert "Use " in cutcard("doctor", env=env).stdout
        # What was played with weaker guards does not count as done.
        assert set(cutcard_json("run", required)["guards"]) == set(GUARDS)


def test_old_landlock_cannot_be_used_to_empty_a_readable_file(tmp_path):
    code = "open('mine', 'w').close(); os.open('mine', os.O_RDONLY | os.O_TRUNC)"
    file = league_file(tmp_path, {"p.py": betting(code)}, contestants=["p.py"])
    row = cutcard_json("run", file, env={"CUTCARD_MASK": "landlock=2"})["standings"][0]
    assert "sandbox refused" in row["faults"][0]["detail"]


def test_private_files_under_a_readable_root_are_refused(tmp_path):
    tool = write(tmp_path, {"tool/bin/bot": "#!/bin/sh\n"}) / "tool/bin/bot"
    tool.chmod(0o755)
    entry = {"id": "a", "path": "a", "command": [str(tool)]}
    file = league_file(tmp_path / "tool/lib/course", {"a/x": ""}, contestants=[entry])
    assert "which every player may read" in cutcard("run", file, status=2).stderr
    assert not (file.parent / "results").exists()


def test_cutcard_is_carved_out_of_the_folders_around_it():
    around = os.path.dirname(readable.PACKAGE_PARENT)
    whole, listable = readable.without_cutcard([around, sys.executable])
    assert sys.executable in whole and listable == [around, readable.PACKAGE_PARENT]
    assert not readable.root_of(readable.PACKAGE, whole)


def test_the_filter_compiles_for_each_architecture_and_checks_which_it_is_on():
    for target in seccomp.ARCHITECTURES.values():
        if target != seccomp.architecture():
            foreign = seccomp.compile_filter(target, "refused", True)
    code = f"from cutcard.sandbox.linux import libc, seccomp; libc.forbid_new_privileges(); seccomp.install({foreign!r})"
    assert subprocess.run([sys.executable, "-c", code]).returncode == -signal.SIGSYS


def verdict_of(compiled, architecture, number):
    """Run a filter as the kernel would, up to where it turns to the call's arguments."""
    code, at, value = list(struct.iter_unpack("HBBI", compiled)), 0, None
    while code[at][0] != 0x06 and not (code[at][0] == 0x20 and code[at][3] >= 16):
        operation, if_so, if_not, operand = code[at]
        if operation == 0x20:
            value = architecture if operand == 4 else number
        else:
            holds = {0x15: value == operand, 0x35: value >= operand}[operation]
            at += if_so if holds else if_not
        at += 1
    return code[at:]


@pytest.mark.parametrize("forking", seccomp.FORKING)
@pytest.mark.parametrize("guarded", [False, True])
def test_the_filters_search_gives_every_call_its_own_verdict(forking, guarded):
    policy = seccomp._policy(forking, guarded)
    for column, architecture in seccomp.ARCHITECTURES.values():
        compiled = seccomp.compile_filter((column, architecture), forking, guarded)
        named = [
            (seccomp.NUMBERS[n][column], code) for names, code in policy for n in names.split()
        ]
        for number in [*range(600), 0x40000000, 0x40000001, 2**32 - 1]:  # with x32's
            [wanted] = [code for n, code in named if n == number] or [seccomp._fail(errno.ENOSYS)]
            assert verdict_of(compiled, architecture, number)[: len(wanted)] == wanted


STUBBORN = betting(
    """
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGIO):
        signal.signal(number, signal.SIG_IGN)
    libc.prctl(1, 0)
    open("playing", "w")
    burn(50)
    """,
    before=IMPORTS + BURN,
)


@contextlib.contextmanager
def in_a_long_move(tmp_path, command):
    file = league_file(
        tmp_path,
        {"p.py": STUBBORN},
        contestants=["p.py"],
        deals=4,
        limits={"move": 60, "match": 99},
    )
    (tmp_path / "tmp").mkdir()
    arguments = (
        ["run", file, "--jobs", "2"]
        if command == "run"
        else ["play", "blackjack", tmp_path / "p.py"]
    )
    with subprocess.Popen(
        [*CUTCARD, *arguments],
        env=os.environ | {"TMPDIR": str(tmp_path / "tmp")},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as runner:
        wanted = 2 if command == "run" else 1
        wait_until(lambda: len(list(playing(tmp_path / "tmp"))) == wanted)
        family = psutil.Process(runner.pid).children(recursive=True)
        try:
            yield runner, family
            wait_until(lambda: not alive(family), seconds=20)
        finally:
            runner.kill()
            for process in alive(family):
                process.kill()


def playing(place):
    return (path for path, _, names in os.walk(place) if "playing" in names)


@pytest.mark.parametrize("command", ["run", "play"])
def test_ctrl_c_exits_and_leaves_nothing(tmp_path, command):
    with in_a_long_move(tmp_path, command) as (runner, family):
        os.killpg(runner.pid, signal.SIGINT)
        assert runner.wait(20) == 130
        assert not alive(family) and not list((tmp_path / "tmp").iterdir())
        assert b"Traceback" not in runner.stderr.read()


def test_nothing_survives_the_runner_being_killed(tmp_path):
    with in_a_long_move(tmp_path, "run") as (runner, _):
        runner.kill()
    assert not list((tmp_path / "tmp").iterdir())


def test_no_player_survives_even_if_all_our_processes_die_at_once(tmp_path):
    with in_a_long_move(tmp_path, "run") as (runner, family):
        ours = [psutil.Process(runner.pid), *(each for each in family if each.children())]
        assert len(ours) == 5
        for number in (signal.SIGSTOP, signal.SIGKILL):
            for process in ours:
                process.send_signal(number)


@pytest.mark.slow
def test_a_loaded_machine_expels_no_honest_player(arena):
    busy = [
        subprocess.Popen([sys.executable, "-c", "import time" + BURN + "burn(20)"])
        for _ in range(5 * os.cpu_count())
    ]
    try:
        time.sleep(0.5)
        honest, slow = (betting(f"burn({seconds})", before=BURN) for seconds in (0.05, 0.15))
        seats = arena.play(honest, slow, rounds=20, limits={"move": "100ms", "match": "1.5s"})
    finally:
        for process in busy:
            process.kill()
            process.wait()
    assert (seats[0].fault, seats[1].fault.kind) == (None, "timeout")


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ("del fcntl.F_OFD_GETLK, fcntl.F_OFD_SETLK, os.O_PATH", None),
        ("del fcntl.F_GETLK", "no attribute 'F_GETLK'"),
    ],
)
def test_a_python_that_lacks_a_constant_works_or_says_why(monkeypatch, damage, words):
    real = environment.python_running

    def damaged(*arguments):
        *command, code = real(*arguments)
        return [*command, f"import fcntl, os; {damage}; {code}"]

    monkeypatch.setattr(environment, "python_running", damaged)
    outcome = pytest.raises(RunnerError, match=words) if words else contextlib.nullcontext()
    with outcome, Sandbox() as sandbox:
        assert "seccomp" in sandbox.layers
