"""Boot Debian's kernels under emulation, with no network, and try the sandbox on each.

It needs Debian, QEMU and cpio, but not root. Packages come from this machine's own sources for apt
and pip, and are only unpacked. Further arguments, such as `-k refuses`, go to pytest.
"""

import argparse
import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
CACHE = ROOT / ".venv" / "kernels"
# For each: Debian's name for it, QEMU's options, the kernel's, and how files should be confined.
MACHINES = {
    "x86_64": ("amd64", "-cpu Nehalem", "console=ttyS0 lsm=yama", "mount namespaces"),
    "aarch64": ("arm64", "-machine virt -cpu cortex-a72", "console=ttyAMA0", "Landlock"),
}
PACKAGES = (
    "bash busybox coreutils dash default-jdk-headless gcc libc6-dev make media-types mount python3"
    " util-linux"
)
UNUSED = ("*/share/doc", "*/share/man", "*/share/locale", "*/jmods", "*/modules/*/kernel")
INIT = """#!/bin/sh
export PATH=/usr/bin:/usr/sbin:/usr/lib/jvm/default-java/bin LANG=C.UTF-8 HOME=/root
mount -t proc proc /proc; mount -t sysfs sysfs /sys; mount -t devtmpfs dev /dev
mkdir /dev/shm; mount -t tmpfs tmpfs /dev/shm; mount -t tmpfs -o nosuid,nodev tmpfs /tmp
ln -s /proc/self/fd /dev/fd
busybox ip link set lo up
cd /cutcard
python3 -u tests/on_a_kernel.py && echo "all passed"
busybox poweroff -f
"""


def call(*command, **options):
    return subprocess.run([*map(str, command)], check=True, **options)


def unpack_debian(architecture, top):
    state = CACHE / architecture
    for name in ("lists/partial", "archives/partial"):
        (state / name).mkdir(parents=True, exist_ok=True)
    settings = {
        "APT::Architecture": architecture,
        "APT::Architectures": architecture,
        "APT::Install-Recommends": "false",
        "APT::Sandbox::User": "root",  # as its own user may not reach the checkout
        "Debug::NoLocking": "true",
        "Dir::Cache": state,
        "Dir::State": state,
        "Dir::State::status": os.devnull,
    }
    apt = ["apt-get", "-qqy", *(f"-o{name}={value}" for name, value in settings.items())]
    call(*apt, "update")
    call(*apt, "autoclean")
    call(*apt, "install", "--download-only", f"linux-image-cloud-{architecture}", *PACKAGES.split())
    for name in ("bin", "sbin", "lib", "lib64"):
        (top / "usr" / name).mkdir(parents=True)
        (top / name).symlink_to(f"usr/{name}")
    for package in sorted(state.glob("archives/*.deb")):
        files = call("dpkg-deb", "--fsys-tarfile", package, stdout=subprocess.PIPE).stdout
        excluded = [f"--exclude={each}" for each in UNUSED]
        call("tar", "-xC", top, "--keep-directory-symlink", *excluded, input=files)
    for name in ("proc", "sys", "dev", "tmp", "root", "etc/alternatives"):
        (top / name).mkdir(exist_ok=True)
    # What the packages' scripts would have made.
    (top / "etc/alternatives/cc").symlink_to("/usr/bin/gcc")
    (top / "usr/bin/cc").symlink_to("/etc/alternatives/cc")
    (top / "etc/passwd").write_text("root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/:/bin/sh\n")
    (top / "etc/hosts").write_text("127.0.0.1 localhost\n::1 localhost\n")


def install_cutcard(machine, top):
    python = (top / "usr/bin/python3").readlink().name
    platforms = [f"--platform=manylinux{each}_{machine}" for each in ("2014", "_2_28", "_2_34")]
    target = ["--target", top / f"usr/local/lib/{python}/dist-packages", "--only-binary=:all:"]
    target += [f"--python-version={python.removeprefix('python')}", *platforms]
    call(sys.executable, "-m", "pip", "install", "-qq", *target, ROOT, "hypothesis", "numpy")
    for name in ("tests", "runner", "configs", "contestants"):
        unused = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / name, top / "cutcard" / name, ignore=unused)
    shutil.copy(ROOT / "pyproject.toml", top / "cutcard")
    for folder in (top / "usr/lib" / python, top / "cutcard"):  # which is slow under emulation
        compileall.compile_dir(folder, quiet=2, stripdir=str(top), prependdir="/")


def build(machine, top, orders):
    unpack_debian(MACHINES[machine][0], top)
    install_cutcard(machine, top)
    (top / "cutcard/orders.json").write_text(json.dumps(orders | {"way": MACHINES[machine][3]}))
    (top / "init").write_text(INIT)
    (top / "init").chmod(0o755)


def passes(machine, top, kernel):
    _, hardware, options, _ = MACHINES[machine]
    image = top.with_name("image")
    call("sh", "-c", f"find . | cpio --quiet -o -H newc -R 0:0 >'{image}'", cwd=top)
    command = [f"qemu-system-{machine}", *hardware.split(), "-m", "4G", "-nic", "none"]
    # Its clock counts instructions, so the tests' time limits do not depend on this machine's load.
    command += [
        "-icount",
        "shift=0,sleep=off",
        "-no-reboot",
        "-display",
        "none",
        "-serial",
        "stdio",
    ]
    command += ["-kernel", kernel or max(top.glob("boot/vmlinuz-*")), "-initrd", image]
    # With fixed addresses, QEMU need not translate Python again each time that it starts.
    command += ["-append", f"{options} quiet panic=-1 norandmaps mitigations=off init_on_alloc=0"]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes, text=True, errors="replace") as qemu:
        said = []
        for line in qemu.stdout:
            said.append(line.strip())
            print(f"{machine}: {line.rstrip()}", flush=True)
    return "all passed" in said


def main():
    from on_a_kernel import marks

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--machine", choices=MACHINES, help="boot only this one")
    parser.add_argument("--kernel", help="a kernel's image, in place of Debian's")
    options, for_pytest = parser.parse_known_args()
    os.umask(0o022)
    orders, failed = {"marks": marks(), "pytest": for_pytest}, []
    for machine in [options.machine] if options.machine else MACHINES:
        with tempfile.TemporaryDirectory() as folder:
            build(machine, top := Path(folder, "top"), orders)
            failed += [] if passes(machine, top, options.kernel) else [machine]
    sys.exit(f"failed on {' and '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
