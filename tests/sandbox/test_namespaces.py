"""Confinement by namespaces, with Landlock masked. Players aim only at what the test has made."""

import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from cutcard.sandbox.clock import Allowance, Conversation
from cutcard.sandbox.guards import GUARDS
from cutcard.sandbox.process import Caps, Launch
from cutcard.sandbox.sandbox import Sandbox
from helpers import Arena, alive, betting, cutcard, league_file, wait_until, write

CAPS = Caps(memory=2**28, threads=32, disk=2**20, log=2**12)


def masked(mask):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUTCARD_MASK", mask)
        return Sandbox()


@pytest.fixture(scope="module")
def sandbox():
    with masked("landlock") as made:
        yield made


def output(sandbox, folder, *command, **more):
    """What a build prints."""
    (folder / "empty").mkdir(exist_ok=True)
    process = sandbox.start(Launch(folder / "empty", command, CAPS, may_fork=True, **more))
    try:
        said = Conversation(process, lambda: None).run_to_end(b"\n", Allowance(60, 60), True)
        return said.decode()
    finally:
        process.close()


def shell(sandbox, folder, script, **more):
    return output(sandbox, folder, "/bin/sh", "-c", f"exec 2>&1; {script}; true", **more)


def test_every_guard_holds_and_the_way_is_named(sandbox):
    assert sandbox.guards == tuple(GUARDS)
    assert sandbox.layers[0] == "mount namespaces in place of Landlock"


def test_a_child_finds_its_own_program_and_sees_no_process_of_a_rival(sandbox, tmp_path):
    rival = sandbox.start(Launch(tmp_path, ("/bin/cat",), CAPS))
    try:
        said = shell(sandbox, tmp_path, "readlink /proc/self/exe; echo $$ /proc/[0-9]*").split()
    finally:
        rival.close()
    assert said == [os.path.realpath("/bin/readlink"), said[1], f"/proc/{said[1]}"]


def test_a_tool_is_found_through_links_and_is_read_only_and_for_its_own_seat(sandbox, tmp_path):
    files = {"real one/bin/tool": "#!/bin/sh\necho works\n", "real one/marks": "secret"}
    tool = write(tmp_path, files) / "real one/bin/tool"
    for path in (tool, tool.parent):
        path.chmod(0o777)  # so that only the mount stands in the way
    (tmp_path / "links").mkdir()
    (tmp_path / "links/now").symlink_to("../real one")
    (tmp_path / "tool").symlink_to(tmp_path / "links/now/bin/tool")
    tools = (str(tool.parent),)
    assert output(sandbox, tmp_path, str(tmp_path / "tool"), tools=tools) == "works\n"
    script = f"cd '{tool.parent}'; echo >> tool; mkdir new; rm -f tool; cat ../marks"
    said = shell(sandbox, tmp_path, script, tools=tools)
    assert said.count("Read-only file system") == 3 and "secret" not in said
    assert "works" not in shell(sandbox, tmp_path, f"cat '{tool}'")


@pytest.mark.slow
def test_a_mount_inside_a_tool_is_read_only_too(tmp_path):
    inner = tmp_path / "tool/an inner one"
    inner.mkdir(parents=True)
    code = f"""if True:
        import pathlib, runpy
        here = runpy.run_path({__file__!r})
        with here["masked"]("landlock") as sandbox:
            script, tools = "echo > '{inner}/new'", ({str(inner.parent)!r},)
            print(here["shell"](sandbox, pathlib.Path({str(tmp_path)!r}), script, tools=tools))
    """
    mount = 'mount -t tmpfs -o noexec,noatime tmpfs "$0" && exec "$@"'
    done = subprocess.run(
        ["unshare", "-rm", "sh", "-c", mount, inner, sys.executable, "-c", code],
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])},
        capture_output=True,
        text=True,
    )
    assert "Read-only file system" in done.stdout, done.stderr


REFUSED = {
    "a shared map of /dev/zero": "mmap.mmap(os.open('/dev/zero', os.O_RDWR), 4096)",
    "forgetting its peak of memory": "open('/proc/self/clear_refs', 'w')",
    "writing to Python": "os.open('/proc/self/exe', os.O_WRONLY)",
    "a file in /tmp": "open('/tmp/' + os.urandom(8).hex(), 'x')",
    "a file beside its folder": "os.chmod('..', 0o777); open('../new', 'x')",
    "a new root": "os.chroot('.')",
    "the machine's figures": "open('/proc/sys/kernel/hostname')",
}


def test_the_ways_out_that_only_a_view_has_are_closed(sandbox, tmp_path):
    code = f"""
        import mmap
        assert open("/dev/zero", "rb").read(2) == bytes(2) and open("/dev/null", "w").write("x")
        for name, attempt in {REFUSED!r}.items():
            try:
                exec(attempt)
                print(name)
            except OSError:
                pass
    """
    seat = Arena(tmp_path, {True: sandbox}).solo(betting(code), rounds=1)
    assert (seat.fault, seat.log) == (None, "")


def test_closing_leaves_no_process_and_no_mount():
    before, mounts = psutil.Process().children(recursive=True), Path("/proc/mounts").read_text()
    with masked("landlock"):
        ours = set(psutil.Process().children(recursive=True)) - set(before)
        assert len(ours) == 2 and Path("/proc/mounts").read_text() == mounts
    wait_until(lambda: not alive(ours))


@pytest.mark.slow
def test_with_neither_way_no_submission_is_run(tmp_path):
    files = {"p.py": betting("pass", before=f"open({str(tmp_path / 'ran')!r}, 'w')")}
    file = league_file(tmp_path, files, contestants=["p.py"])
    said = cutcard("run", file, env={"CUTCARD_MASK": "landlock,userns"}, status=2).stderr
    assert "do not hold: read" in said and {*os.listdir(tmp_path)} == {"league.yaml", "p.py"}
