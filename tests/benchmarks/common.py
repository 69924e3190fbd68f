"""What the benchmarks share. The machine may be noisy, so they compare within one run."""

import contextlib
import os
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from helpers import (
    BURN,
    CUTCARD,
    ROOT,
    alive,
    betting,
    cutcard,
    league_file,
    player,
    wait_until,
    zipped,
)

__all__ = [
    "BURN",
    "CUTCARD",
    "ROOT",
    "alive",
    "betting",
    "cutcard",
    "league_file",
    "player",
    "wait_until",
    "zipped",
]


@contextlib.contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@contextlib.contextmanager
def on_one_core():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def seconds(action, *arguments, **options):
    began = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - began


def student(number):
    """Players that differ in content and in play, as a class's do."""
    return player(
        f"""
        name = "Student {number}"
        def do_double(self, view): return view.hand.total == {9 + number % 3}
        def hit_me(self, view): return view.hand.total < {12 + number % 7}
        """
    )


def show(what, figure, target=None):
    print(f"{what:68} {figure}{'' if target is None else f'; the target is {target}'}", flush=True)


def main(parts):
    """Run the parts that the command line names, or all of them."""
    for name in sys.argv[1:] or parts:
        parts[name]()
