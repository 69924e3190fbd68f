"""What a confined player may read, besides its own folder."""

import os
import site
import sys

PACKAGE = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
PACKAGE_PARENT = os.path.dirname(PACKAGE)
SDK = (os.path.join(PACKAGE, "__init__.py"), os.path.join(PACKAGE, "sdk"))

# Not the whole of a prefix: people keep their work in /usr/src, /usr/local/var or beside a venv.
_PROGRAM_FOLDERS = ("bin", "lib", "lib64", "libexec", "include", "conf")
with open(os.path.join(os.path.dirname(__file__), "readable.txt"), encoding="utf-8") as _file:
    _SYSTEM = _file.read()
_SETTINGS_OF = ("java", "python", "perl")  # folders in /etc that Debian's runtimes link to


def roots() -> list[str]:
    names = os.listdir("/etc") if os.path.isdir("/etc") else []
    settings = [f"/etc/{name}" for name in names if name.startswith(_SETTINGS_OF)]
    programs = [*_under("/usr"), *_under("/usr/local")]
    return _outermost([*_SYSTEM.split(), *settings, *programs, *python_roots()])


def python_roots() -> list[str]:
    python = [sys.executable, os.path.join(sys.prefix, "pyvenv.cfg"), os.path.dirname(os.__file__)]
    libraries = [os.path.join(sys.base_prefix, name) for name in ("lib", "lib64")]
    return _outermost([*python, *libraries, *_site_folders(), *_of_conda(sys.base_prefix)])


def about_itself(pid: int) -> list[str]:
    """Not its whole folder in /proc, where `net` and `mountinfo` tell of other processes."""
    return [f"/proc/{pid}/{name}" for name in ("stat", "statm", "status", "maps", "smaps_rollup")]


def for_program(path: str) -> tuple[str, ...]:
    """What a program needs to read, if it is installed outside the system's folders."""
    real = os.path.realpath(path)
    folder = os.path.dirname(real)
    wanted = _under(os.path.dirname(folder)) if os.path.basename(folder) == "bin" else [real]
    system = roots()
    return tuple(each for each in _outermost(wanted) if not root_of(each, system))


def root_of(path: str, among: list[str]) -> str | None:
    """The one of `among` that is `path` or holds it."""
    return next((root for root in among if (path + os.sep).startswith(root + os.sep)), None)


def without_cutcard(paths: list[str]) -> tuple[list[str], list[str]]:
    """`paths`, less cutcard's own files, which hold the built-in players' strategies.

    Landlock has no deny rule, so each folder on the way down to cutcard is replaced by its
    other entries. Gives what may be read, and those folders, which may only be listed.
    """
    hidden = _outermost([PACKAGE, *(os.path.join(each, "cutcard") for each in _site_folders())])
    whole, opened, waiting = [], [], list(paths)
    for path in waiting:  # which grows as we go
        if not any(root_of(secret, [path]) for secret in hidden):
            whole.append(path)
        elif path not in hidden:
            opened.append(path)
            waiting += [entry.path for entry in os.scandir(path) if not entry.is_symlink()]
    return whole, opened


def _site_folders() -> list[str]:
    user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    return [*site.getsitepackages(), *user]


def _under(prefix: str) -> list[str]:
    return [*(os.path.join(prefix, name) for name in _PROGRAM_FOLDERS), *_of_conda(prefix)]


def _of_conda(prefix: str) -> list[str]:
    """What conda's programs would find in /usr/share, /etc/ssl or the system's libraries."""
    if not os.path.isdir(os.path.join(prefix, "conda-meta")):
        return []
    compilers = [name for name in os.listdir(prefix) if name.endswith("-conda-linux-gnu")]
    return [os.path.join(prefix, name) for name in ("share", "ssl/openssl.cnf", *compilers)]


def _outermost(paths: list[str]) -> list[str]:
    """Those of `paths` that exist, with links resolved and none inside another."""
    kept: list[str] = []
    for path in sorted({os.path.realpath(path) for path in paths if os.path.exists(path)}):
        if not root_of(path, kept):
            kept.append(path)
    return kept
