"""A teacher's own code in a process outside the sandbox: an engine, or a file of tests."""

from __future__ import annotations

from typing import Any

import orjson

from cutcard.core.errors import GameError, RunnerError
from cutcard.core.text import duration, printable
from cutcard.sandbox.clock import Allowance, Conversation, Ended, LineTooLong, Overrun
from cutcard.sandbox.process import Launch

from .blame import describe_status
from .room import Room

_LONGEST_LINE = 2**26
_STRETCHES = 10  # how many times its longest wait it may use in all


class Trusted:
    """It runs the module `main` in a copy of a snapshot. `title` names it when it fails."""

    def __init__(self, room: Room, snapshot: str, main: str, title: str) -> None:
        self._room, self._title = room, title
        files, preload = room.snapshots / snapshot, room.spec.terms.preload
        launch = Launch(files, (), room.limits.caps, python=True, main=main, preload=preload)
        self._process = room.sandbox.start_trusted(launch)
        self._conversation = Conversation(self._process, room.patrol, _LONGEST_LINE)
        self._patience = max(room.limits.match, room.limits.start)
        self._allowance = Allowance(self._patience, self._patience)
        self._used = 0.0
        self.received = 0  # in bytes

    def exchange(self, message: object) -> list[Any]:
        conversation = self._conversation
        try:
            line = conversation.exchange(orjson.dumps(message) + b"\n", self._allowance)
        except Overrun:
            patience = duration(self._patience)
            raise self.failure(f"it went for {patience} without calling a player") from None
        except (Ended, LineTooLong):
            status = self._process.stop().status
            raise self.failure(f"its process {describe_status(status)}") from None
        self.received += len(line)
        self._used += conversation.cpu + conversation.sleep
        if self._used > _STRETCHES * self._patience:
            raise self.failure(f"it used more than {duration(_STRETCHES * self._patience)} in all")
        answer: list[Any] = orjson.loads(line)
        if answer[0] == "fail":
            raise self.failure(answer[1])
        return answer

    def failure(self, why: str) -> RunnerError:
        self._room.sandbox.check_disk()
        lines = [f"{self._title} failed, through no player's fault:", why]
        if printed := self.printed().splitlines()[-5:]:
            lines += ["The last that it printed:", *(f"  | {line[:200]}" for line in printed)]
        return GameError("\n".join(lines))

    def printed(self) -> str:
        """Since this was last asked."""
        self._process.catch_up_on_log()
        return printable(self._process.log.news()).replace(f"{self._process.folder}/", "")

    def close(self) -> None:
        self._process.close()
