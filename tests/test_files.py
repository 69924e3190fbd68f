"""A draft takes effect whole, or leaves its folder as it was."""

import os
from pathlib import Path

import pytest

from cutcard import RunnerError
from cutcard.files import staged, write_all, write_whole
from cutcard.programs.snapshots import read_tree
from helpers import write

OLD = {"a/page.html": b"old", "a/gone.html": b"old", "a/mine.txt": b"mine", "b/in the way/x": b""}


def test_only_what_is_named_changes(tmp_path):
    with staged(write(tmp_path, OLD)) as draft:
        draft.remove("a/*.html", "b")
        draft.write("a/page.html", b"new")
        assert (tmp_path / "a/page.html").read_bytes() == b"old"
    assert read_tree(tmp_path) == {"a/page.html": b"new", "a/mine.txt": b"mine"}
    assert os.listdir(tmp_path) == ["a"]


def test_a_move_that_fails_undoes_the_others(tmp_path):
    with pytest.raises(RunnerError, match="in the way"), staged(write(tmp_path, OLD)) as draft:
        draft.remove("a/*.html")
        for name in ("a/page.html", "a/new.html", "b/in the way", "c/new.html"):
            draft.write(name, b"new")
    assert read_tree(tmp_path) == OLD and sorted(os.listdir(tmp_path)) == ["a", "b"]


def test_folders_and_files_are_private_only_when_asked(tmp_path):
    write(tmp_path, {"usual/a/file": b""})
    write_all(tmp_path / "public", {"a/file": b""})
    write_whole(tmp_path / "private/file", b"", private=True)
    for name in ("", "a", "a/file"):
        usual, public = (os.stat(tmp_path / each / name) for each in ("usual", "public"))
        assert public.st_mode == usual.st_mode
    assert not any(os.stat(tmp_path / x).st_mode & 0o077 for x in ("private", "private/file"))


@pytest.mark.parametrize("ours", [["a"], ["a", "b"]])
def test_a_folder_that_changes_at_once_is_still_the_same_folder(tmp_path, monkeypatch, ours):
    monkeypatch.chdir(write(tmp_path / "site", OLD))
    with staged(Path()) as draft:
        draft.remove("a/gone.html")
        draft.show_at_once(*ours)
        draft.write("a/page.html", b"new")
    assert sorted(os.listdir("a")) == ["mine.txt", "page.html"] and os.listdir(tmp_path) == ["site"]
    assert Path("a/page.html").read_bytes() == b"new" and sorted(os.listdir()) == ["a", "b"]


def test_a_killed_commands_draft_is_removed_only_when_asked(tmp_path):
    write_whole(write(tmp_path, {".unfinished-x/new/a": b""}) / "a", b"")
    assert len(os.listdir(tmp_path)) == 2
    write_all(tmp_path, {"a": b""})
    assert os.listdir(tmp_path) == ["a"]
