import compileall
import gc
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from forking_workers import use_nurseries

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
pytest.register_assert_rewrite("helpers", "courses", "tutorials")
collect_ignore = ["stores"]  # the test files there are for marking students


def pytest_configure(config):
    config.addinivalue_line("markers", "needs(*programs): skipped without them, except in CI")
    # Under PYTHONDONTWRITEBYTECODE, each process that a test starts would compile cutcard anew.
    compileall.compile_dir(Path(__file__).parents[1] / "runner", quiet=2)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What the tests import lasts to the end, so the collector need never look through it."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        for program in marker.args:
            if not shutil.which(program):
                give_up = pytest.fail if os.environ.get("CI") else pytest.skip
                give_up(f"{program} is not installed")


@pytest.fixture(scope="session", autouse=True)
def _forked_workers():
    use_nurseries(2)


@pytest.fixture(scope="session")
def sandboxes():
    from cutcard.sandbox.sandbox import Sandbox

    with Sandbox(confined=True) as confined, Sandbox(confined=False) as free:
        yield {True: confined, False: free}


@pytest.fixture
def arena(tmp_path, sandboxes):
    from helpers import Arena

    return Arena(tmp_path, sandboxes)
