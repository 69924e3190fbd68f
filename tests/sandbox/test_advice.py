"""The advice fits the machine."""

import errno
import os
import sys

import pytest

from cutcard.sandbox import guards
from cutcard.sandbox.linux import landlock

FILES = ["read", "rivals", "write", "processes"]
RHEL_9 = "5.14.0-427.el9.x86_64"


@pytest.fixture
def told(monkeypatch, tmp_path):
    """What is said on a machine that is described by these facts."""

    def on(missing=FILES, release=RHEL_9, version="#1", system="linux", off=False, files=None):
        for name, text in (files or {}).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        with monkeypatch.context() as patch:
            patch.delenv("CUTCARD_MASK", raising=False)
            patch.setattr(guards, "_SETTINGS", tmp_path)
            patch.setattr(guards, "worded", lambda key, **facts: (key, *facts.values()))
            patch.setattr(landlock, "abi", lambda: -errno.EOPNOTSUPP if off else -errno.ENOSYS)
            facts = os.uname_result(("Linux", "", release, version, "riscv64"))
            patch.setattr(os, "uname", lambda: facts)
            patch.setattr(sys, "platform", system)
            return [*guards.advice(guards.GUARDS.keys() - missing)]

    return on


@pytest.mark.parametrize(
    ("machine", "wanted"),
    [
        ({"system": "darwin"}, ("advice_macos",)),
        ({"system": "win32"}, ("advice_windows",)),
        ({"version": "#1 SMP Sun Jan 10 15:06:54 PST 2016"}, ("advice_gvisor",)),
        ({"missing": ["write", "network"]}, ("advice_seccomp", "riscv64")),
        ({"missing": ["disk"]}, ("advice_proc",)),
    ],
)
def test_each_kind_of_machine_hears_only_of_its_own_way(told, machine, wanted):
    assert told(**machine) == [wanted]


def test_only_the_settings_that_are_off_are_named(told):
    files = {
        "user/max_user_namespaces": "0\n",
        "user/max_net_namespaces": "0\n",
        "user/max_pid_namespaces": "63000\n",
        "kernel/unprivileged_userns_clone": "1\n",
    }
    assert told(files=files) == [
        ("advice_files", RHEL_9),
        ("advice_sysctl", "user.max_user_namespaces=15000 user.max_net_namespaces=15000"),
        ("advice_no_landlock",),
    ]


def test_a_landlock_that_is_switched_off_is_recognised(told):
    assert told(off=True)[1:] == [("advice_namespaces", ""), ("advice_landlock_off",)]
