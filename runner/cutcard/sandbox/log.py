"""What a process wrote to stderr, in bounded memory."""

from __future__ import annotations


class Log:
    """Keeps the start and the end: the first error and the last words are what people need."""

    def __init__(self, cap: int) -> None:
        self._half = cap // 2
        self._head = bytearray()
        self._tail = bytearray()
        self._total = 0
        self._told = 0

    def add(self, data: bytes) -> None:
        self._total += len(data)
        room = self._half - len(self._head)
        self._head += data[:room]
        self._tail += data[room:]
        del self._tail[: -self._half]

    def news(self) -> str:
        """What was added since the last call, as far as it has been kept."""
        fresh, self._told = self._total - self._told, self._total
        kept = self._head + self._tail
        if self._total > len(kept):
            fresh = min(fresh, len(self._tail))
        return kept[len(kept) - fresh :].decode(errors="backslashreplace")

    def text(self) -> str:
        lost = self._total - len(self._head) - len(self._tail)
        notice = (
            f"\n[cutcard: the log is capped; {lost:,} bytes are left out here]\n" if lost else ""
        )
        return (self._head + notice.encode() + self._tail).decode(errors="backslashreplace")
