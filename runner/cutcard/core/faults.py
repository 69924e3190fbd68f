"""What a player did wrong, as data. It becomes a sentence only when it is shown."""

from dataclasses import dataclass
from enum import StrEnum, auto

from cutcard.wording import wordings

_MOST_CAUSES, _MOST_LISTED = 5, 100


class FaultKind(StrEnum):
    """The rule that was broken. These names are public."""

    LOAD = auto()
    EXCEPTION = auto()
    INVALID_MOVE = auto()
    TIMEOUT = auto()
    EXIT = auto()
    PROTOCOL = auto()
    RESOURCE = auto()


class Reason(StrEnum):
    """What happened. These names are stored."""

    UNREADABLE = auto()
    NO_PLAYER = auto()
    SEVERAL_PLAYERS = auto()
    NOT_BUILT = auto()
    CANNOT_RUN = auto()
    RAISED = auto()
    ENDED = auto()
    ILLEGAL_ANSWER = auto()
    CPU_TIME = auto()
    ASLEEP = auto()
    MATCH_TIME = auto()
    OVER_CAP = auto()
    BAD_REPLY = auto()
    BAD_ANSWER = auto()
    REFUSED = auto()
    NO_ANSWER = auto()
    NO_OUTPUT = auto()
    FORBIDDEN_IMPORT = auto()
    FORMAT_1 = auto()  # from a format 1 store, which kept only the sentence


class PlayerError(Exception):
    """A player did something that expels it. Only the referee catches this.

    `facts` fill in the reason's sentence in wording.toml. Any fault may also have these:

        method, view  what the player had been asked
        quote         lines that the player or its compiler wrote
        place         the file and line of the method
        starting      set if the player was still being loaded, though play had begun
        note          a further sentence of ours
        advice        the end of the sentence, for the teacher alone
    """

    def __init__(self, kind: FaultKind, reason: Reason, /, **facts: str) -> None:
        super().__init__(kind, reason, facts)
        self.kind = kind
        self.reason = reason
        self.facts = {name: fact for name, fact in facts.items() if fact}

    def at(self, round: int, move: int) -> "Fault":
        return Fault(self.kind, round, move, self.reason, self.facts)


class Slip(PlayerError):
    """An error that the league forgives. The safe move is played, and the player stays in."""


@dataclass(frozen=True)
class Fault:
    """A player's error, placed in its match."""

    kind: FaultKind
    round: int  # 0 before the first, where a game may already ask questions
    move: int  # how many questions the match had settled by then; -1 at start-up
    reason: Reason
    facts: dict[str, str]

    @property
    def at_start(self) -> bool:
        return self.move < 0 or "starting" in self.facts

    @property
    def cause(self) -> str:
        """Equal for like faults, so that they can be counted together."""
        return f"{self.kind}: {wordings()['causes'][self.reason].format_map(self.facts)}"

    @property
    def detail(self) -> str:
        return self.describe(for_student=False)

    def describe(self, *, for_student: bool) -> str:
        facts = self.facts
        method, view = facts.get("method", ""), facts.get("view")
        during = f"{method}, given {view}" if view else method
        doing = f"{during}," if view else method
        sentence = wordings()["faults"][self.reason].format(**facts, doing=doing, during=during)
        lines = [sentence if for_student else sentence + facts.get("advice", "")]
        # The bar keeps a player's lines from being mistaken for ours.
        lines += [f"  | {line}" for line in facts.get("quote", "").splitlines()]
        if "place" in facts:
            lines.append(f"  See {facts['place']}.")
        if "note" in facts:
            lines.append(facts["note"])
        return "\n".join(lines)

    def error(self) -> PlayerError:
        """The error that gave this fault, so that it can be raised again."""
        return PlayerError(self.kind, self.reason, **self.facts)


# Recorded in place of a substituted answer, which may be huge, so that a replay substitutes too.
SUBSTITUTED = {
    kind: {"\0": "invalid" if kind == FaultKind.INVALID_MOVE else kind.value} for kind in FaultKind
}


@dataclass(frozen=True)
class Substitutions:
    count: int
    first: Fault
    others: tuple[Fault, ...] = ()  # the first of each further cause
    later: tuple[tuple[int, str], ...] = ()  # the round and cause of each one after the first

    @property
    def examples(self) -> tuple[Fault, ...]:
        return (self.first, *self.others)

    @property
    def each(self) -> tuple[tuple[int, str], ...]:
        """The round and cause of each substitution. Only the first 100 are kept."""
        return ((self.first.round, self.first.cause), *self.later)

    def and_then(self, fault: Fault) -> "Substitutions":
        others, later = self.others, self.later
        if len(others) < _MOST_CAUSES - 1 and all(fault.cause != x.cause for x in self.examples):
            others += (fault,)
        if len(later) < _MOST_LISTED - 1:
            later += ((fault.round, fault.cause),)
        return Substitutions(self.count + 1, self.first, others, later)
