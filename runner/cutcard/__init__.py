"""cutcard: a sandboxed tournament runner.

The names below are the Python API. They are imported on first use, because this file also
runs in every player's sandbox, where the rest of the package cannot be read.
"""

__version__ = "2.0.0"

__all__ = ["ConfigError", "CutcardError", "RunnerError", "UnfinishedError"]
__all__ += ["Standing", "Standings", "load_league", "read_standings", "run_league"]

TYPE_CHECKING = False  # importing `typing` would slow every start
if TYPE_CHECKING:
    from .core.text import ConfigError, CutcardError, RunnerError
    from .league.run import UnfinishedError, run_league
    from .league.scoring.standings import Standing, Standings, read_standings
    from .load import load_league
else:

    def __getattr__(name):
        from importlib import import_module

        homes = ("core.text", "league.scoring.standings", "league.run", "load")
        for home in homes if name in __all__ else ():
            if hasattr(module := import_module(f"cutcard.{home}"), name):
                return getattr(module, name)
        raise AttributeError(f"module 'cutcard' has no attribute {name!r}")
