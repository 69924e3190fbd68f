"""A player's clocks stand still while it waits for a core, and its timeouts go by them.

Each match has one core, which its engine crowds. Players print what they measured to their logs.
"""

import pytest

from cutcard.league.workers.worker import take_a_core
from cutcard.sandbox import own_clock
from engines import agent, host, hosted, hosted_league
from helpers import cutcard_json

CROWD = """
    import contextlib, subprocess
    @contextlib.contextmanager
    def crowd(number=2):
        spin = ["sh", "-c", "i=0; while [ $i -lt 50000000 ]; do i=$((i+1)); done"]
        others = [subprocess.Popen(spin) for _ in range(number)]
        try: yield
        finally: [each.kill() or each.wait() for each in others]
"""
CALLING = "one = seats[0].call('agent:Agent')\nwith crowd(): return [one.move() or 0]"
RUNNING = "with crowd(): seats[0].run(stdin='go')\nreturn [0]"
ROOMY = {"move": "5s"}
SPAN = 0.06


def measured(arena, run, player, entry="'agent.py'", **limits):
    plugin = hosted(run, 1, before=CROWD, entry=entry)
    with take_a_core():
        [seat] = host(arena, plugin, player, limits=ROOMY | limits)
    assert seat.fault is None, seat.fault.detail
    return {name: float(value) for name, value in map(str.split, seat.log.splitlines())}


def astray(figures, count):
    """Each is the CPU time that was used while a clock or a timeout gave SPAN."""
    assert len(figures) == count
    return {name: x for name, x in figures.items() if not 0.7 * SPAN < x < 1.7 * SPAN}


PYTHON_CLOCKS = f"""
import datetime, timeit
CLOCKS = dict(
    time=time.time, monotonic=time.monotonic, counter=time.perf_counter, timeit=timeit.default_timer,
    in_ns=lambda: time.time_ns() / 1e9, by_id=lambda: time.clock_gettime(time.CLOCK_MONOTONIC_RAW),
    now=lambda: datetime.datetime.now().timestamp(), today=lambda: datetime.datetime.today().timestamp(),
    utc=lambda: datetime.datetime.utcnow().timestamp(),
)
def read_clocks():
    began, ends = time.process_time(), {{name: read() + {SPAN} for name, read in CLOCKS.items()}}
    while ends:
        for name in [name for name in ends if CLOCKS[name]() >= ends[name]]:
            print(name, time.process_time() - began, file=sys.stderr)
            del ends[name]
"""


def test_pythons_clocks(arena):
    assert not astray(measured(arena, CALLING, agent("read_clocks()", PYTHON_CLOCKS)), 9)


@pytest.mark.slow
@pytest.mark.parametrize("has_compiler", [True, False])
def test_a_program_in_python_needs_no_compiler(arena, monkeypatch, has_compiler):
    if not has_compiler:
        monkeypatch.setattr(own_clock, "library", bytes)
    bot = {"bot.py": f"import sys, time\n{PYTHON_CLOCKS}\nread_clocks(); print(0)"}
    assert not astray(measured(arena, RUNNING, bot, "[Program('bot.py', 'python bot.py')]"), 9)


@pytest.mark.slow
def test_pythons_timeouts_wait_for_a_search_in_another_thread(arena):
    before = f"""
        import asyncio, concurrent.futures as futures, contextlib, queue, signal, threading
        def search():
            while True: sum(range(100))
        def poll():
            end = time.time() + {SPAN}
            while time.time() < end: time.sleep(0.001)
        def alarm():
            rung = []
            signal.signal(signal.SIGALRM, lambda *_: rung.append(1))
            signal.setitimer(signal.ITIMER_REAL, {SPAN})
            while not rung: pass
        worker = threading.Thread(target=search, daemon=True)
        WAITS = dict(
            sleep=lambda: time.sleep({SPAN}), poll=poll, alarm=alarm, join=lambda: worker.join({SPAN}),
            event=lambda: threading.Event().wait({SPAN}), queue=lambda: queue.Queue().get(timeout={SPAN}),
            future=lambda: futures.Future().result({SPAN}), loop=lambda: asyncio.run(asyncio.sleep({SPAN})),
        )
    """
    code = """
        sys.setswitchinterval(0.001)
        worker.start()
        for name, wait in WAITS.items():
            began = time.process_time()
            with contextlib.suppress(queue.Empty, TimeoutError): wait()
            print(name, time.process_time() - began)
    """
    assert not astray(measured(arena, CALLING, agent(code, before)), 8)


def test_time_passes_for_a_player_that_only_sleeps(arena):
    code = """
        async def naps():
            for _ in range(50): await asyncio.sleep(0.001)
        def wait():
            with contextlib.suppress(queue.Empty): queue.Queue().get(timeout=0.05)
        for sleep in (lambda: time.sleep(0.05), lambda: asyncio.run(naps()), wait):
            began = time.time()
            sleep()
            assert 0.0499 < time.time() - began < 0.2
    """
    player = agent(code, "import asyncio, contextlib, queue")
    measured(arena, "return [seats[0].call('agent:Agent').move() or 0]", player)


@pytest.mark.slow
def test_processes_share_one_clock_that_never_runs_backwards(arena):
    before = f"""
        import multiprocessing
        def search(began):
            last, used = began, time.process_time()
            while last < began + {SPAN}:
                assert last <= (last := time.monotonic())
            return last, time.process_time() - used
    """
    code = """
        with multiprocessing.Pool(2) as pool:
            ends, used = zip(*pool.map(search, [time.monotonic()] * 2))
        assert time.monotonic() >= max(ends)
        print("both", sum(used))
    """
    assert not astray(measured(arena, CALLING, agent(code, before), processes=3), 1)


def test_an_engines_deadline_means_the_same_to_its_player(arena):
    run = f"""
        one = seats[0].call('agent:Agent')
        with crowd():
            for _ in range(2):
                one.move(end := time.time() + {SPAN})
                assert -0.015 < time.time() - end < 0.05
        return [0]
    """
    code = "began = time.process_time()\nwhile time.time() < given[0]: pass\nprint(given[0], time.process_time() - began)"
    assert not astray(measured(arena, run, agent(code)), 2)


def test_what_replaces_pythons_clocks_passes_for_them(arena):
    code = """
        class Stopwatch: read = time.time
        assert abs(Stopwatch().read() - time.mktime(time.localtime())) < 2
        assert pickle.loads(pickle.dumps(time.perf_counter)) is time.perf_counter
        assert type(pickle.loads(pickle.dumps(datetime.now(timezone.utc)))) is datetime
        assert abs(time.time() - given[0]) < 600 and not threading.Event().wait(0)
        signal.signal(signal.SIGALRM, max)
        for _ in range(2000): signal.signal(signal.SIGALRM, signal.signal(signal.SIGALRM, len))
        signal.signal(signal.SIGALRM, lambda *_: None)(0, 1)
        assert signal.alarm(9) == 0 and signal.alarm(0) == 9
    """
    player = agent(
        code, "import pickle, signal, threading\nfrom datetime import datetime, timezone"
    )
    run = "return [seats[0].call('agent:Agent').move(os.stat('.').st_mtime) or 0]"
    measured(arena, run, player)


CPP = r"""
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <future>
#include <thread>
#include <poll.h>
#include <sys/time.h>
#include <unistd.h>
using namespace std::chrono;
static std::atomic<bool> rung;
static double cpu() { return clock() / 1e6; }
template <class Wait> void show(const char *name, Wait wait) {
    double began = cpu();
    wait();
    fprintf(stderr, "%s %f\n", name, cpu() - began);
}
template <class Clock> void search() { for (auto end = Clock::now() + 60ms; Clock::now() < end;); }
static double of_day() { timeval now; gettimeofday(&now, 0); return now.tv_sec + now.tv_usec / 1e6; }
int main() {
    show("steady", search<steady_clock>);
    show("system", search<system_clock>);
    show("of_day", [] { for (double end = of_day() + 0.06; of_day() < end;); });
    show("alarm", [] {
        itimerval once = {{0, 0}, {0, 60000}};
        signal(SIGALRM, [](int) { rung = true; });
        for (setitimer(ITIMER_REAL, &once, 0); !rung;);
    });
    std::thread([] { for (volatile int n = 0;; n = 1); }).detach();
    show("sleep", [] { std::this_thread::sleep_for(60ms); });
    show("poll", [] { poll(0, 0, 60); });
    show("future", [] { std::promise<int> never; never.get_future().wait_for(60ms); });
    show("condition", [] {
        std::mutex mutex;
        std::unique_lock<std::mutex> lock(mutex);
        std::condition_variable().wait_for(lock, 60ms, [] { return false; });
    });
    return puts(time(0) <= of_day() && of_day() - time(0) < 1.1 ? "0" : "") < 2;
}
"""


@pytest.mark.slow
@pytest.mark.needs("g++")
def test_the_clocks_and_timeouts_of_c_and_cpp(arena):
    entry = "[Program('bot.cpp', './bot', build='g++ -pthread -o bot bot.cpp')]"
    assert not astray(measured(arena, RUNNING, {"bot.cpp": CPP}, entry), 8)


JAVA = """
import java.lang.management.ManagementFactory;
import java.util.concurrent.*;
import java.util.function.LongSupplier;
public class Bot {
    static long cpu(Thread thread) { return ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()); }
    static void show(String name, Thread worker, Callable<?> wait) throws Exception {
        long began = cpu(worker);
        wait.call();
        System.err.println(name.concat(" ").concat(String.valueOf((cpu(worker) - began) / 1e9)));
    }
    static void search(String name, LongSupplier millis) throws Exception {
        millis.getAsLong();
        show(name, Thread.currentThread(), () -> { for (long end = millis.getAsLong() + 60; millis.getAsLong() < end;); return 0; });
    }
    public static void main(String[] given) throws Exception {
        search("nano", () -> System.nanoTime() / 1000000);
        search("millis", System::currentTimeMillis);
        search("instant", () -> java.time.Instant.now().toEpochMilli());
        search("date", () -> new java.util.Date().getTime());
        Thread worker = new Thread(() -> { while (true); });
        worker.start();
        show("sleep", worker, () -> { Thread.sleep(60); return 0; });
        show("join", worker, () -> { worker.join(60); return 0; });
        show("queue", worker, () -> new LinkedBlockingQueue<Object>().poll(60, TimeUnit.MILLISECONDS));
        System.out.println(0);
        Runtime.getRuntime().halt(0);
    }
}
"""


@pytest.mark.slow
@pytest.mark.needs("javac", "cc")
def test_javas_clocks_and_timeouts(arena):
    entry = (
        "[Program('Bot.java', 'java -Xmx32m -Xint -XX:+UseSerialGC Bot', build='javac Bot.java')]"
    )
    assert not astray(measured(arena, RUNNING, {"Bot.java": JAVA}, entry), 7)


SEARCH = """
#include <stdio.h>
#include <time.h>
int main(void) { while (clock() < 100000) time(0); return puts("1") < 0; }
"""


@pytest.mark.slow
@pytest.mark.needs("cc")
def test_only_a_program_without_its_own_clock_is_held_for_a_busy_machine(tmp_path):
    entry = """[
        Program('fixed.c', './bot', build='cc -static -o bot fixed.c'),
        Program('hidden.c', 'sh -c "exec ./bot"', build='cc -static -o bot hidden.c'),
        Program('usual.c', './bot', build='cc -o bot usual.c'),
    ]"""
    run = "with crowd(): return [int(seats[0].run())]"
    plugin = hosted(run, 1, more="worst, best = 0, 1", before=CROWD, entry=entry)
    students = {f"{name}/{name}.c": SEARCH for name in ("fixed", "hidden", "usual")}
    criteria = [{"points": 10, "test": "score", "zero_at": 0, "full_at": 2}]
    file = hosted_league(tmp_path, plugin, students, deals=2, grading={"criteria": criteria})
    grades = {each["id"]: each for each in cutcard_json("grade", file)["grades"]}
    holds = {id_: [x["code"] for x in grades[id_]["notes"] if x["holds"]] for id_ in grades}
    assert holds == {"fixed": ["kept_waiting"], "hidden": ["kept_waiting"], "usual": []}
