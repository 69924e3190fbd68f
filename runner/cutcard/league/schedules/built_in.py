"""The schedules that come with cutcard, given through the same hook as a plugin's."""

import sys

from cutcard.core import hookimpl
from cutcard.plugins import Registry

from .fixed import Balanced, Gauntlet, RoundRobin
from .knockout import Knockout
from .schedule import Schedule
from .swiss import Swiss


@hookimpl
def cutcard_schedules() -> list[Schedule]:
    return [RoundRobin(), Balanced(), Gauntlet(), Swiss(), Knockout()]


def schedules_in(registry: Registry) -> dict[str, Schedule]:
    return registry.collect("cutcard_schedules", [sys.modules[__name__]])
