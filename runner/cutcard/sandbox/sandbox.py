"""Start processes with the best confinement that this machine allows."""

import contextlib
import json
import operator
import os
import shutil
import signal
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
from .guards import ALL_GUARDS, GUARDS
from .imports import modules_of
from .process import OPEN_FILES, CannotExecute, Caps, Launch, Process

_LONGEST_REPLY = 2**16
_SPARE_BYTES = 2**20
_SPARE_FILES = 100
_TRIAL_BYTES = 2**16
_MOST_KEPT = 768 * 2**20  # the bytes of data in templates, past which idle ones are ended
_WORTH_REUSING = 2**20  # the bytes of a folder
_PROBE_CAPS = Caps(memory=32 * 2**20, threads=4, disk=2**16, log=2**12)


class Launcher:
    """Starts processes on any system, but cannot confine them."""

    layers: Sequence[str] = ("polling of memory, threads and disk",)
    modules: frozenset[str] = frozenset()  # the top-level ones that its processes begin with
    can_confine_itself = False

    def start(self, launch: Launch, folder: Path, confined: bool) -> Process:
        from .portable import PortableProcess

        return PortableProcess(launch, folder, confined)


class Template(Launcher):
    """The runner's side of `linux/template.py`."""

    def __init__(self, work: Path, masks: dict[str, str], home: str) -> None:
        self.running = 0  # how many of its processes have yet to be reaped
        self._channel, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._errors = tempfile.TemporaryFile(dir=work)  # noqa: SIM115 (`close` closes it)
        with theirs:
            command = environment.python_running("cutcard.sandbox.linux.template", "main()")
            self._process = subprocess.Popen(
                [*command, str(theirs.fileno()), str(work), json.dumps(masks)],
                env=environment.for_template(),
                cwd=home,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._errors,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # so that it outlasts Ctrl-C just long enough to tidy up
            )
        self.load("cutcard.sdk._host")
        self._bare = self.memory

    def load(self, name: str, is_vouched_for: bool = True, confined: bool = False) -> None:
        """Import it for all later processes. If that raises RunnerError, the template has ended."""
        reply = self.request({"load": name, "is_vouched_for": is_vouched_for, "confined": confined})
        self.layers, self.can_confine_itself = reply["layers"], reply["can_confine_itself"]
        self.modules, self.memory = frozenset(reply["modules"]), reply["memory"]

    def request(self, message: dict[str, Any], pipes: list[int] | None = None) -> Any:
        with contextlib.suppress(ConnectionError):
            socket.send_fds(self._channel, [json.dumps(message).encode()], pipes or [])
            if data := self._channel.recv(_LONGEST_REPLY):
                reply = json.loads(data)
                self.running += ("pid" in reply) - ("reap" in message)
                return reply
        with contextlib.suppress(OSError):  # It is ending, and what a library started must too.
            os.waitid(os.P_PID, self._process.pid, os.WEXITED | os.WNOWAIT)
            os.killpg(self._process.pid, signal.SIGKILL)
        status = self._process.wait()
        self._errors.seek(max(self._errors.seek(0, os.SEEK_END) - _LONGEST_REPLY, 0))
        said = self._errors.read().decode(errors="replace").strip().splitlines()
        why = one_line(said[-1], 300) if said and status >= 0 else f"status {status}"
        raise RunnerError(f"the process that starts players has died: {why}")

    def start(self, launch: Launch, folder: Path, confined: bool) -> Process:
        from .linux.client import LinuxProcess

        launch = replace(launch, libraries=tuple(map(operator.sub, self.memory, self._bare)))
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
        self._templates: dict[object, Template] = {}  # by what they import; the latest used last
        # Features to do without, such as CUTCARD_MASK=seccomp,landlock=2, to test the fallbacks.
        pairs = (x.strip().partition("=") for x in os.environ.get("CUTCARD_MASK", "").split(","))
        self._masks = {name: value for name, _, value in pairs if name}
        self._work = Path(tempfile.mkdtemp(prefix="cutcard-")).resolve()
        self.callback(folders.remove, str(self._work))
        self._spares: list[Any] = []
        self.callback(lambda: [each.discard() for each in self._spares])
        try:
            self._work.chmod(0o711)  # seats with their own user ids may pass, but not look
            is_linux = sys.platform == "linux" and "linux" not in self._masks
            self._launcher = self._new_template(str(self._work)) if is_linux else Launcher()
        except BaseException:
            self.close()
            raise
        self.layers = [*self._launcher.layers] if confined else []

    @cached_property
    def guards(self) -> tuple[str, ...]:
        """The names of the guards that held when they were tried."""
        return self.self_test() if self.confined else ()

    def self_test(self, with_connection: bool = False) -> tuple[str, ...]:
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
            if with_connection:
                caller = self.start(replace(launch, connects=0))
                with contextlib.closing(caller), contextlib.suppress(Ended, Overrun, RunnerError):
                    order = f"{['connection', *targets]!a}\n".encode()
                    reply = Conversation(caller, lambda: None).exchange(order, Allowance(30, 30))
                    held |= {"connection"} if caller.is_relayed and reply == b"refused" else set()
            if "fork" in held:  # or a child could leave the process group
                rival.cut_lifeline()
                with contextlib.suppress(Overrun):
                    Conversation(rival, lambda: None).wait_for_end(Allowance(cpu=5, with_sleep=1))
                    held.add("survivors")
        return tuple(name for name in ALL_GUARDS if name in held)

    def start(self, launch: Launch) -> Process:
        self.check_room(launch.caps.disk)
        if self._can_be_forked(launch):
            launch = replace(launch, main="cutcard.sdk._script")
        elif not launch.python:
            return self._start(launch, self._launcher, self.confined)
        return self._start(launch, self._launcher_for(launch, "", self.confined), self.confined)

    def _can_be_forked(self, launch: Launch) -> bool:
        """Whether it is a command that runs a Python file, whose modules a template cannot hide."""
        program, file = (*launch.arguments, "")[:2]
        if launch.may_fork or program != sys.executable or not file.endswith(".py"):
            return False
        if launch.connects is not None:  # a template that is confined has refused sockets for good
            return False
        return self._launcher.modules.isdisjoint(modules_of(launch.files, launch.arguments).own)

    def start_apart(self, launch: Launch, confined: bool) -> Process:
        """An engine or a stored plugin, from a template that no player comes from."""
        launch = replace(launch, caps=replace(launch.caps, processes=1))
        return self._start(launch, self._launcher_for(launch, launch.main, confined), confined)

    def new_folder(self, files: Path) -> folders.Folder:
        """For one process after another. The caller closes it."""
        path = folders.new(self._work, files)
        return folders.Folder(path, folders.fill(path, str(files)))

    def seats_folder(self, snapshot: Path, confined: bool, watch: bool = False) -> folders.Folder:
        """As `new_folder`, but one that is large, or is to be watched, is a spare if it can be."""
        # Without seccomp, a player could write unseen through a link.
        can_watch = "seccomp" in self.layers if confined else isinstance(self._launcher, Template)
        listed = folders.listing(str(snapshot))
        watch |= sum(cost for cost, _ in listed.values()) > _WORTH_REUSING
        if can_watch and watch and {folders.REACHES_UP, folders.SECOND_NAMES}.isdisjoint(listed):
            from .linux.spares import lend  # only now, since `ctypes` is slow to load

            if spare := lend(self._spares, self._work, str(snapshot), may_chmod=not confined):
                return spare
        return self.new_folder(snapshot)

    def _start(self, launch: Launch, launcher: Launcher, confined: bool) -> Process:
        try:
            with contextlib.ExitStack() as stack:
                if not (folder := launch.folder):
                    # With libraries, it is slow to look among its mappings for deleted files.
                    watch = confined and launcher is not self._launcher
                    folder = self.seats_folder(launch.files, confined, watch)
                    stack.callback(folder.close)
                launch = replace(launch, folder=folder)
                process = launcher.start(launch, Path(folder.path), confined)
                process.tidy_up = stack.pop_all().close
                return process
        except OSError as error:
            raise RunnerError(f"could not start a player: {error}") from error

    def _launcher_for(self, launch: Launch, ours: str, confined: bool) -> Launcher:
        """Only its own files decide, so that it plays alike whatever its classmates import."""
        _, own, libraries = modules_of(launch.files, launch.arguments, launch.caller)
        # A family is weighed by its share of each page, which would depend on its rival's.
        if confined and (launch.caps.processes > 1 or not self._launcher.can_confine_itself):
            libraries = ()
        launcher = self._having(ours, libraries, confined)
        hides_its_own = own & launcher.modules - self._launcher.modules
        return self._having(ours, (), confined) if hides_its_own else launcher

    def _having(self, ours: str, libraries: tuple[str, ...], confined: bool) -> Launcher:
        """`ours` is a module of cutcard's that no player's template has, if one is needed."""
        if not (ours or libraries) or not isinstance(self._launcher, Template):
            return self._launcher
        if not (template := self._templates.pop(key := (ours, libraries, confined), None)):
            for idle in [each for each in self._templates if not self._templates[each].running]:
                if sum(each.memory[0] for each in self._templates.values()) > _MOST_KEPT:
                    self._templates.pop(idle).close()
            template = self._loaded(*key)
        return self._templates.setdefault(key, template)

    def _loaded(self, ours: str, libraries: tuple[str, ...], confined: bool) -> Template:
        """A library that fails here is left for the player to import, who will see why."""
        template = self._new_template(tempfile.mkdtemp(dir=self._work))
        if ours:
            template.load(ours)
        for name in libraries:
            try:
                template.load(name, is_vouched_for=False, confined=confined)
            except RunnerError:
                template.close()
                self.check_memory()
                others = tuple(each for each in libraries if not f"{each}.".startswith(f"{name}."))
                return self._loaded(ours, others, confined)
        return template

    def _new_template(self, home: str) -> Template:
        return self.enter_context(contextlib.closing(Template(self._work, self._masks, home)))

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
