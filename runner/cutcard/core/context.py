"""Who does a command's work, and who hears how it goes. None of it changes a result."""

from collections.abc import Callable
from dataclasses import dataclass, field

from .errors import ConfigError
from .notes import Notes

Progress = Callable[[str, int, int], None]  # what is being done, how many are done, out of how many


@dataclass(frozen=True)
class Context:
    jobs: int = 1
    cluster: str | None = None  # the address of a Dask scheduler
    progress: Progress = lambda *_: None
    notes: Notes = field(default_factory=Notes)

    def __post_init__(self) -> None:
        if self.jobs < 1:
            raise ConfigError(f"jobs must be at least 1, not {self.jobs}")
