"""Keep one player's odd answer from counting as its rival's fault.

An engine may read a move that is a stand-in, accept it, and tell the rival of it. The rival gets
an inert object, and fails on it. Agents go to rivals too, inside boards, but nobody needs those.
"""

from __future__ import annotations

from collections import defaultdict

from .stand_ins import Remote

_Key = tuple[int, int]  # its seat, and its number there


class PassedOn:
    def __init__(self) -> None:
        self._answers: dict[_Key, str] = {}  # the name of each one's class
        self._agents: set[_Key] = set()
        self._sent: defaultdict[int, set[_Key]] = defaultdict(set)  # by the seat that got them

    def note_answer(self, remote: Remote) -> None:
        """An agent gave it, or the engine has read it as a collection."""
        self._answers[_key(remote)] = remote.cls.__name__

    def note_agent(self, remote: Remote) -> None:
        """The engine has called one of its methods."""
        self._agents.add(_key(remote))

    def note_sent(self, remote: Remote, seat: int) -> None:
        self._sent[seat].add(_key(remote))

    def misled(self, seat: int) -> str | None:
        """Words for the teacher, if that seat was sent a rival's answer which it could not read."""
        if not (unreadable := (self._sent[seat] & self._answers.keys()) - self._agents):
            return None
        key = min(unreadable)
        return (
            f"seat {seat} failed after it was sent an answer of seat {key[0]}'s that it cannot "
            f"read, an object of class {self._answers[key]}. Have `run` turn each answer into a "
            "plain value, or expel a seat that gives anything else"
        )


def _key(remote: Remote) -> _Key:
    return remote.owner.number, remote.number
