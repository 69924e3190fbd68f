"""The user's cache saves work, and nothing that happens to it changes a result."""

import shutil

import pytest

from cutcard.cache import users_cache
from helpers import ROOT, betting, cutcard_json, league_file


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache/cutcard"


def memo(key, data, stamp=None):
    return users_cache().memo(key, lambda: data, stamp)


def kept(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_a_value_is_made_once_for_each_key(folder):
    assert [memo("a", b"first"), memo("a", b"second"), memo("b", b"")] == [b"first", b"first", b""]
    assert memo("b", b"not empty") == b""
    assert folder.stat().st_mode & 0o777 == 0o700


def test_a_new_stamp_or_new_code_replaces_a_value(folder, monkeypatch):
    assert [memo("a", b"old", stamp=1), memo("a", b"new", stamp=2)] == [b"old", b"new"]
    assert memo("a", b"by this code") == b"by this code"
    monkeypatch.setattr("cutcard.cache.code_version", lambda: "other")
    assert memo("a", b"by other code") == b"by other code"
    assert len(kept(folder)) == 1


@pytest.mark.parametrize("damage", [b"", b"whol", b"wh0le"])
def test_a_damaged_file_is_made_again(folder, damage):
    memo("a", b"whole")
    kept(folder)[0].write_bytes(damage)
    assert memo("a", b"whole") == b"whole"
    assert [path.read_bytes() for path in kept(folder)] == [b"whole"]


def test_a_folder_that_others_can_write_to_is_not_used(folder):
    memo("a", b"theirs")
    folder.chmod(0o777)
    assert memo("a", b"ours") == b"ours"


def test_a_file_in_the_folders_place_is_left_alone(folder):
    folder.parent.mkdir()
    folder.write_text("mine")
    assert memo("a", b"whole") == b"whole"
    assert folder.read_text() == "mine"


def test_a_player_cannot_write_to_the_cache(tmp_path, folder):
    memo("a", b"whole")
    [path] = kept(folder)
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
    damaged = {path: path.read_bytes()[:-100] + bytes(range(100)) for path in kept(folder)}
    assert len(damaged) == 3  # the host, the compiler's archive and the clock
    for path, data in damaged.items():
        path.write_bytes(data)
    assert matches("second") == first
    rebuilt = [path.read_bytes() for path in kept(folder)]
    assert len(rebuilt) == 3 and not any(data in rebuilt for data in damaged.values())
