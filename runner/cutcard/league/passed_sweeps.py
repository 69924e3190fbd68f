"""The sweeps that players have passed, so that `check` need not put an unchanged one through them.

Sweeps are most of a check. The other trials are always played, so what is said of a player's
time and memory is fresh. A fault is never remembered: it is found anew, with its traceback.
"""

import json
import os
import site
import sys
from dataclasses import astuple
from functools import cache

from cutcard.match.result import Usage
from cutcard.match.spec import MatchSpec
from cutcard.programs.cache import code_version, users_cache


def recall(spec: MatchSpec) -> Usage | None:
    """What the player used, if it has passed this very match on this very installation."""
    kept = users_cache().get(_key(spec), [spec.id, _installation()])
    return Usage(*json.loads(kept)) if kept else None


def remember(spec: MatchSpec, usage: Usage) -> None:
    users_cache().put(_key(spec), json.dumps(astuple(usage)).encode(), [spec.id, _installation()])


def _key(spec: MatchSpec) -> object:
    """Each edit of a player takes the place of the last, so that the cache does not grow."""
    return ["sweep", spec.terms.digest, spec.deal, [seat.id for seat in spec.seats]]


@cache
def _installation() -> str:
    """Installing, upgrading or removing a package changes the time of the folder that holds it."""
    folders = filter(os.path.isdir, [*site.getsitepackages(), site.getusersitepackages()])
    times = [(folder, os.stat(folder).st_mtime_ns) for folder in folders]
    return repr([code_version(), sys.version, times])
