"""The user's cache saves work, and nothing that happens to it changes a result."""

import os
import shutil

import pytest

from cutcard.programs.cache import cached
from helpers import ROOT, betting, cutcard_json, league_file


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache/cutcard"


def test_a_file_is_made_once_for_each_recipe(folder):
    assert cached("a", lambda: b"first").read_bytes() == b"first"
    assert cached("a", lambda: b"second").read_bytes() == b"first"
    assert cached("b", lambda: b"third").read_bytes() == b"third"
    assert folder.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("damage", [b"", b"whol", b"wh0le"])
def test_a_damaged_file_is_made_again(folder, damage):
    cached("a", lambda: b"whole").write_bytes(damage)
    assert cached("a", lambda: b"whole").read_bytes() == b"whole"
    assert len(os.listdir(folder)) == 1


def test_a_folder_that_others_can_write_to_is_not_used(folder):
    cached("a", lambda: b"whole")
    folder.chmod(0o777)
    assert cached("a", lambda: b"whole") is None


def test_a_file_in_the_folders_place_is_left_alone(folder):
    folder.parent.mkdir()
    folder.write_text("mine")
    assert cached("a", lambda: b"whole") is None
    assert folder.read_text() == "mine"


def test_a_player_cannot_write_to_the_cache(tmp_path, folder):
    path = cached("a", lambda: b"whole")
    files = {"p.py": betting(f"open({str(path)!r}, 'w')")}
    file = league_file(tmp_path, files, contestants=["p.py"], seats=1, rounds=1)
    assert cutcard_json("run", file)["standings"][0]["expelled"]
    assert path.read_bytes() == b"whole"


@pytest.mark.slow
@pytest.mark.needs("javac", "java")
def test_a_java_league_has_the_same_matches_after_its_cache_is_damaged(tmp_path, folder):
    shutil.copy(ROOT / "contestants/other/java/BlackjackStarter.java", tmp_path)
    file = league_file(tmp_path, contestants=["BlackjackStarter.java"], seats=1)

    def matches(out):
        cutcard_json("run", file, "--out", tmp_path / out)
        return cutcard_json("replay", tmp_path / out)

    first = matches("first")
    damaged = {path: path.read_bytes()[:-100] + bytes(range(100)) for path in folder.iterdir()}
    assert len(damaged) == 3  # today's host, format 1's, and the compiler's archive
    for path, data in damaged.items():
        path.write_bytes(data)
    assert matches("second") == first
    rebuilt = [path.read_bytes() for path in folder.iterdir()]
    assert len(rebuilt) == 3 and not any(data in rebuilt for data in damaged.values())
