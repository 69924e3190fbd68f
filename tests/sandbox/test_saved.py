"""What a student saved on their own machine, and calls that any program may make."""

import json
import os

import pytest

from cutcard.programs.mentions import with_second_names
from cutcard.sandbox import folder
from helpers import betting, player, write

FILES = dict.fromkeys(["models/w.pt", "Book.txt", "bot/data/x.bin", "util.py"], b"")


@pytest.mark.parametrize(
    ("source", "names"),
    [
        (r'load("models\\w.pt")', {r"models\w.pt": "models/w.pt"}),
        (r"load(r'.\Models\W.pt')", {r".\Models\W.pt": "models/w.pt"}),
        (r'load(f"{here}/book.TXT")', {"book.TXT": "Book.txt"}),
        (r'load("models\\" + name)', {r"models\w.pt": "models/w.pt"}),
        (r'load(here + "\\x.bin")', {r"bot/data\x.bin": "bot/data/x.bin"}),
        ('load(join("Data", "x.bin"))', {"bot/Data/x.bin": "bot/data/x.bin"}),
        ('load("./models/w.pt", "Book.txt"); print("Models", "Util.py")', {}),
    ],
)
def test_a_path_typed_on_windows_gets_a_second_name(source, names):
    files = with_second_names(FILES, {"a.py": source.encode()})
    assert json.loads(files.get(folder.SECOND_NAMES, "{}")) == names


def test_a_second_name_cannot_lead_out_of_the_folder(tmp_path):
    names = {"in": "../secret", "too": str(tmp_path / "secret"), "../out": "a", "B": "a"}
    write(
        tmp_path,
        {"secret": "x", "source/a": "", f"source/{folder.SECOND_NAMES}": json.dumps(names)},
    )
    (tmp_path / "seat").mkdir()
    given = folder.fill(str(tmp_path / "seat"), str(tmp_path / "source"))
    assert sorted(os.listdir(tmp_path / "seat")) == [".cutcard", "B", "a"]
    assert not (tmp_path / "out").exists() and given == folder.size(str(tmp_path / "seat"), 2**30)


def test_windows_paths_work_from_python_and_from_c_and_are_listed(arena):
    code = r"""
        import ctypes, glob, pathlib
        assert ctypes.CDLL(None).fopen(b"Models\\W.json", b"r")
        assert glob.glob("book.txt") and not os.path.exists("nothing.txt")
        assert open(os.getcwd() + chr(92) + "BOOK" + ".TXT").read() == "e4"
        assert pathlib.Path("MODELS".title(), "w" + ".json").read_text() == "{}"
    """
    files = {"mine.py": betting(code), "models/w.json": "{}", "Book.txt": "e4"}
    seat = arena.solo(files, rounds=1)
    assert seat.fault is None and "took Models/w.json to mean models/w.json" in seat.log
    listed = [x.facts for x in arena.prepared["p1"].repairs if x.code == "windows_path"]
    assert listed == [
        {"path": r"Models\W.json", "file": "models/w.json"},
        {"path": "book.txt", "file": "Book.txt"},
    ]


def test_a_pickle_made_under_main_finds_its_classes(arena):
    made = b"ccollections\ndefaultdict\n(c__main__\nModel\ntR."
    code = "import pickle\nclass Model: k = 2\nprint(pickle.load(open('m.pkl', 'rb'))[0].k)"
    assert arena.solo({"mine.py": player(before=code), "m.pkl": made}, rounds=1).log == "2\n"


def test_ordinary_calls_work_and_tell_of_no_other_process(arena):
    code = f"""
        import getpass, mmap, psutil
        assert getpass.getuser() and psutil.Process().memory_info().rss and open("/proc/cpuinfo").read()
        mmap.mmap(-1, 1 << 24).write(b"x")
        for name in ("self/net/unix", "self/mountinfo", "loadavg", "stat", "{os.getpid()}/stat"):
            try:
                print(name, open("/proc/" + name))
            except PermissionError:
                pass
    """
    seat = arena.solo(betting(code), rounds=1)
    assert (seat.fault, seat.log) == (None, "")


@pytest.mark.slow
@pytest.mark.needs("node")
def test_node_may_ask_how_much_memory_it_uses(arena):
    bot = {"bot.js": "console.log(process.memoryUsage().rss > 0); process.stdin.resume()"}
    assert "sent true" in arena.solo((bot, {"command": ["node", "bot.js"]})).fault.detail


DEEP = r"""
#include <pthread.h>
#include <stdio.h>
static pthread_barrier_t gate;
static void *work(void *_) { volatile char own[4 << 20]; own[0] = 1; pthread_barrier_wait(&gate); }
int main(void) {
    volatile char table[100 << 20];
    pthread_t thread;
    pthread_barrier_init(&gate, NULL, 41);
    for (int n = 0; n < 40; n++) if (pthread_create(&thread, NULL, work, NULL)) return 1;
    pthread_barrier_wait(&gate);
    printf("%d\n", table[0] = 42);
    fflush(stdout);
    while (getchar() != EOF) {}
}
"""


@pytest.mark.slow
@pytest.mark.needs("cc")
def test_a_programs_stack_may_use_the_memory_limit_and_its_threads_still_start(arena):
    entry = {"build": ["cc", "-pthread", "-o", "bot", "bot.c"], "command": ["./bot"]}
    assert "sent 42" in arena.solo(({"bot.c": DEEP}, entry)).fault.detail


def test_python_may_recurse_through_c_as_deep_as_its_memory_allows(arena):
    code = """
        import functools
        sys.setrecursionlimit(10**6)
        depth = functools.cache(lambda n: n and 1 + depth(n - 1))
        print(depth(50_000))
    """
    assert arena.solo(player(before=code), rounds=1).log == "50000\n"
