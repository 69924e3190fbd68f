"""Start processes with the best confinement that this machine allows."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from cutcard.core.text import DiskFull, RunnerError, one_line, worded

from . import environment
from . import folder as folders
from .clock import Allowance, Conversation, Ended, Overrun
from .guards import GUARDS
from .imports import modules_of
from .process import OPEN_FILES, CannotExecute, Caps, Launch, Process

_LONGEST_REPLY = 2**16
_SPARE_BYTES = 2**20
_SPARE_FILES = 100
_TRIAL_BYTES = 2**16
_PROBE_CAPS = Caps(memory=32 * 2**20, threads=4, disk=2**16, log=2**12)


class Launcher:
    """Starts processes on any system, but cannot confine them."""

    layers: Sequence[str] = ("polling of memory, threads and disk",)
    modules: frozenset[str] = frozenset()  # that preloading brought in
    failure: str | None = None

    def start(self, launch: Launch, folder: Path, confined: bool) -> Process:
        from .portable import PortableProcess

        return PortableProcess(launch, folder, confined)


class Template(Launcher):
    """The runner's side of `linux/template.py`."""

    def __init__(self, work: Path, masks: dict[str, str], preload: tuple[str, ...]) -> None:
        self._channel, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._errors = tempfile.TemporaryFile(dir=work)  # noqa: SIM115 (`close` closes it)
        with theirs:
            command = environment.python_running("cutcard.sandbox.linux.template", "main()")
            self._process = subprocess.Popen(
                [*command, str(theirs.fileno()), str(work), json.dumps(masks), *preload],
                env=environment.common(),
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._errors,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # so that it outlasts Ctrl-C just long enough to tidy up
            )
        hello = self._reply()
        self.layers, self.failure = hello["layers"], hello.get("error")
        self.modules = frozenset(hello.get("modules", ()))
        self._memory: int = hello.get("memory", 0)

    def request(self, message: dict[str, Any], pipes: list[int] | None = None) -> Any:
        with contextlib.suppress(ConnectionError):  # `_reply` reports it
            socket.send_fds(self._channel, [json.dumps(message).encode()], pipes or [])
        return self._reply()

    def _reply(self) -> Any:
        with contextlib.suppress(ConnectionError):
            if data := self._channel.recv(_LONGEST_REPLY):
                return json.loads(data)
        status = self._process.wait()
        self._errors.seek(max(self._errors.seek(0, os.SEEK_END) - _LONGEST_REPLY, 0))
        said = self._errors.read().decode(errors="replace").strip().splitlines()
        why = one_line(said[-1], 300) if said and status >= 0 else f"status {status}"
        raise RunnerError(f"the process that starts players has died: {why}")

    def start(self, launch: Launch, folder: Path, confined: bool) -> Process:
        from .linux.client import LinuxProcess

        if self.modules:  # a player may need far less than all that was preloaded
            caps = replace(launch.caps, memory=launch.caps.memory + self._memory)
            launch = replace(launch, caps=caps)
        with contextlib.suppress(OSError):  # a player shares its referee's core
            os.sched_setaffinity(self._process.pid, os.sched_getaffinity(0))
        if not launch.may_fork and launch.caps.processes == 1:
            return LinuxProcess(self.request, launch, folder, confined)
        from .linux import family  # only now, since `ctypes` is slow to load

        kind = family.BuildProcess if launch.may_fork else family.FamilyProcess
        return kind(self.request, launch, folder, confined)

    def close(self) -> None:
        self._channel.close()
        self._process.wait()
        self._errors.close()


def _memory_kills() -> str:
    with contextlib.suppress(OSError):
        return Path("/proc/vmstat").read_text().partition("oom_kill ")[2].partition("\n")[0]
    return ""


class Sandbox(contextlib.ExitStack):
    """For one thread at a time. Closing it ends all that it started."""

    def __init__(self, confined: bool = True) -> None:
        super().__init__()
        self.confined = confined
        self._memory_kills = _memory_kills()
        self._promised = 0  # the bytes that the last process to start may write
        self._launchers: dict[tuple[str, ...], Launcher] = {}  # by what they preload
        self._work = Path(tempfile.mkdtemp(prefix="cutcard-")).resolve()
        self.callback(folders.remove, str(self._work))
        try:
            self._work.chmod(0o711)  # seats with their own user ids may pass, but not look
            self._launcher = self._preloading(())
        except BaseException:
            self.close()
            raise
        self.layers = [*self._launcher.layers] if confined else []

    @cached_property
    def guards(self) -> tuple[str, ...]:
        """The names of the guards that held when they were tried."""
        return self._self_test() if self.confined else ()

    def _self_test(self) -> tuple[str, ...]:
        """It aims only at canaries that it makes: files, a loopback listener and a process."""
        canaries, held = Path(tempfile.mkdtemp(dir=self._work, prefix="canaries-")), set()
        with contextlib.ExitStack() as stack:
            stack.callback(folders.remove, str(canaries))
            canaries.chmod(0o777)  # so that only the sandbox stands in the way
            (canaries / "file").write_text("canary")
            (canaries / "file").chmod(0o666)
            (canaries / "probe").mkdir()
            shutil.copy(Path(__file__).with_name("probe.py"), canaries / "probe")
            launch = Launch(canaries / "probe", (sys.executable, "-S", "probe.py"), _PROBE_CAPS)
            port = None  # with no loopback, the probe is judged on making a socket
            with contextlib.suppress(OSError):
                port = stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            try:
                rival = stack.enter_context(contextlib.closing(self.start(launch)))
                probe = stack.enter_context(contextlib.closing(self.start(launch)))
                targets = [str(canaries / "file"), str(rival.folder / "probe.py"), rival.pid, port]
                talk = Conversation(probe, lambda: None)
                for name in [each for each in GUARDS if each != "survivors"]:
                    order = f"{[name, *targets]!a}\n".encode()
                    refused = talk.exchange(order, Allowance(30, 30)).strip() == b"refused"
                    # A cap may be enforced by the kernel refusing, or by the runner noticing.
                    if refused or ((breach := probe.breach()) and breach.cap == name):
                        held.add(name)
            except (CannotExecute, Ended, Overrun) as error:
                said = str(error) if isinstance(error, CannotExecute) else probe.log.text().strip()
                raise RunnerError(f"Python does not run in the sandbox here: {said}") from None
            if "fork" in held:  # or a child could leave the process group
                rival.cut_lifeline()
                with contextlib.suppress(Overrun):
                    Conversation(rival, lambda: None).wait_for_end(Allowance(cpu=5, with_sleep=1))
                    held.add("survivors")
        return tuple(name for name in GUARDS if name in held)

    def start(self, launch: Launch) -> Process:
        self.check_room(launch.caps.disk)
        return self._start(launch, self._launcher_for(launch), self.confined)

    def start_apart(self, launch: Launch, confined: bool) -> Process:
        """An engine or a stored plugin, from a template that no player comes from."""
        launch = replace(launch, caps=replace(launch.caps, processes=1))
        return self._start(launch, self._preloading((launch.main, *launch.preload)), confined)

    def new_folder(self, files: Path) -> folders.Folder:
        """For one process after another. The caller removes it."""
        path = folders.new(self._work, files)
        return folders.Folder(path, folders.fill(path, str(files)))

    def _start(self, launch: Launch, launcher: Launcher, confined: bool) -> Process:
        if launch.folder:
            return launcher.start(launch, Path(launch.folder.path), confined)
        folder = None
        try:
            folder = folders.new(self._work, launch.files)
            return launcher.start(launch, Path(folder), confined)
        except BaseException as error:
            if folder:
                folders.remove(folder)
            if isinstance(error, OSError):
                raise RunnerError(f"could not start a player: {error}") from error
            raise

    def _launcher_for(self, launch: Launch) -> Launcher:
        """Preloading is for a player that it helps, and whose own modules it would not hide."""
        if not launch.preload:
            return self._launcher
        modules = modules_of(launch.files)
        if modules.imported.isdisjoint(name.partition(".")[0] for name in launch.preload):
            return self._launcher
        template = self._preloading(launch.preload)
        return template if template.modules.isdisjoint(modules.own) else self._launcher

    def _preloading(self, packages: tuple[str, ...]) -> Launcher:
        if packages not in self._launchers:
            self._launchers[packages] = self._new_launcher(packages)
        if failure := self._launchers[packages].failure:
            raise RunnerError(failure)
        return self._launchers[packages]

    def _new_launcher(self, preload: tuple[str, ...]) -> Launcher:
        # Features to do without, such as CUTCARD_MASK=seccomp,landlock=2, to test the fallbacks.
        pairs = (x.strip().partition("=") for x in os.environ.get("CUTCARD_MASK", "").split(","))
        masks = {name: value for name, _, value in pairs if name}
        if sys.platform != "linux" or "linux" in masks:
            return Launcher()
        return self.enter_context(contextlib.closing(Template(self._work, masks, preload)))

    def ulimits_below(self, caps: Caps, seconds: float) -> str | None:
        """Players inherit our own limits, and must not be blamed for those."""
        if sys.platform != "linux" or not self.confined:
            return None
        from .linux import rlimits

        threads = caps.threads + caps.processes - 1
        low = "; ".join(rlimits.too_low(caps.memory, threads, caps.disk, OPEN_FILES, seconds))
        return f"this machine's limits are below the league's: {low}" if low else None

    def allows_programs(self) -> bool:
        """False if the temporary folder is mounted noexec, which is no fault of a player's."""
        return sys.platform != "linux" or not os.statvfs(self._work).f_flag & os.ST_NOEXEC

    def check_room(self, allowed: int) -> None:
        """A player that is short of room may just play worse, with no fault to show for it."""
        self._promised, free = allowed, shutil.disk_usage(self._work).free
        where = self._work.parent
        if free < _SPARE_BYTES:
            raise DiskFull(worded("disk_full", folder=where))
        if free < allowed + _SPARE_BYTES:
            raise DiskFull(worded("disk_short", folder=where, free=free, allowed=allowed))
        if sys.platform != "win32":
            facts = os.statvfs(self._work)
            if facts.f_files and facts.f_favail < _SPARE_FILES:  # some file systems keep no count
                raise DiskFull(worded("too_many_files", folder=where))

    def check_disk(self) -> None:
        """Call before blaming a player: on a full disk, honest code fails in all sorts of ways."""
        self.check_room(self._promised)
        try:  # A quota does not show in the free space, so it is found only by trying.
            with tempfile.TemporaryFile(dir=self._work) as file:
                file.write(bytes(_TRIAL_BYTES))
        except OSError as error:
            raise DiskFull(worded("no_quota", at=self._work.parent, why=error.strerror)) from None

    def check_memory(self) -> None:
        """Call before blaming a player that was killed: the kernel may have needed the memory."""
        before, self._memory_kills = self._memory_kills, _memory_kills()
        if self._memory_kills != before:
            raise RunnerError(worded("out_of_memory"))
