"""The tests that come with cutcard, given through the same hook as a plugin's."""

from __future__ import annotations

import sys

from cutcard.core import hookimpl
from cutcard.plugins import Registry

from .automatic import Beats, Loads, NoFaults, Score, WinRate
from .criterion import RubricTest
from .manual import Manual
from .rank import Rank
from .tests import Tests


@hookimpl
def cutcard_rubric_tests() -> list[RubricTest]:
    return [Loads(), NoFaults(), Beats(), Score(), WinRate(), Rank(), Tests(), Manual()]


def tests_in(registry: Registry) -> dict[str, RubricTest]:
    return registry.collect("cutcard_rubric_tests", [sys.modules[__name__]])
