"""A draft takes effect whole, or leaves its folder as it was."""

import os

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
