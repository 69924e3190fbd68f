"""A large folder serves one seat after another, and nothing passes between them."""

import contextlib
import os
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from cutcard.core.text import RunnerError
from cutcard.programs.snapshots import Snapshots, read_tree
from cutcard.sandbox import folder as folders
from cutcard.sandbox.clock import Allowance, Conversation
from cutcard.sandbox.linux import spares
from cutcard.sandbox.process import Caps, Launch
from cutcard.sandbox.sandbox import Sandbox
from engines import host, hosted

HANDOUT = {"book.bin": bytes(2**20), "data/a.txt": b"a", "data/deep/b.txt": b"b"}
CAPS = Caps(memory=2**28, threads=8, disk=2**21, log=2**12)
HARMLESS = {
    "reading": "open('data/a.txt').read(), os.listdir('data')",
    "new files": "os.makedirs('data/new/x'); open('data/new/x/y', 'w'); open('log', 'w')",
}
SPOILING = {
    "writing": "open('data/a.txt', 'w').write('z')",
    "a mapping": "m = mmap.mmap(os.open('book.bin', os.O_RDWR), 0); m[0]; m[0] = 1",
    # Under an old Landlock, a file can be cut only once it is open.
    "cutting": "try: os.truncate('book.bin', 1)\n"
    "except PermissionError: open('book.bin', 'r+b').truncate(1)",
    "replacing": "open('x', 'w'); os.replace('x', 'data/deep/b.txt')",
    "moving a folder": "os.rename('data/deep', 'mine')",
    "deleting": "shutil.rmtree('data')",
    "too much to be told of": "for n in range(6000): open('x', 'w').close(); os.remove('x')\n"
    "open('data/a.txt', 'w')",
}


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox() as made:
        yield made


@contextlib.contextmanager
def seat(sandbox, tmp_path, code, confined=True, **own):
    files = HANDOUT | own | {"a.py": f"import mmap, os, shutil\n{code}".encode()}
    launch = Launch(tmp_path / Snapshots(tmp_path).add(files), (sys.executable, "a.py"), CAPS)
    started = sandbox.start(launch) if confined else sandbox.start_apart(launch, False)
    with contextlib.closing(started) as process:
        Conversation(process, lambda: None).run_to_end(b"", Allowance(20, 20), keep=False)
        assert not process.log.text()
        yield process, files


@pytest.mark.parametrize("what", HARMLESS | SPOILING)
def test_the_next_seat_finds_just_its_own_files(sandbox, tmp_path, what):
    own = {"private/notes": b"mine", "other": b"1"}
    with seat(sandbox, tmp_path, (HARMLESS | SPOILING)[what], **own) as (first, _):
        pass
    with seat(sandbox, tmp_path, "", **{"other/file": b"2"}) as (second, files):
        assert (second.folder == first.folder) == (what in HARMLESS)
        times = {(second.folder / x).stat().st_atime // 86400 for x in ("data/a.txt", "book.bin")}
        assert read_tree(second.folder) == files and len(times) == 1
        assert sorted(os.listdir(second.folder)) == ["a.py", "book.bin", "data", "other"]


def test_seats_at_one_table_never_share_a_folder(sandbox, tmp_path):
    with seat(sandbox, tmp_path, "") as (first, _):
        pass
    with seat(sandbox, tmp_path, "") as (second, _):
        first.close()
        with seat(sandbox, tmp_path, "") as (third, _):
            assert second.folder != third.folder


def test_an_engines_chmod_is_noticed(sandbox, tmp_path):
    with seat(sandbox, tmp_path, "os.chmod('book.bin', 0)", confined=False):
        pass
    with seat(sandbox, tmp_path, "") as (process, _):
        assert (process.folder / "book.bin").stat().st_mode & 0o700 == 0o700


@pytest.mark.parametrize("opening", ["n, os.O_CREAT", "'data', os.O_TMPFILE"])
def test_the_disk_limit_holds_even_for_files_without_names(sandbox, tmp_path, opening):
    code = f"import os\nfor n in 'xyz': os.ftruncate(os.open({opening} | os.O_RDWR), 2**20)\nprint()\ninput()"
    files = tmp_path / Snapshots(tmp_path).add(HANDOUT | {"a.py": code.encode()})
    with contextlib.closing(
        sandbox.start(Launch(files, (sys.executable, "a.py"), CAPS))
    ) as process:
        Conversation(process, lambda: None).exchange(b"", Allowance(20, 20))
        assert process.breach().cap == "disk"


def test_a_user_who_may_watch_no_more_folders_gets_copies(sandbox, tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(spares.Spare, "_watch", refuse)
    with seat(sandbox, tmp_path, "") as (process, files):
        assert read_tree(process.folder) == files
    assert not process.folder.exists()


def test_a_missing_snapshot_is_our_failure(sandbox):
    with pytest.raises(RunnerError, match="could not start a player"):
        sandbox.start(Launch(Path("/nowhere"), (sys.executable, "a.py"), CAPS))


def test_a_program_that_is_expelled_gives_its_folder_back_once(arena):
    run = "return [int(seat.run()) for seat in seats]"
    plugin = hosted(run, entry="Program('a.py', 'python a.py')")

    def play(*sources):
        return host(arena, plugin, *sources, handout={"a.py": "", "book.txt": "x" * 2**20})

    # They have a file in common with it, so both would like its folder best.
    expelled, *later = (
        {"a.py": f"import b\n{x}", "b.py": "B = 1"} for x in ("exit(1)", "print(2)", "print(3)")
    )
    assert play({"a.py": "print(1)"}, expelled)[1].fault
    assert [seat.score for seat in play(*later)] == [2, 3]


def test_the_size_of_a_folder_carries_nothing_to_the_next_seat(tmp_path):
    many = {f"data/{n:0200}": b"" for n in range(100)}
    crowding = f"for name in {[*many]}: open(name, 'w')"
    with Sandbox() as sandbox:

        def next_finds():
            with seat(sandbox, tmp_path, "") as (process, _):
                room = process.launch.folder.given - folders.size(str(process.folder), 2**30)
                return (process.folder / "data").stat().st_size, room

        at_first = next_finds()
        with seat(sandbox, tmp_path, crowding):
            pass
        assert next_finds() == at_first
        with seat(sandbox, tmp_path, "", **many):
            pass
        assert next_finds()[1] == at_first[1]


def test_without_seccomp_a_link_cannot_spoil_the_next_seats_files(tmp_path, monkeypatch):
    monkeypatch.setenv("CUTCARD_MASK", "seccomp")
    with Sandbox() as sandbox:
        with seat(sandbox, tmp_path, "os.link('book.bin', 'x'); open('x', 'w').write('z')"):
            pass
        with seat(sandbox, tmp_path, "") as (process, files):
            assert read_tree(process.folder) == files


def test_a_family_has_ended_before_its_folder_is_lent_again(tmp_path, monkeypatch):
    """The kernel tells of a write through a mapping only when the writer has gone."""
    monkeypatch.setenv("CUTCARD_MASK", "landlock")
    code = (
        "import mmap, os, time\nif os.fork(): time.sleep(20)\n"
        "m = mmap.mmap(os.open('book.bin', os.O_RDWR), 0); m[0] = 1\n"
        "slow_to_free = b'x' * 2**27\nprint()\ntime.sleep(20)"
    )
    files = tmp_path / Snapshots(tmp_path).add(HANDOUT | {"a.py": code.encode()})
    launch = Launch(files, (sys.executable, "a.py"), replace(CAPS, processes=2))
    with Sandbox() as sandbox:
        with contextlib.closing(sandbox.start(launch)) as process:
            Conversation(process, lambda: None).exchange(b"", Allowance(20, 20))
        assert not process.launch.folder.is_unchanged()


def test_a_snapshot_that_cannot_be_written_is_copied_and_left_alone(sandbox, tmp_path, monkeypatch):
    source = tmp_path / Snapshots(tmp_path).add(HANDOUT)
    source.chmod(0o555)
    monkeypatch.setattr(os, "access", lambda *_: False)  # since root may write anywhere
    with contextlib.closing(sandbox.new_folder(source)) as folder:
        assert read_tree(Path(folder.path)) == HANDOUT and source.stat().st_mode & 0o777 == 0o555
