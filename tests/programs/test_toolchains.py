"""Work that builds with the course's own commands builds here, and a bad line is never scored."""

import shutil
import subprocess

import pytest

from courses import grade
from cutcard import ConfigError, load_league
from cutcard.core.text import Context
from cutcard.league import runner
from cutcard.match.commands import expanded, filled, plain
from cutcard.programs.intake.files import Guess
from engines import hosted, hosted_league
from helpers import write, zipped

RUBRIC = {"criteria": [{"name": "S", "points": 10, "test": "score", "zero_at": 0, "full_at": 10}]}
TEN = 'int puts(const char *);\nint main(void) { puts("10"); }\n'
CALLS = 'int printf(const char *, ...), ten(void);\nint main(void) { printf("%d", ten()); }\n'
HELPER = "int ten(void) { return 10; }\n"
BROKEN = "int main(void) { return }\n"
OLD = "#!/bin/sh\necho 1\n"


def course(folder, entry, students, handout=None):
    plugin = hosted("return [int(seats[0].run())]", 1, "worst, best = 0, 10", entry=f"[{entry}]")
    settings = {"schedule": "gauntlet", "deals": 2, "grading": RUBRIC}
    return hosted_league(folder, plugin, students, handout, **settings)


def marks(folder, entry, students):
    """Each student's points, or else the codes that hold them."""
    return {
        id_: [note.code for note in each.notes if note.holds] or each.points
        for id_, each in grade(course(folder, entry, students))[1].items()
    }


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("cc *.c *.cpp", "cc ./-o.c ./@x.c ./a.c"),
        ("cc ./lib/*.c", "cc ./lib/b.c"),
        ("cc **/b.c", "cc ./lib/b.c"),
        ("*.sh", "./*.sh"),
        ("java -cp lib/* -Dx=*.c", "java -cp lib/* -Dx=*.c"),
    ],
)
def test_a_pattern_gives_paths_and_nothing_else(command, words):
    files = ["a.c", "-o.c", "@x.c", "lib/b.c", ".hidden/b.c"]
    assert expanded(command.split(), files) == tuple(words.split())


def test_a_files_name_is_neither_an_option_nor_a_command():
    line = ["{name}", "{file}", "-o", "{name}", "&&", "{name}.exe"]
    assert filled(line, "-c.py", "rm") == ("./rm", "./-c.py", "-o", "rm", "&&", "./rm.exe")
    assert plain("-a;b $(c)/+CC=d.c") == "_a_b___c_/_CC_d.c"


C_LINES = """
    Program('CMakeLists.txt', 'build/bot', build='cmake -B build && cmake --build build'),
    Program('Makefile', './bot', build='make'),
    Program('*.c', './{name}', build="cc -c *.c && cc -o {name} *.o && sh -c 'ls {name}'"),
"""


@pytest.mark.slow
@pytest.mark.needs("cc", "make", "cmake")
def test_c_is_built_from_its_sources_by_any_ordinary_tool(tmp_path):
    subprocess.run(["cc", "-c", "ten.c"], cwd=write(tmp_path, {"ten.c": HELPER}), check=True)
    given = {"a.c": CALLS, "ten.o": (tmp_path / "ten.o").read_bytes()}
    rule = "bot: a.c\n\t{} -o bot a.c\n"
    work = {
        "several": {"bot.c": CALLS, "-ten.c": HELPER},
        "windows": {"bot.c": f'#include "Inc\\Ten.h"\n{CALLS}', "inc/ten.h": HELPER},
        "odd_name": {"my bot; exit 1.c": TEN},
        "cmake": {
            "CMakeLists.txt": "project(a C)\nadd_library(ten SHARED ten.c)\n"
            "add_executable(bot a.c)\ntarget_link_libraries(bot ten)\n",
            "a.c": CALLS,
            "ten.c": HELPER,
            "build/CMakeCache.txt": "CMAKE_CACHEFILE_DIR:INTERNAL=/home/ann/build\n",
            "build/bot": OLD,
        },
        "stale": {"Makefile": "bot: a.o\n\tcc -o bot a.o\n", "a.c": TEN, "a.o": "old", "bot": OLD},
        "object": {"Makefile": "bot: a.c ten.o\n\tcc -o bot $^\n", **given},
        "broken": {"Makefile": rule.format("cc"), "a.c": BROKEN, "bot": OLD},
        "other_tool": {"Makefile": rule.format("no-such-cc"), "a.c": TEN},
        "sanitized": {"Makefile": rule.format("cc -fsanitize=address"), "a.c": TEN},
        "library": {"Makefile": rule.format("cc"), "a.c": f"#include <no/such.h>\n{TEN}"},
    }
    students = {f"{id_}.zip": zipped(files) for id_, files in work.items()}
    held = {id_: ["build_in_doubt"] for id_ in ("other_tool", "sanitized", "library")}
    assert marks(tmp_path, C_LINES, students) == dict.fromkeys(work, 10) | {"broken": 0} | held


def java(package, name, prints):
    main = f"public static void main(String[] a) {{ System.out.println({prints}); }}"
    return f"{package}\npublic class {name} {{ {main} }}"


@pytest.mark.slow
@pytest.mark.needs("javac")
def test_java_runs_from_any_package_with_its_jars(tmp_path):
    five = "package {}; public class Five {{ public static int N = 5; }}"
    source = write(tmp_path, {"Five.java": five.format("lib")}) / "Five.java"
    subprocess.run([shutil.which("javac"), "-d", tmp_path, source], check=True)
    students = {
        "ann/src/hw/Player.java": java("package hw;", "Player", "util.Five.N + lib.Five.N"),
        "ann/src/util/Five.java": five.format("util"),
        "ann/lib/five.jar": zipped({"lib/Five.class": (tmp_path / "lib/Five.class").read_bytes()}),
        "bob/Bot (1).java": java("package a.b;", "Bot", 10),
    }
    entry = """Program('Player.java', 'java Player', build='javac Player.java'),
        Program('Bot*.java', 'java -cp out {name}', build='javac {file}')"""
    assert marks(tmp_path, entry, students) == {"ann": 10, "bob": 10}


def by_line(folder, build, sources, handout=None, more=None):
    """What becomes of each source: it is built, it fails, or its failure is in doubt."""
    students = {f"s{number}/bot.c": source for number, source in enumerate(sources)}
    entry = f"Program('bot.c', './bot', build={build!r})"
    league = load_league(course(folder, entry, students | (more or {}), handout))
    here = runner.Runner(league, Context(), None, folder / "snapshots", None)
    prepared = here.prepare(league.contestants)
    return [
        "in doubt" if Guess.BUILD_IN_DOUBT in {note.code for note in each.repairs}
        else "fails" if each.entrant.program.failure else "built"
        for each in prepared.values()
    ]  # fmt: skip


MAKEFILE = "bot: bot.c\n\t{} -o bot bot.c\n"


@pytest.mark.slow
@pytest.mark.needs("cc", "make")
@pytest.mark.parametrize(
    ("build", "makefile", "cause"),
    [
        ("cc -c bot.c && no-such-ld bot.o", "", "`no-such-ld` is not installed"),
        ("cc -fsanitize=address,undefined -o bot bot.c", "", "-fsanitize"),
        ("cc -std=c1066 -o bot bot.c", "", "unrecognized"),
        ("cc -o bot bot.c -lno-such", "", "cannot find -lno-such"),
        ("make", MAKEFILE.format("no-such-cc"), "Error 127"),
        ("make", MAKEFILE.format("cc -fsanitize=address"), "-fsanitize"),
    ],
)
def test_a_line_that_works_for_nobody_is_refused(tmp_path, build, makefile, cause):
    with pytest.raises(ConfigError, match="cannot work for anyone") as refusal:
        by_line(tmp_path, build, [BROKEN, TEN, f"{TEN}\n"], {"Makefile": makefile})
    assert cause in str(refusal.value)


@pytest.mark.needs("cc")
def test_a_class_in_which_nobodys_code_compiles_is_marked(tmp_path):
    assert by_line(tmp_path / "a", "cc -O2 -o bot bot.c", [BROKEN] * 3) == ["fails"] * 3
    # The line cannot build the sample either, which lacks what the handout calls.
    nameless = ["int nine(void) { return 9; }"] * 2
    assert by_line(tmp_path / "b", "cc -o bot *.c", nameless, {"main.c": CALLS}) == ["fails"] * 2


@pytest.mark.needs("cc")
@pytest.mark.parametrize("build", ["cc -o bot *.c", "cc -o bot bto.c", "cc -o other bot.c"])
def test_a_failure_that_recurs_without_the_students_code_is_held(tmp_path, build):
    assert by_line(tmp_path, build, [TEN], {"given.c": "int x = ;"}) == ["in doubt"]


@pytest.mark.needs("cc")
def test_a_missing_file_is_the_students_fault_once_the_line_has_worked(tmp_path):
    build, helper = "cc -o bot bot.c ten.c", {"s0/ten.c": HELPER}
    assert by_line(tmp_path, build, [CALLS] * 3, more=helper) == ["built", "fails", "fails"]
