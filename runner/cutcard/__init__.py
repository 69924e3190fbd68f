"""cutcard: a sandboxed tournament runner.

The names below are the Python API. They are imported on first use, because this file also
runs in every player's sandbox, where the rest of the package cannot be read.
"""

__version__ = "1.2.0"

_HOMES = {
    "ConfigError": "core.errors",
    "CutcardError": "core.errors",
    "RunnerError": "core.errors",
    "Standing": "scoring.standings",
    "Standings": "scoring.standings",
    "UnfinishedError": "running.run",
    "load_league": "league.config",
    "read_standings": "scoring.standings",
    "run_league": "running.run",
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
    from .league.config import load_league
    from .running.run import UnfinishedError, run_league
    from .scoring.standings import Standing, Standings, read_standings
else:

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'cutcard' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f"cutcard.{_HOMES[name]}"), name)
