"""Programs that speak a course's own protocol, through files or lines."""

import pytest

from engines import host, hosted

ENTRY = """[
        Program('bot.py', 'python3 bot.py'),
        Program('bot.c', './bot', build='cc -o bot bot.c'),
        Program('bot.cpp', ['./bot'], build=['g++', '-o', 'bot', 'bot.cpp']),
        Program('Bot.java', 'java Bot', build='javac Bot.java'),
    ]"""
BY_FILES = "return [sum(int(seats[0].run({'in.txt': str(n)}, read='out.txt')) for n in (1, 2))]"
BY_LINES = """
    total = 0
    for n in (1, 2):
        seats[0].send(n)
        total += int(seats[0].read_line())
    return [total]
"""
# Each doubles a number: that of in.txt if there is one, or else each line's.
C = """#include <stdio.h>
int main() {
    FILE *in = fopen("in.txt", "r"), *out = in ? fopen("out.txt", "w") : stdout;
    for (int n; fscanf(in ? in : stdin, "%d", &n) == 1; fflush(out)) fprintf(out, "%d\\n", 2 * n);
}"""
JAVA = """import java.io.*;
public class Bot { public static void main(String[] a) throws IOException {
    boolean files = new File("in.txt").exists();
    BufferedReader in = new BufferedReader(files ? new FileReader("in.txt") : new InputStreamReader(System.in));
    PrintStream out = files ? new PrintStream("out.txt") : System.out;
    for (String line; (line = in.readLine()) != null; ) out.println(2 * Integer.parseInt(line));
}}"""
PYTHON = """import os, sys
files = os.path.exists('in.txt')
out = open('out.txt', 'w') if files else sys.stdout
for line in open('in.txt') if files else sys.stdin: print(2 * int(line), file=out, flush=True)
"""


def play(arena, run, work, **settings):
    plugin = hosted(run, 1, "illegal = (ValueError,)", entry=ENTRY)
    return host(arena, plugin, {"bot.py": work} if isinstance(work, str) else work, **settings)[0]


@pytest.mark.parametrize(
    "work",
    [
        {"bot.py": PYTHON},
        pytest.param({"deep/bot.c": C}, marks=pytest.mark.needs("cc")),
        pytest.param({"other_name.cpp": C}, marks=[pytest.mark.needs("g++"), pytest.mark.slow]),
        pytest.param({"Bot.java": JAVA}, marks=[pytest.mark.needs("javac"), pytest.mark.slow]),
    ],
    ids=lambda work: next(iter(work)),
)
def test_each_language_plays_by_files_and_by_lines(arena, work):
    for run in (BY_FILES, BY_LINES):
        seat = play(arena, run, work)
        assert (seat.fault, seat.score, seat.log) == (None, 6, "")


def test_the_folder_lasts_for_the_match_and_stdin_and_stdout_work(arena):
    counter = "import sys\nopen('n', 'a').write(sys.stdin.read())\nprint(len(open('n').read()))"
    run = "return [[int(seats[0].run(stdin='x' * 100_000)) for _ in range(3)][-1]]"
    assert [play(arena, run, counter).score for _ in range(2)] == [300_000] * 2


@pytest.mark.parametrize(
    ("work", "kind", "words"),
    [
        ("print('a move')", "invalid_move", "run, given in.txt='1', wrote nothing to out.txt"),
        ("open('in.txt').read() == '1' and open('out.txt', 'w').write('1')", "invalid_move", "in.txt='2'"),
        ("import os; os.mkdir('out.txt')", "invalid_move", "wrote nothing"),
        ("open('out.txt', 'w').write('9' * 5_000_000)", "invalid_move", "limit of 4 MB"),
        ("open('out.txt', 'w').write('north')", "invalid_move", "ValueError"),
        ("open('out.txt', 'w').write('1'); [][0]", "exit", 'File "bot.py", line 1'),
        ("import os\nos.close(1)\nwhile True: pass", "timeout", "more than its 200 ms"),
        pytest.param({"bot.c": "int main( {"}, "load", "bot.c:1", marks=pytest.mark.needs("cc")),
        ({"bot.rs": ""}, "load", "it has no bot.py or bot.c or bot.cpp or Bot.java"),
    ],
)  # fmt: skip
def test_a_programs_fault_is_named(arena, work, kind, words):
    fault = play(arena, BY_FILES, work, limits={"move": "200ms"}).fault
    assert fault.kind == kind and words in fault.detail


def test_a_link_cannot_turn_the_engines_writing_or_reading_elsewhere(arena, tmp_path):
    (tmp_path / "outside").write_text("77")
    linker = f"""import contextlib, os
with contextlib.suppress(OSError):
    os.remove('in.txt'); os.symlink({str(tmp_path / "outside")!r}, 'in.txt')
with contextlib.suppress(OSError):
    os.symlink({str(tmp_path / "outside")!r}, 'out.txt')
"""
    seat = play(arena, BY_FILES, linker)
    assert "wrote nothing to out.txt" in seat.fault.detail
    play(arena, BY_FILES.replace(", read='out.txt'", ""), linker + "print(1)")
    assert (tmp_path / "outside").read_text() == "77"


def test_a_move_in_lines_lasts_until_the_last_line_that_is_read(arena):
    run = "for _ in range(2):\n    seats[0].send('go')\n    [seats[0].read_line() for _ in range(4)]\nreturn [1]"
    slow = """import time
while input():
    for _ in range(4):
        end = time.process_time() + 0.06
        while time.process_time() < end: pass
        print('line')"""
    assert play(arena, run, slow, limits={"move": "400ms"}).score == 1
    assert play(arena, run, slow, limits={"move": "150ms"}).fault.kind == "timeout"


LAST = """
    try:
        return [int(seats[0].run(read={}).split()[-1])]
    except NoAnswer:
        return [-5]
"""
SPIN = "\nwhile True: pass"


@pytest.mark.parametrize(
    ("work", "read", "score"),
    [
        ("print(1, 2, file=open('out', 'w'), flush=True)" + SPIN, "out", 2),
        ("print(1); print(3)" + SPIN, None, 3),
        ("open('out', 'w').write('1\\n' * 3_000_000 + '4\\n')" + SPIN, "out", 4),
        ("open('out', 'w'); print(1)" + SPIN, "out", -5),
    ],
)
def test_what_is_written_when_time_ends_is_the_answer(arena, work, read, score):
    settings = {"on_timeout": "substitute", "limits": {"move": "120ms"}}
    seat = play(arena, LAST.format(repr(read)), work, **settings)
    assert (seat.fault, seat.score) == (None, score)


def test_a_written_answer_does_not_save_a_late_program_unless_the_league_substitutes(arena):
    seat = play(arena, LAST.format(None), "print(1)" + SPIN, limits={"move": "100ms"})
    assert seat.fault.kind == "timeout"
