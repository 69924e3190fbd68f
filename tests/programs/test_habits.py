"""More of what real submissions and downloads are like."""

import struct
import subprocess
import sys
import zipfile
import zlib

import pytest

from cutcard import load_league
from cutcard.programs import python
from helpers import ROOT, betting, by_id, league_file, player, run, write, zipped

JAVA = (ROOT / "contestants/other/java/BlackjackStarter.java").read_text()
UUIDS = ["-3f2b8c1e-5a47-4d09-9c3e-7b1a2d4e6f80", "-a81c07d2-19be-4f63-8d25-0e9f3c6b7a14"]
USES_LIMITS = betting("assert limits.STAND == 15", before="import limits")


def standings(folder, files, submissions="all", **settings):
    return run(
        league_file(folder, files, submissions=submissions, schedule="gauntlet", **settings)
    )[0]


def faults(folder, files, **settings):
    rows = by_id(standings(folder, files, **settings))
    return {id_: row.faults[0].detail if row.faults else None for id_, row in rows.items()}


def test_canvas_uuids_come_off_and_the_later_upload_counts(tmp_path):
    files = {
        f"all/a_101_1_player{UUIDS[0]}.py": USES_LIMITS,
        f"all/a_101_2_limits{UUIDS[1]}.py": "STAND = 15",
    }
    files |= {
        "all/b_102_3_p.py": "old(",
        f"all/b_102_4_p{UUIDS[0]}.py": "older(",
        f"all/b_102_5_p{UUIDS[1]}.py": player(),
    }
    assert faults(tmp_path, files) == {"101": None, "102": None}


def test_the_class_that_ends_in_the_students_id_plays(tmp_path):
    source = player().replace("Mine", "PlayerB01") + "class PlayerB01Old(BlackjackPlayer): pass"
    [row] = standings(tmp_path, {"all/b01/p.py": source}).standings
    assert row.name == "PlayerB01" and "chose PlayerB01 in p.py" in row.repairs[0]


@pytest.mark.parametrize(
    ("files", "submissions"),
    [
        ({"ada/player.py": USES_LIMITS, "ada/limits.py": "STAND = 15"}, "ada"),
        ({"d.zip": zipped({"ada/player.py": USES_LIMITS, "ada/limits.py": "STAND = 15"})}, "d.zip"),
        ({"ada.zip": zipped({"player.py": player(), "data/table.txt": ""})}, "ada.zip"),
        ({"d/ada/src/player.py": player(), "d/ada/notes/todo.txt": ""}, "d"),
    ],
)
def test_one_students_files_are_not_taken_for_a_class(tmp_path, files, submissions):
    assert faults(tmp_path, files, submissions=submissions) == {"ada": None}


def test_a_class_with_a_stray_project_folder_is_still_a_class(tmp_path):
    league = load_league(
        league_file(tmp_path, {"all/src/p.py": "", "all/s1/p.py": ""}, submissions="all")
    )
    assert len(league.contestants) == 2 and league.notes[0].code == "project_folders"


@pytest.mark.parametrize("stale", [False, True])
def test_a_zips_unicode_path_counts_while_its_checksum_holds(tmp_path, stale):
    name = "\u0442\u0430\u0431.txt"
    member = zipfile.ZipInfo("XXX.txt")
    member.extra = (
        struct.pack(
            "<HHBI", 0x7075, 5 + len(name.encode()), 1, zlib.crc32(name.encode("cp866")) + stale
        )
        + name.encode()
    )
    data = zipped({"p.py": betting(f"open({name!r})"), member: "15"}).replace(
        b"XXX.txt", name.encode("cp866")
    )
    assert (faults(tmp_path, {"all/s.zip": data})["s"] is None) != stale


@pytest.mark.parametrize("when", ["TABLE = load()", "def initialize(self): load()"])
def test_a_pickle_made_by_running_the_player_finds_its_classes(tmp_path, when):
    before = "import pickle\nclass Table: pass\ndef load(): return pickle.load(open('t.pkl', 'rb'))"
    write(tmp_path, {"all/s/p.py": player(when, before=before)})
    subprocess.run(
        [sys.executable, "-c", before + "\npickle.dump(Table(), open('t.pkl', 'wb'))"],
        cwd=tmp_path / "all/s",
        check=True,
    )
    assert b"__main__" in (tmp_path / "all/s/t.pkl").read_bytes()
    assert faults(tmp_path, {}) == {"s": None}


@pytest.mark.slow
def test_blackboard_files_and_usernames_that_the_names_alone_do_not_give(tmp_path):
    stem = "all/HW_6_ext_ada_attempt_2026-06-09-10-00-00"
    receipt = "Name: Ada Sample (ext_ada)\n\nFiles:\n\tOriginal filename: limits.py\n\tFilename: x81ac.py\n"
    files = {f"{stem}_p.py": USES_LIMITS, f"{stem}.txt": receipt, "all/x81ac.py": "STAND = 15"}
    files[f"{stem.replace('ada', 'ben')}_p.py"] = player()
    assert faults(tmp_path / "1", files) == {"ext_ada": None, "ext_ben": None}

    bare = {name: player() for name in files if name.endswith("_p.py")}
    assert set(
        faults(tmp_path / "2", bare | {"r.csv": "Username\next_ada\next_ben"}, roster="r.csv")
    ) == {"ext_ada", "ext_ben"}
    assert "may really be ext_ada" in standings(tmp_path / "3", bare).warnings[0]


def test_a_submission_too_large_to_start_or_to_scan_fails_alone(tmp_path):
    long_names = {
        "/".join([str(n), *["\1" * 196] * 5]) + ".py": player().replace("Mine", f"P{n}")
        for n in range(20)
    }
    files = {
        "all/long.zip": zipped(long_names),
        "all/big.zip": zipped({"p.py": player() + "\n" * 20_000_000}),
        "all/ok.py": player(),
    }
    found = faults(tmp_path, files)
    assert (
        found["ok"] is None
        and "names are too long" in found["long"]
        and "limit of 16 MB" in found["big"]
    )


def test_an_unchanged_submission_is_not_looked_through_again(tmp_path, monkeypatch):
    first = standings(tmp_path, {"all/s.py.txt": player()})
    monkeypatch.delattr(python, "_subclasses")
    assert standings(tmp_path, {}) == first and first.standings[0].repairs


@pytest.mark.slow
@pytest.mark.needs("javac")
def test_java_finds_its_resources_and_its_source_beside_its_class(tmp_path):
    def reading(name, package=""):
        read = f'getClass().getResourceAsStream("{name}").hashCode(); return get_min_bet()'
        return package + JAVA.replace("return get_min_bet()", read)

    files = {
        "all/flat/BlackjackStarter.java": reading("t.csv"),
        "all/flat/t.csv": "",
        "all/packaged/src/hw/BlackjackStarter.java": reading("data/t.csv", "package hw;"),
        "all/packaged/src/hw/data/t.csv": "",
        "all/maven/pom.xml": "",
        "all/maven/src/main/java/hw/BlackjackStarter.java": reading("/t.csv", "package hw;"),
        "all/maven/src/main/resources/t.csv": "",
        "all/BlackjackStarter.java": JAVA,
        "all/BlackjackStarter.class": "stale",
        "all/BlackjackStarter$1.class": "stale",
    }
    assert faults(tmp_path, files) == dict.fromkeys(
        ["BlackjackStarter", "flat", "maven", "packaged"]
    )
