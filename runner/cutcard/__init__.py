"""cutcard: a sandboxed tournament runner.

The names below are the Python API. They are imported on first use, because this file also
runs in every player's sandbox, where the rest of the package cannot be read.
"""

__version__ = "2.0.0"

_HOMES = {
    "core.text": ("ConfigError", "CutcardError", "RunnerError"),
    "league.run": ("UnfinishedError", "run_league"),
    "league.scoring.standings": ("Standing", "Standings", "read_standings"),
    "load": ("load_league",),
}

TYPE_CHECKING = False  # importing `typing` would slow every start
if TYPE_CHECKING:
    from .core.text import ConfigError as ConfigError
    from .core.text import CutcardError as CutcardError
    from .core.text import RunnerError as RunnerError
    from .league.run import UnfinishedError as UnfinishedError
    from .league.run import run_league as run_league
    from .league.scoring.standings import Standing as Standing
    from .league.scoring.standings import Standings as Standings
    from .league.scoring.standings import read_standings as read_standings
    from .load import load_league as load_league
else:
    __all__ = sorted(name for names in _HOMES.values() for name in names)

    def __getattr__(name):
        from importlib import import_module

        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"cutcard.{home}"), name)
        raise AttributeError(f"module 'cutcard' has no attribute {name!r}")
