"""The record of a match: its answers, in order. With the deal's seed, that is the whole match.

The stored form is zlib over lines of JSON, each line an array of answers.
"""

import json
import zlib
from collections.abc import Iterator

_ANSWERS_PER_LINE = 4096


class MoveLog:
    """Compresses as it goes, so that a long match takes little more memory than a short one."""

    def __init__(self) -> None:
        self._recent: list[object] = []
        self._compressor = zlib.compressobj()
        self._packed = bytearray()

    def add(self, answer: object) -> None:
        if isinstance(answer, (list, dict)):
            answer = json.loads(json.dumps(answer))  # the game may go on to change its copy
        self._recent.append(answer)
        if len(self._recent) == _ANSWERS_PER_LINE:
            self._pack_recent()

    def close(self) -> bytes:
        self._pack_recent()
        return bytes(self._packed + self._compressor.flush())

    def _pack_recent(self) -> None:
        line = json.dumps(self._recent, separators=(",", ":")) + "\n"
        self._packed += self._compressor.compress(line.encode())
        self._recent.clear()


def read_moves(packed: bytes) -> Iterator[object]:
    for line in zlib.decompress(packed).splitlines():
        yield from json.loads(line)
