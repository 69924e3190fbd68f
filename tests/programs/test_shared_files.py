"""Snapshots share their equal files."""

import errno
import os

from cutcard.programs.snapshots import Snapshots

BOOK = {"data/book.bin": bytes(range(256)) * 100}


def test_equal_files_are_stored_once_even_by_different_runs(tmp_path):
    digests = [Snapshots(tmp_path).add(BOOK | {"a.py": b"%d" % n}) for n in range(3)]
    assert len({(tmp_path / x / "data/book.bin").stat().st_ino for x in digests}) == 1
    assert [Snapshots(tmp_path).get(x)["a.py"] for x in digests] == [b"0", b"1", b"2"]


def test_damage_does_not_pass_to_a_new_snapshot_and_is_mended(tmp_path):
    snapshots, one, other = Snapshots(tmp_path), BOOK | {"a.py": b"1"}, BOOK | {"a.py": b"2"}
    first = snapshots.add(one)
    (tmp_path / first / "data/book.bin").write_bytes(bytes(25600))
    assert snapshots.get(first) is None
    assert snapshots.get(snapshots.add(other)) == other
    assert snapshots.get(snapshots.add(one)) == one


def test_files_with_one_length_and_checksum_are_kept_apart(tmp_path):
    snapshots, files = Snapshots(tmp_path), {"a": b"plumless", "b": b"buckeroo"}
    assert snapshots.get(snapshots.add(files)) == files


def test_a_disk_without_links_gets_copies(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EPERM, "no links")

    monkeypatch.setattr(os, "link", refuse)
    snapshots = Snapshots(tmp_path)
    for files in (BOOK, BOOK | {"a.py": b""}, {}):
        assert snapshots.get(snapshots.add(files)) == files


def test_a_classmates_file_cannot_slip_in_just_before_the_link(tmp_path, monkeypatch):
    def link_too_late(*paths):
        monkeypatch.undo()
        snapshots.add({"a": b"buckeroo"})  # as another thread could
        os.link(*paths)

    snapshots, files = Snapshots(tmp_path), {"b": b"plumless"}
    snapshots.add({"a": b"plumless"})
    monkeypatch.setattr(os, "link", link_too_late)
    assert snapshots.get(snapshots.add(files)) == files
