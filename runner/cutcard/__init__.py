"""cutcard: a sandboxed tournament runner.

The names below are the Python API. They are imported on first use, because this file also
runs in every player's sandbox, where the rest of the package cannot be read.
"""

__version__ = "2.0.0"

_HOMES = {
    "ConfigError": "core.errors",
    "CutcardError": "core.errors",
    "RunnerError": "core.errors",
    "Standing": "league.scoring.standings",
    "Standings": "league.scoring.standings",
    "UnfinishedError": "league.run",
    "load_league": "load",
    "read_standings": "league.scoring.standings",
    "run_league": "league.run",
}
__all__ = [
    "ConfigError",
    "CutcardError",
    "RunnerError",
    "Standing",
    "Standings",
    "UnfinishedError",
    "load_league",
    "read_standings",
    "run_league",
]

TYPE_CHECKING = False  # importing `typing` would slow every start
if TYPE_CHECKING:
    from .core.errors import ConfigError, CutcardError, RunnerError
    from .league.run import UnfinishedError, run_league
    from .league.scoring.standings import Standing, Standings, read_standings
    from .load import load_league
else:

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'cutcard' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f"cutcard.{_HOMES[name]}"), name)
