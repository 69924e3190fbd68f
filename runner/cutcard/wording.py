"""Read wording.toml, which has the wording of each note and of the longer messages."""

from functools import cache
from pathlib import Path


@cache
def wordings() -> dict[str, dict[str, str]]:
    import tomllib  # only now, since most processes never word anything

    return tomllib.loads(Path(__file__).with_name("wording.toml").read_text(encoding="utf-8"))
