"""The longer things that a match may have to say, which are read only when one is needed."""

from functools import cache
from pathlib import Path

import orjson

_wordings = cache(lambda: orjson.loads(Path(__file__).with_name("wording.json").read_bytes()))


def worded(key: str, /, **facts: object) -> str:
    return str(_wordings()[key]).format(**facts)
