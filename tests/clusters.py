"""A real Dask scheduler and workers, all on loopback."""

import contextlib
import json
import os
import struct
import subprocess
import sys

from cutcard.sandbox.linux import landlock, libc
from helpers import wait_until

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
_READ_AND_MOVE_FILES = 1 << 2 | 1 << 13
_CREATE_RULESET = 444


def blind_to(hidden, but):
    """For `preexec_fn`: the process, and all that it starts, can read no file under `hidden`."""
    way = [hidden, *hidden.parents]
    beside = [
        x for up in hidden.parents for x in up.iterdir() if x not in way and not x.is_symlink()
    ]

    def restrict():
        rules = libc.call("syscall", _CREATE_RULESET, struct.pack("Q", _READ_AND_MOVE_FILES), 8, 0)
        wanted = [(str(path), _READ_AND_MOVE_FILES) for path in (*beside, but)]
        for rights, target in landlock.grants(landlock.abi(), wanted):
            landlock.add(rules, rights, target)
            os.close(target)
        libc.forbid_new_privileges()
        landlock.restrict(rules)

    return restrict


class Dask(contextlib.ExitStack):
    def __init__(self, folder, env=None, *flags):
        super().__init__()
        self.folder, self.env = folder, env or {}
        file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file, *flags)
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def _start(self, *arguments, preexec_fn=None, **env):
        log = self.folder / f"{len(list(self.folder.glob('*.log')))}.log"
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, *LOOPBACK],
            stderr=self.enter_context(log.open("w")),
            cwd=self.folder,
            env=os.environ | self.env | env,
            preexec_fn=preexec_fn,
        )
        self.callback(process.wait)
        self.callback(process.kill)
        process.log = log
        return process

    def workers(self, **environments):
        """As on other machines, they cannot read the files of any test. Each name is a folder."""
        started = []
        for name, env in environments.items():
            (home := self.folder / name).mkdir()
            flags = ["--no-nanny", "--nthreads", "1", "--local-directory", home]
            blind = blind_to(self.folder.parent, but=self.folder)
            env = env | {"TMPDIR": str(home)}
            started.append(self._start("worker", self.address, *flags, preexec_fn=blind, **env))
        wait_until(lambda: all("Registered to" in each.log.read_text() for each in started))
        return started
