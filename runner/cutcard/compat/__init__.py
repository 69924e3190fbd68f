"""All that exists only so that earlier releases' plugins, match ids and results keep working.

Nothing here is needed to understand today's cutcard. Any layer may call into it.
"""

from pathlib import Path


def older_modules(package: str) -> str:
    """The folder of a package's modules that only hold names which have since moved."""
    return str(Path(__file__).with_name("homes") / package.rpartition(".")[2])
