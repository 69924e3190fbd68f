"""The advice fits the machine."""

import os
import sys

import pytest

from cutcard.sandbox import advice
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
            patch.setattr(advice, "_SETTINGS", tmp_path)
            patch.setattr(advice, "_SIGNS_OF_A_CONTAINER", [tmp_path / ".dockerenv"])
            patch.setattr(advice, "worded", lambda key, **facts: (key, *facts.values()))
            patch.setattr(landlock, "is_switched_off", lambda: off)
            facts = os.uname_result(("Linux", "", release, version, "riscv64"))
            patch.setattr(os, "uname", lambda: facts)
            patch.setattr(sys, "platform", system)
            return [*advice.advice(missing)]

    return on


@pytest.mark.parametrize(
    ("machine", "wanted"),
    [
        ({"system": "darwin"}, ("advice_macos",)),
        ({"system": "win32"}, ("advice_windows",)),
        ({"version": "#1 SMP Sun Jan 10 15:06:54 PST 2016"}, ("advice_gvisor",)),
        ({"release": "4.4.0-19041-Microsoft"}, ("advice_wsl_1",)),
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
        "kernel/apparmor_restrict_unprivileged_userns": "0\n",
    }
    assert told(files=files) == [
        ("advice_files", RHEL_9),
        ("advice_sysctl", "user.max_user_namespaces=15000 user.max_net_namespaces=15000"),
        ("advice_no_landlock",),
    ]


def test_a_container_and_a_landlock_that_is_switched_off_are_recognised(told):
    assert told()[1] == ("advice_namespaces",)
    said = told(off=True, files={".dockerenv": ""})
    assert said[1:] == [("advice_container",), ("advice_landlock_off",)]
