"""Java players, from source or from class files."""

from cutcard.core import hookimpl
from cutcard.programs.runtime import Runtime

from .runtime import Java


@hookimpl
def cutcard_runtimes() -> list[Runtime]:
    return [Java()]
