"""Players with several processes, and builds that start theirs. Every count here is bounded."""

import os
import re

import psutil
import pytest

from cutcard import RunnerError
from cutcard.sandbox.linux import family
from helpers import BURN, betting, script

BEFORE = (
    BURN
    + """
import mmap, multiprocessing as mp, random, signal, subprocess, threading
def child(work):
    if (pid := os.fork()) == 0:
        try:
            work()
        finally:
            os._exit(0)
    return pid
def hold(megabytes, gate):
    held = b"x" * (megabytes << 20)
    gate.wait()
def together(work, count, *arguments):
    gate = mp.Barrier(count)
    for each in [child(lambda: work(*arguments, gate)) for _ in range(count)]:
        os.waitpid(each, 0)
"""
)


def play(arena, code, rounds=1, settings=None, **limits):
    limits = {"processes": 4, "memory": "96MB", "move": "5s"} | limits
    return arena.solo(betting(code, BEFORE), rounds=rounds, limits=limits, **settings or {})


ORDINARY = """
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import shared_memory
for method in (None, "spawn"):
    with mp.get_context(method).Pool() as pool:
        assert pool.map(abs, [-1, -2]) == [1, 2]
with ProcessPoolExecutor(3) as pool:
    assert list(pool.map(abs, [-3])) == [3]

queue, (ours, theirs), count, done = mp.Queue(), mp.Pipe(), mp.Value("i"), mp.Event()
named = shared_memory.SharedMemory(create=True, size=1)
def work():
    with count.get_lock():
        count.value += 1
    again = shared_memory.SharedMemory(named.name)
    again.buf[0] = 7
    queue.put(theirs.recv())
    done.wait()
worker = mp.Process(target=work)
worker.start()
ours.send("hello")
assert (queue.get(), count.value, named.buf[0]) == ("hello", 1, 7)
worker.terminate()
worker.join()
assert worker.exitcode == -signal.SIGTERM

if (pid := os.fork()) == 0:
    sys.exit(3)
assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 3
assert subprocess.check_output("echo a | tr a b", shell=True) == b"b\\n"
"""


def test_the_usual_ways_to_use_processes_work(arena):
    seat = play(arena, ORDINARY)
    assert (seat.fault, seat.log) == (None, "")


@pytest.mark.slow
def test_a_python_program_may_have_a_pool_too(arena):
    files, _ = script("import multiprocessing as mp\nprint(mp.Pool().map(abs, [-41]))\ninput()")
    seat = arena.solo((files, {"command": ["python", "bot.py"]}), limits={"processes": 3})
    assert "sent [41]" in seat.fault.detail


@pytest.mark.slow
def test_children_draw_numbers_that_differ_and_repeat(arena):
    code = "for _ in range(2): os.waitpid(child(lambda: print(random.random())), 0)"
    first, again = (play(arena, code).log.split() for _ in range(2))
    assert first == again and len(set(first)) == 2


def test_a_higher_limit_leaves_room_beyond_a_worker_for_each_core(arena):
    code = "together(lambda gate: gate.wait(), os.cpu_count() + 1)"
    assert play(arena, code, processes=6).fault is None


def test_more_processes_than_allowed_is_that_players_fault_alone(arena):
    source = betting("for _ in range(30): child(lambda: time.sleep(9))", BEFORE)
    greedy, rival = arena.play(source, "builtin:basic", limits={"processes": 3}, rounds=1)
    assert (greedy.fault.kind, rival.fault) == ("resource", None)
    assert re.search(r"ran [45] processes at once.*the limit is 3", greedy.fault.detail)


@pytest.mark.parametrize("code", ["os.fork()", "mp.Pool(2)", "subprocess.run(['true'])"])
def test_by_default_a_second_process_is_refused_by_name(arena, code):
    fault = play(arena, code, processes=1).fault
    assert fault.kind == "resource" and "`limits.processes` is 1" in fault.detail


UNWAITED = "signal.signal(signal.SIGCHLD, signal.SIG_IGN)\n"
THINKERS = {
    "waited for": "for _ in range(6): os.waitpid(child(lambda: burn(0.02)), 0)",
    "crashed, and never waited for": UNWAITED
    + "for _ in range(40): done, _ = os.pipe(); child(lambda: (burn(0.003), signal.raise_signal(9)));"
    " os.close(_); os.read(done, 1)",
    "orphaned": "done, _ = os.pipe(); child(lambda: child(lambda: burn(0.12))); os.close(_); os.read(done, 1)",
}


@pytest.mark.slow
@pytest.mark.parametrize("how", THINKERS)
def test_the_time_of_processes_that_have_ended_is_added_up(arena, how):
    seat = play(arena, THINKERS[how], processes=9)
    assert seat.fault is None and seat.usage.total >= 0.12
    assert play(arena, THINKERS[how], processes=9, move="100ms").fault.kind == "timeout"


@pytest.mark.slow
def test_a_child_that_thinks_between_moves_is_charged(arena):
    ponders = betting("vars(self).setdefault('n', 0) or child(lambda: burn(9)); self.n = 1", BEFORE)
    dawdles = betting("time.sleep(0.05)")
    seat, _ = arena.play(ponders, dawdles, rounds=9, limits={"processes": 2})
    assert seat.usage.total > 0.02


@pytest.mark.slow
def test_a_turn_that_is_cut_off_freezes_the_children_too(arena):
    code = "mp.Pool(2).map(burn, [0.2, 0.2])"
    seat = play(arena, code, 1, {"on_timeout": "substitute"}, move="100ms")
    assert seat.fault is None and 0.1 < seat.usage.total < 0.39


HOARDS = {
    "at once, though briefly": "together(hold, 3, 40)",
    "shared, and then unmapped": """
        import ctypes
        self.pieces = [mmap.mmap(-1, 40 << 20) for _ in range(3)]
        for piece in self.pieces:
            piece.write(bytes(1 << 20)); piece.madvise(mmap.MADV_DONTNEED)
        burn(0.005)
    """,
}


@pytest.mark.slow
@pytest.mark.parametrize("how", HOARDS)
def test_memory_is_added_up(arena, how):
    fault = play(arena, HOARDS[how]).fault
    assert fault.kind == "resource" and "of memory" in fault.detail


@pytest.mark.slow
def test_memory_that_is_inherited_or_used_in_turn_counts_once(arena):
    code = """
        table = b"x" * (40 << 20)
        together(hold, 3, 1)
        for _ in range(3):
            together(hold, 1, 25)
            subprocess.run(["true"])
    """
    seat = play(arena, code)
    assert seat.fault is None and seat.usage.memory > 65 << 20


def test_children_that_are_never_waited_for_count_as_threads(arena):
    code = "for _ in range(12): os.waitid(os.P_PID, child(int), os.WEXITED | os.WNOWAIT)"
    assert "threads; the limit is 8" in play(arena, code + "\nburn(0.005)", threads=8).fault.detail


@pytest.mark.parametrize("ending", ["pass", "os._exit(1)"])
def test_no_process_outlives_the_match(arena, ending):
    code = f"""
        heard, said = os.pipe()
        def linger():
            os.setsid(); os.write(said, b"%d" % os.getpid()); time.sleep(30)
        child(lambda: child(linger))
        print(int(os.read(heard, 20))); {ending}
    """
    seat = play(arena, code)
    assert (seat.fault and seat.fault.kind) == (None if ending == "pass" else "exit")
    assert not psutil.pid_exists(int(seat.log))


def test_children_are_confined_and_signal_only_each_other(arena, tmp_path):
    (tmp_path / "marks").write_text("secret")
    code = f"""
        def pry():
            for attempt in (lambda: os.kill({os.getpid()}, 0), lambda: os.kill(-1, 0),
                            lambda: open({str(tmp_path / "marks")!r}), lambda: os.kill(os.getppid(), 0)):
                try:
                    attempt(); print("done")
                except OSError as error:
                    print(type(error).__name__)
        os.waitpid(child(pry), 0)
    """
    expected = ["ProcessLookupError", "ProcessLookupError", "PermissionError", "done"]
    assert play(arena, code).log.split() == expected


def test_a_machine_that_forbids_tracing_blames_no_player_and_still_builds(arena, monkeypatch):
    monkeypatch.setattr(family, "_SEIZE", 0x42FF)  # a request that the kernel refuses
    with pytest.raises(RunnerError, match="could not trace"):
        play(arena, "pass")
    files, entry = script("print(open('made').read())")
    seat = arena.solo((files, entry | {"build": ["sh", "-c", "echo it | cat > made"]}))
    assert "sent it" in seat.fault.detail


@pytest.mark.needs("make", "cc")
@pytest.mark.slow
def test_make_starts_commands_and_runs_what_it_has_linked(arena):
    files = {
        "Makefile": "table: gen\n\t./gen > table\ngen: gen.c\n\tcc -o gen gen.c\n",
        "gen.c": '#include <stdio.h>\nint main(void) { puts("42"); }\n',
    }
    seat = arena.solo((files, {"build": ["make", "-j2"], "command": ["cat", "table", "-"]}))
    assert "sent 42" in seat.fault.detail
