"""An older home of this name, which plugins may import it from."""

from cutcard.runtimes.runtime import Runtime

__all__ = ["Runtime"]
