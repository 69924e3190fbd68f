"""seccomp: which system calls a process may make. One with no rule here fails with ENOSYS."""

import ctypes
import errno
import fcntl
import json
import os
import struct
import termios
from collections.abc import Sequence

from . import libc

Code = list[tuple[int, int, int, int]]  # classic BPF: operation, jump if true, if false, operand

_LOAD, _AND, _JUMP_IF_EQUAL, _JUMP_IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_ALLOW: Code = [(_RETURN, 0, 0, 0x7FFF0000)]
_KILL: Code = [(_RETURN, 0, 0, 0x80000000)]
_OWN_PID = 0x7E57AB1E  # a placeholder, replaced in each process

# Each one's column in syscalls.json, and the AUDIT_ARCH value that seccomp reports.
ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

# The numbers are from the kernel's headers, with null where aarch64 has no such call.
with open(os.path.join(os.path.dirname(__file__), "syscalls.json"), "rb") as _file:
    _GROUPS: dict[str, dict[str, list[int | None]]] = json.load(_file)
NUMBERS = {name: numbers for group in _GROUPS.values() for name, numbers in group.items()}

_CLONE_THREAD, _CLONE_NAMESPACES, _CLONE_PARENT = 0x10000, 0x7E020000, 0x8000
_CLONE_VM, _CLONE_UNTRACED = 0x100, 0x800000
_CLONE_VFORK = 0x4000  # its caller seems to be waiting for a disk, which the clock does not charge
_MAP_SHARED_ANONYMOUS, _MAP_GROWSDOWN = 0x21, 0x100
_AF_UNIX, _SOCK_STREAM = 1, 1
_PR_SET_NAME, _PR_GET_NAME = 15, 16
_F_OFD_GETLK, _F_OFD_SETLK, _F_OFD_SETLKW = (36, 37, 38)  # not every Python's fcntl has these

FORKING = ("refused", "free", "traced")  # for one process, for a build, and for `family.py`
SIGNALS, SHARES_MEMORY = 1, 2  # why a call is sent to the tracer
_TRACE_SIGNAL: Code = [(_RETURN, 0, 0, 0x7FF00000 | SIGNALS)]
_TRACE_SHARING: Code = [(_RETURN, 0, 0, 0x7FF00000 | SHARES_MEMORY)]


def _fail(number: int) -> Code:
    return [(_RETURN, 0, 0, 0x00050000 | number)]


def _if(argument: int, values: Sequence[int], then: Code, otherwise: Code, mask: int = 0) -> Code:
    """Branch on the low 32 bits of an argument, which are all that the kernel reads of these."""
    code = [(_LOAD, 0, 0, 16 + 8 * argument)]
    if mask:
        code.append((_AND, 0, 0, mask))
    for index, value in enumerate(values, 1):
        code.append((_JUMP_IF_EQUAL, len(values) - index + len(otherwise), 0, value))
    return code + otherwise + then


def _policy(forking: str, truncation_guarded: bool) -> list[tuple[str, Code]]:
    refuse, pretend, missing = _fail(errno.EPERM), _fail(0), _fail(errno.ENOSYS)
    fcntl_harmless = [fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD]
    fcntl_harmless += [fcntl.F_GETFL, fcntl.F_SETFL, fcntl.F_GETLK, _F_OFD_GETLK]
    fcntl_locks = [fcntl.F_SETLK, fcntl.F_SETLKW, _F_OFD_SETLK, _F_OFD_SETLKW]
    ioctl_harmless = [termios.FIONREAD, termios.FIONBIO, termios.FIOCLEX, termios.FIONCLEX]
    clone_flags = _CLONE_NAMESPACES | _CLONE_PARENT | _CLONE_UNTRACED
    thread_flags = clone_flags | _CLONE_THREAD | _CLONE_VFORK
    kinds = [0, _CLONE_VM | _CLONE_THREAD, _CLONE_VM | _CLONE_VFORK]  # fork, a thread, and vfork
    if_plain_clone = _if(0, kinds, _ALLOW, refuse, mask=thread_flags | _CLONE_VM)
    if_thread = _if(0, [_CLONE_THREAD], _ALLOW, refuse, mask=thread_flags)
    if_itself = _if(0, [0, _OWN_PID], _ALLOW, missing)
    if_stream = _if(1, [_SOCK_STREAM], _ALLOW, refuse, mask=0xF)
    unless_stack = _if(3, [0], _ALLOW, refuse, mask=_MAP_GROWSDOWN)
    signal_another = share_memory = refuse
    if forking == "traced":
        signal_another, share_memory = _TRACE_SIGNAL, _TRACE_SHARING
    shared = _MAP_SHARED_ANONYMOUS

    def opening(flags: int) -> Code:
        """Old Landlock lets O_TRUNC empty any file that may be read."""
        if truncation_guarded:
            return _ALLOW
        truncating = [os.O_TRUNC, os.O_TRUNC | os.O_ACCMODE]
        return _if(flags, truncating, refuse, _ALLOW, mask=os.O_TRUNC | os.O_ACCMODE)

    return [
        # These touch only the caller's own state, or files that Landlock has let it open.
        (" ".join(_GROUPS["harmless"]), _ALLOW),
        # Landlock does not cover these, and shutil.copy and SQLite fail if they are refused. So
        # they report success and do nothing. So does syncing, as no scratch folder is kept.
        # Build tools also reset their ids, and give each command a process group of its own.
        (" ".join(_GROUPS["pretended"]), pretend),
        (" ".join(_GROUPS["unsupported"]), _fail(errno.EOPNOTSUPP)),
        # "Operation not permitted" says more to a student than "Function not implemented".
        (" ".join(_GROUPS["refused"]), refuse),
        ("open", opening(1)),
        ("openat", opening(2)),
        ("truncate", _ALLOW if truncation_guarded else refuse),
        ("fork vfork", refuse if forking == "refused" else _ALLOW),
        ("clone", if_thread if forking == "refused" else if_plain_clone),
        ("kill tgkill", _if(0, [0, _OWN_PID], _ALLOW, signal_another)),
        ("prlimit64", _if(0, [0, _OWN_PID], _ALLOW, refuse)),
        # glibc asks about other threads too, and carries on only if the answer is ENOSYS.
        ("sched_getaffinity sched_getparam sched_getscheduler", if_itself),
        # Shared anonymous memory, or any that is mapped as a stack, would escape RLIMIT_DATA.
        ("mmap", _if(3, [shared], share_memory, unless_stack, mask=shared)),
        # asyncio needs a pair. A connected stream cannot be pointed anywhere else.
        ("socketpair", _if(0, [_AF_UNIX], if_stream, refuse)),
        ("fcntl", _if(1, fcntl_harmless, _ALLOW, _if(1, fcntl_locks, pretend, refuse))),
        ("ioctl", _if(1, ioctl_harmless, _ALLOW, _fail(errno.ENOTTY))),
        ("prctl", _if(0, [_PR_SET_NAME, _PR_GET_NAME], _ALLOW, _fail(errno.EINVAL))),
    ]


def architecture() -> tuple[int, int] | None:
    is_64_bit = struct.calcsize("P") == 8
    return ARCHITECTURES.get(os.uname().machine) if is_64_bit else None


def compile_filter(target: tuple[int, int], forking: str, truncation_guarded: bool) -> bytes:
    column, audit_arch = target
    verdicts = {
        number: verdict
        for names, verdict in _policy(forking, truncation_guarded)
        for name in names.split()
        if (number := NUMBERS[name][column]) is not None
    }
    runs: list[tuple[int, Code]] = []  # of calls with one verdict, each by its first number
    for number in range(max(verdicts) + 2):
        verdict = verdicts.get(number, _fail(errno.ENOSYS))
        if not runs or verdict != runs[-1][1]:
            runs.append((number, verdict))
    code: Code = [(_LOAD, 0, 0, 4), (_JUMP_IF_EQUAL, 1, 0, audit_arch), *_KILL, (_LOAD, 0, 0, 0)]
    return b"".join(struct.pack("HBBI", *instruction) for instruction in code + _search(runs))


def _search(runs: list[tuple[int, Code]]) -> Code:
    """By halves, since the kernel tries a new filter on every call, whenever a player starts."""
    if len(runs) == 1:
        return runs[0][1]
    middle = len(runs) // 2
    lower = _search(runs[:middle])
    return [(_JUMP_IF_AT_LEAST, len(lower), 0, runs[middle][0]), *lower, *_search(runs[middle:])]


def install(compiled: bytes) -> None:
    program = compiled.replace(struct.pack("I", _OWN_PID), struct.pack("I", os.getpid()))
    address = ctypes.cast(ctypes.c_char_p(program), ctypes.c_void_p).value
    header = struct.pack("HP", len(program) // 8, address)
    libc.prctl(22, 2, header)  # PR_SET_SECCOMP, SECCOMP_MODE_FILTER
