"""Submissions as students hand them in."""

import os
import stat
import tarfile
import tracemalloc
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from archiving import encrypted, tarred, zip_of_zeros, zipped_with_names_in
from cutcard import ConfigError, load_league, run_league
from cutcard.programs.intake.archives import unpack
from cutcard.programs.intake.files import Item, Submission, Unreadable
from cutcard.programs.intake.text import decode
from cutcard.programs.snapshots import read_tree
from helpers import betting, by_id, cutcard, league_file, player, write, zipped

CHINESE = "\u8a31\u529f\u84cb"  # in Big5, each of these ends in a backslash's byte
SOURCE = player(
    f"""
    # {CHINESE}
    def make_bet(self, view): return len("{CHINESE}") + int(open("bet.txt").read())
    def hit_me(self, view): return view.hand.total < utils.STAND
    """,
    before="import utils",
)
FILES = {"player.py": SOURCE, "utils.py": "STAND = 16\n", "bet.txt": "4"}
TWIN = player(
    "def make_bet(self, view): return 7\ndef hit_me(self, view): return view.hand.total < 16"
)


def under(prefix, files=FILES):
    return {prefix + name: content for name, content in files.items()}


def with_player(content, name="player.py"):
    return zipped({name: content, "utils.py": FILES["utils.py"], "bet.txt": "4"})


VENV = {
    "env/pyvenv.cfg": "",
    "env/lib/x.py": player(),
    **{f"env/lib/{n}.py": "" for n in range(2500)},
}
HABITS = {  # each with a word from the repair that it needs
    "plain.zip": (zipped(FILES), None),
    "UPPER.ZIP": (with_player(SOURCE, "PLAYER.PY"), "renamed PLAYER.PY"),
    "mac.zip": (
        zipped(FILES | {"__MACOSX/._player.py": b"\0\5", ".DS_Store": ""}),
        "left out __MACOSX",
    ),
    "wrapped.zip": (
        zipped(under("hw6/final/") | {"README.txt": "", "report.pdf": ""}),
        "out of the folder final",
    ),
    "nested.zip": (zipped({"a/inner.zip": zipped(under("b/"))}), "an archive inside another"),
    "tar.tar.gz": (tarred(under("./hw/")), "out of the folder hw"),
    "renamed.zip": (tarred(FILES, "w:bz2"), None),
    "backslash.zip": (zipped(under("hw\\src\\")), "backslashes"),
    "big5names.zip": (zipped_with_names_in("big5", under(CHINESE + "\\")), CHINESE),
    "gbknames.zip": (zipped_with_names_in("gbk", under("\u4f5c\u4e1a/")), "\u4f5c\u4e1a"),
    "utf8names.zip": (zipped_with_names_in("utf-8", under("h\u00e4/")), "h\u00e4"),
    "txt.zip": (with_player(SOURCE, "player.py.txt"), "renamed player.py.txt"),
    "venv.zip": (zipped(FILES | VENV), "left out env"),
    "copy.zip": (zipped(FILES | {"old/player.py": SOURCE}), None),
    "bom.zip": (with_player(SOURCE.encode("utf-8-sig")), "byte-order mark"),
    "utf16.zip": (with_player(SOURCE.encode("utf-16")), "UTF-16"),
    "big5.zip": (with_player(SOURCE.encode("big5")), "Big5"),
    "cookie.zip": (with_player(("# coding: gb18030\n" + SOURCE).encode("gb18030")), "gb18030"),
    "crlf.zip": (with_player(SOURCE.replace("\n", "\r\n")), "line endings"),
    "password.zip": (encrypted("player.py", TWIN, "secret"), None),
    "single.py": (TWIN, None),
    "notepad.py.txt": (TWIN, "renamed"),
}
METADATA = """\
submission_1:
  :submitters:
  - :name: Student One
    :sid: '007'
    :email: one@example.org
  - :name: Student Two
    :sid:
    :email: two@example.org
  :created_at: 2026-06-09 06:21:00.123456000 Z
submission_2:
  :submitters: [{":name": Student Three, ":sid": 0012}]
  :created_at: 2026-06-08 10:00:00.000000000 -07:00
"""
MOODLE = "Student One_71_assignsubmission_file"
LAYOUTS = {  # each with its students: id, name and lateness
    "plain": (
        under("s1/") | under("s2/") | {"s2/.git/config": "", "s3.zip": zipped(FILES), "s3.pdf": ""},
        [("s1", None, None), ("s2", None, None), ("s3", None, None)],
    ),
    "canvas": (
        {
            "onestudent_101_9001_player-1.py": SOURCE,
            "onestudent_101_9002_utils-2.py": FILES["utils.py"],
            "onestudent_101_9003_bet-1.txt": "4",
            "two_student_LATE_102_9004_hw_6_1.tar-1.gz": tarred(FILES),
            "threestudent_103_9005_player.py": "the first try",
            "threestudent_103_9006_player-1.py": TWIN,
        },
        [
            ("101", "onestudent", False),
            ("102", "two_student", True),
            ("103", "threestudent", False),
        ],
    ),
    "canvas anonymous": (
        {"anon_aB3x9_9001_hw.zip": zipped(FILES), "LATE_anon_Zz901_9002_p.py": TWIN},
        [("Zz901", None, True), ("aB3x9", None, False)],
    ),
    "moodle": (
        under(f"{MOODLE}_/") | {"St\u00fcdent_Two_72_assignsubmission_file/hw.zip": zipped(FILES)},
        [("71", "Student One", None), ("72", "St\u00fcdent_Two", None)],
    ),
    "moodle flat": (under(f"{MOODLE}_"), [("71", "Student One", None)]),
    "blackboard": (
        {
            "Homework_6_s_one_attempt_2026-06-01-10-00-00_player.py": "the first try",
            **under("Homework_6_s_one_attempt_2026-06-09-14-21-00_"),
            "Homework_6_s_one_attempt_2026-06-09-14-21-00.txt": "Name: Student One (s_one)\n",
            "Homework_6_two_attempt_2026-06-02-10-00-00_hw.zip": zipped(FILES),
        },
        [("s_one", "Student One", None), ("two", None, None)],
    ),
    "brightspace": (
        under("31-5001 - one Student One - Sep 20, 2026 120 PM/")
        | {
            "31-5001 - one Student One - Sep 20, 2026 1035 AM/player.py": "the first try",
            "32-5001 - Student Two - Sep 9, 2026 1200 AM - my - work.zip": zipped(FILES),
            "index.html": "<p>Comments",
        },
        [("user-31", "one Student One", None), ("user-32", "Student Two", None)],
    ),
    "gradescope": (
        under(
            "assignment_5_export/",
            under("submission_1/") | under("submission_2/") | {"submission_metadata.yml": METADATA},
        ),
        [
            ("0012", "Student Three", None),
            ("007", "Student One", None),
            ("two@example.org", "Student Two", None),
        ],
    ),
}


def gauntlet(folder, files, **settings):
    files = files | {"twin.py": TWIN}
    settings = {"contestants": ["twin.py"], "zip_password": "secret"} | settings
    file = league_file(folder, files, schedule="gauntlet", rounds=30, **settings)
    before = read_tree(folder)
    rows = by_id(run_league(load_league(file), jobs=1))
    assert before.items() <= read_tree(folder).items()  # the originals are untouched
    return rows.pop("twin"), rows


def test_every_habit_gets_the_same_score_and_its_repair_is_listed(tmp_path):
    twin, rows = gauntlet(
        tmp_path, {f"all/{name}": data for name, (data, _) in HABITS.items()}, submissions="all"
    )
    assert twin.total != 0 and len(rows) == len(HABITS)
    for name, (_, repair) in HABITS.items():
        row = rows[name.partition(".")[0]]
        assert (row.id, row.faults, row.total) == (row.id, (), twin.total)
        assert repair in "\n".join(row.repairs) if repair else row.repairs == ()


@pytest.mark.parametrize("packing", ["zip", "folder", "zipped folder"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gets_the_same_score(tmp_path, layout, packing):
    files, students = LAYOUTS[layout]
    download = {
        "zip": {"download": zipped(files)},
        "folder": under("download/", files | {".DS_Store": ""}),
        "zipped folder": {"download": zipped(under("hw6/", files) | {"__MACOSX/hw6/._x": ""})},
    }[packing]
    twin, rows = gauntlet(tmp_path, download, submissions="download")
    assert sorted((row.id, row.student, row.late) for row in rows.values()) == students
    assert {(row.faults, row.total) for row in rows.values()} == {((), twin.total)}


def link(kind):
    if kind == "zip":
        info = zipfile.ZipInfo("utils.py")
        info.external_attr = (stat.S_IFLNK | 0o777) << 16
        return zipped({"player.py": TWIN, info: "../twin.py"})
    info = tarfile.TarInfo("utils.py")
    info.type, info.linkname = kind, "../twin.py"
    return tarred({"player.py": TWIN, info: ""})


def nested(depth):
    return zipped({"again.zip": nested(depth - 1)}) if depth > 1 else zipped(FILES)


EMOJI = "\U0001f0cf" * 55 + "/"


def tar_header(patch=None, **fields):
    info = tarfile.TarInfo("p.py")
    for name, value in fields.items():
        setattr(info, name, value)
    header = bytearray(info.tobuf(tarfile.GNU_FORMAT))
    for place, byte in (patch or {}).items():
        header[place] = byte
    header[148:156] = b"%06o\0 " % tarfile.calc_chksums(header)[0]
    return bytes(header)


def refusals():
    long_header = tarfile.TarInfo("a.py")
    long_header.pax_headers = {"comment": "x" * 1_000_000}
    return {
        "up.zip": (zipped({"../escaped.py": TWIN}), "leads outside"),
        "upback.zip": (zipped({"a\\..\\..\\escaped.py": TWIN}), "leads outside"),
        "absolute.tgz": (tarred({"/escaped.py": TWIN}), "leads outside"),
        "dots.zip": (
            zipped({"b.zip": zipped({"x": ""}), "...zip": zipped({"escaped.py": TWIN})}),
            "leads outside",
        ),
        "emoji.zip": (
            zipped({EMOJI * 4 + "a.zip": zipped({EMOJI * 4 + "p.py": TWIN})}),
            "cannot be a file's name",
        ),
        "sparse.tar": (tar_header(type=tarfile.GNUTYPE_SPARSE, patch={482: 1}), "damaged"),
        "negative.tar": (tar_header(size=-1) + bytes(2048), ""),
        "regex.zip": (
            zipped({"A.java": "class A extends B { int x = (" + "L" * 500_000}),
            "no class extends",
        ),
        "drive.zip": (zipped({"C:\\escaped.py": TWIN}), "leads outside"),
        "symlink.zip": (link("zip"), "is a link"),
        "tarlink.tgz": (link(tarfile.SYMTYPE), "is a link"),
        "hardlink.tgz": (link(tarfile.LNKTYPE), "is a link"),
        "bomb.zip": (zip_of_zeros("big.py", 70), "larger than the limit of 64 MB"),
        "header.tgz": (tarred({long_header: ""}), "header is too long"),
        "many.zip": (zipped({f"{n}.py": "" for n in range(2001)}), "limit of 2,000 files"),
        "deep.zip": (zipped({"a/" * 30 + "p.py": TWIN}), "nested more than 20"),
        "dolls.zip": (nested(4), "nested more than 3"),
        "longname.zip": (zipped({"x" * 300 + ".py": TWIN}), "cannot be a file's name"),
        "clash.zip": (zipped({"a": "", "a/p.py": TWIN}), "both a file and a folder"),
        "cut.zip": (zipped(FILES)[:-30], "damaged"),
        "cuttar.tgz": (tarred(FILES)[:150], "damaged"),
        "zero.zip": (b"", "damaged"),
        "empty.zip": (zipped({}), "it is empty"),
        "rar.rar": (b"Rar!\x1a\x07\x00", "RAR archive"),
        "seven.zip": (b"7z\xbc\xaf\x27\x1c", "7-Zip archive"),
        "lzma.zip": (zipped(FILES, zipfile.ZIP_LZMA), "only Deflate"),
        "aes.zip": (encrypted("p.py", TWIN, "secret", method=99), "AES"),
        "wrongword.zip": (encrypted("p.py", TWIN, "other"), "does not open with"),
        "reportonly.pdf": ("%PDF", "no program"),
        "two.zip": (zipped({"a.py": TWIN, "b.py": player()}), "Mine in a.py, Mine in b.py"),
        "twice.zip": (zipped(FILES), "twice.py and twice.zip"),
    }


def test_what_cannot_be_read_is_refused_for_that_student_alone(tmp_path):
    bad = refusals()
    write(
        tmp_path, {f"all/{name}": data for name, (data, _) in bad.items()} | {"all/twice.py": TWIN}
    )
    write(tmp_path, under("all/linked/") | under("all/piped/") | under("all/good/"))
    (tmp_path / "all/linked/marks").symlink_to(tmp_path / "league.yaml")
    (tmp_path / "all/alias").symlink_to(tmp_path / "all/good")
    (tmp_path / "all/loop").symlink_to("loop")
    os.mkfifo(tmp_path / "all/piped/fifo")
    bad |= dict.fromkeys(["linked", "piped", "alias", "loop"], (None, "a link or a special file"))

    load_league(league_file(tmp_path, submissions="all"))  # so that imports are not counted
    tracemalloc.start()
    twin, rows = gauntlet(tmp_path, {}, submissions="all")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert rows.pop("good").total == twin.total and len(rows) == len(bad)
    for name, (_, words) in bad.items():
        [fault] = rows[name.partition(".")[0]].faults
        assert fault.kind == "load" and words in fault.detail, name
    assert peak < 20_000_000 and not list(tmp_path.parent.rglob("escaped.py"))


@settings(max_examples=300)
@given(st.sampled_from([zipped(FILES), tarred(FILES), tarred(FILES, "w")[:3072]]), st.data())
def test_any_damage_to_an_archive_is_a_refusal_and_never_a_crash(archive, data):
    damaged = bytearray(archive)
    for _ in range(data.draw(st.integers(1, 4))):
        damaged[data.draw(st.integers(0, len(damaged) - 1))] = data.draw(st.integers(0, 255))
    submission = Submission()
    try:
        unpack([Item("s.zip", lambda _: bytes(damaged))], submission, None, lambda _: False)
    except Unreadable as error:
        assert str(error)
    else:
        assert submission.files and not any(".." in name.split("/") for name in submission.files)


def test_nothing_in_a_download_vanishes(tmp_path):
    files = {
        "one_101_9001_p.py": TWIN,
        "two_102_text.html": "I was ill",
        "three_103_9003_p.py": TWIN,
        "emailed.py": TWIN,
        "../escaped.py": TWIN,
    }
    file = league_file(tmp_path, {"d.zip": zipped(files)}, submissions="d.zip", schedule="gauntlet")
    standings = run_league(load_league(file))
    expelled = {row.id: row.expelled for row in standings.standings}
    assert expelled == {"101": 0, "102": 1, "103": 0, "emailed": 0, "..": 1}
    assert "emailed.py does not fit Canvas's names" in standings.warnings[0]


@pytest.mark.parametrize(
    ("files", "ids"),
    [
        ({"hw_6_1001_ann.py": TWIN, "hw_6_1002_bob.py": TWIN}, ["hw_6_1001_ann", "hw_6_1002_bob"]),
        ({"a_101_1_p.py": TWIN, "b_102_2_x_1_assignsubmission_file_p.py": TWIN}, ["101", "102"]),
        ({"HW_a_attempt_2026-06-09-10-00-00_b_attempt_2026-06-01-10-00-00_p.py": TWIN}, ["a"]),
        ({"one_101_901_hw-6.py": TWIN, "one_101_902_hw-7.py": "x = 1"}, ["101"]),
        (
            {
                "HW_a_attempt_2026-06-01-10-00-00_p.py": TWIN,
                "HW_a_attempt_2026-06-02-10-00-00.txt": "Sorry",
            },
            ["a"],
        ),
        (
            {f"submission_{n}/p.py": TWIN for n in range(4)}
            | {
                "submission_metadata.yml": "".join(
                    f"submission_{n}:\n  :submitters:\n  - :sid: {sid}\n    :email: {n}@x\n"
                    for n, sid in enumerate(["N/A", "N/A", "null", "s4"])
                )
            },
            ["0@x", "1@x", "2@x", "s4"],
        ),
    ],
)
def test_names_that_only_look_alike_lose_nobodys_work(tmp_path, files, ids):
    twin, rows = gauntlet(tmp_path, under("all/", files), submissions="all")
    assert {id_: row.total for id_, row in rows.items()} == dict.fromkeys(ids, twin.total)


def test_a_replacement_is_still_late(tmp_path):
    entries = [{"id": "101", "path": "p.py", "replaces": True}]
    file = league_file(
        tmp_path,
        {"all/one_LATE_101_9_p.py": "", "p.py": TWIN},
        submissions="all",
        contestants=entries,
    )
    league = load_league(file)
    [entry] = league.contestants
    work = league.class_list.work_of(entry)
    assert (work.arrival.late, work.student, entry.path.name) == (True, "one", "p.py")


def test_the_teacher_can_choose_a_class_or_replace_a_submission(tmp_path):
    two = TWIN + "class Other(BlackjackPlayer): pass"
    files = under("all/", {"s1.py": two, "s2.py": "broken(", "x_3_4_p.py": TWIN}) | {
        "late.py": TWIN
    }
    entries = [
        "twin.py",
        {"id": "s1", "player": "Mine"},
        {"id": "s2", "path": "late.py", "replaces": True},
    ]
    twin, rows = gauntlet(tmp_path, files, submissions="all", contestants=entries)
    assert {id_: row.total for id_, row in rows.items()} == dict.fromkeys(
        ["s1", "s2", "x_3_4_p"], twin.total
    )
    with pytest.raises(ConfigError, match="add `replaces: true`"):
        load_league(
            league_file(tmp_path, submissions="all", contestants=[{"id": "s2", "path": "late.py"}])
        )


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("# caf\u00e9s \u00fcber", "cp1252"),
        ("// \u73a9\u5bb6\u7684\u7b56\u7565", "cp950"),
        ("// \u73a9\u5bb6\u7684\u7b56\u7565", "gbk"),
        (f"{SOURCE}name = '{CHINESE}'", "cp950"),
        (f"{SOURCE}# \u8981\u724c", "gbk"),
        (f"{player()}name = 'Zo\u00eb'", "cp1252"),
        (SOURCE, "utf-16-le"),
    ],
)
def test_legacy_encodings_are_told_apart(text, encoding):
    assert decode(text.encode(encoding))[0] == text


@pytest.mark.needs("cc")
def test_a_build_runs_once_and_its_errors_reach_the_student(arena):
    entry = {"build": ["cc", "-o", "bot", "bot.c"], "command": ["./bot"]}
    fault = arena.solo(({"bot.c": "int main() { return \u00e9t\u00e9; }"}, entry)).fault
    assert fault.kind == "load" and "bot.c:1" in fault.detail and "\u00e9t\u00e9" in fault.detail

    stamp = ({"x": ""}, {"build": ["sh", "-c", "echo $$ > stamp"], "command": ["true"]})
    digests = {arena.solo(stamp) and arena.prepared["p1"].entrant.program.digest for _ in range(2)}
    assert len(digests) == 1


@pytest.mark.parametrize(
    ("build", "words"),
    [
        ("sleep 60", "did not finish"),
        ("while :; do :; done & wait", "did not finish"),
        ("ln -s /etc/hostname x2", "status 1"),
    ],
)
def test_a_build_has_limits(arena, build, words):
    entry = {"build": ["sh", "-c", build], "command": ["true"]}
    assert words in arena.solo(({"x": ""}, entry), limits={"build": "200ms"}).fault.detail


@pytest.mark.slow
def test_check_of_one_submission_uses_the_leagues_limits(tmp_path):
    files = {"my.zip": zipped({"hw/p.py": betting("x = bytes(range(256)) * 400_000")})}
    file = league_file(tmp_path, files, contestants=["builtin:drone"], limits={"memory": "64MB"})
    assert (
        "of memory; the limit is 64 MB"
        in cutcard("check", file, tmp_path / "my.zip", status=1).stdout
    )
    quitter = player("def notify_bid(self, bid, seat): bid + 1", game="highlow")
    assert (
        "TypeError"
        in cutcard("check", "highlow", write(tmp_path, {"q.py": quitter}) / "q.py", status=1).stdout
    )
    text = cutcard(
        "check",
        "blackjack",
        write(tmp_path, {"ok.zip": HABITS["wrapped.zip"][0]}) / "ok.zip",
        status=1,
    ).stdout
    assert "took the files out of the folder hw6" in text and "256 MB" in text


@pytest.mark.slow
def test_a_student_can_check_an_encrypted_zip(tmp_path):
    mine = write(tmp_path, {"my.zip": HABITS["password.zip"][0]}) / "my.zip"
    assert "needs a password" in cutcard("check", "blackjack", mine, status=1).stdout
    assert (
        "make_bet"
        in cutcard("check", "blackjack", mine, "--zip-password", "secret", status=1).stdout
    )
