"""All that decides a match's result. Equal specs give equal results.

Nothing stored depends on the hashes here. A store tells equal terms and players by their values.
"""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path

from cutcard.core import Setup, Sparring
from cutcard.core.faults import Fault, FaultKind, Reason
from cutcard.core.text import Note
from cutcard.sandbox.process import Caps

MB = 2**20


@dataclass(frozen=True)
class Limits:
    """Times are in seconds and sizes in bytes."""

    move: float = 1.0
    start: float = 10.0
    match: float = 30.0
    build: float = 60.0
    memory: int = 256 * MB
    threads: int = 64
    disk: int = 32 * MB
    log: int = 64 * 1024
    questions: dict[str, float] = field(default_factory=dict)  # by name, in place of `move`
    first_move: float | None = None  # in place of `move`, for a seat's first question
    processes: int = 1

    @staticmethod
    def default_match(rounds: int) -> float:
        return max(30.0, rounds / 10)

    @property
    def caps(self) -> Caps:
        return Caps(self.memory, self.threads, self.disk, self.log, self.processes)


@dataclass(frozen=True)
class Program:
    """A submission that is ready to start, or the reason why it cannot."""

    digest: str = ""  # names the snapshot of its files
    arguments: tuple[str, ...] = ()  # a command, or else the arguments of the SDK's host
    python: bool = False
    hosted: bool = False  # a course's engine calls it, so it does not speak our protocol
    failure: str | None = None
    places: dict[str, str] = field(default_factory=dict)  # the file and line of each question
    reason: Reason = Reason.UNREADABLE  # of the failure
    advice: str = ""  # the end of `failure`, where that is for the teacher
    hints: tuple[Note, ...] = ()  # on what is legal, but probably not meant
    choice: str = ""  # whatever settles which class plays, besides the files and `player`
    imports: str = ""  # the rules on imports that it is held to


@dataclass(frozen=True)
class Entrant:
    id: str
    program: Program
    ranked: bool = True
    sparring: Sparring | None = None  # if the referee answers for it, and it has no program


def sparring_partner(sparring: Sparring) -> Entrant:
    return Entrant("", Program(), ranked=False, sparring=sparring)


@dataclass(frozen=True)
class PluginFile:
    """A local plugin, by content: what plays is what was read, on whichever machine."""

    name: str  # of its module
    source: str
    path: str = field(compare=False)
    modules: tuple[tuple[str, str], ...] = ()  # the path and source of those beside it that it uses
    bundle: str = ""  # the digest of all that with its games' handouts, if they have any
    games: tuple[str, ...] = field(default=(), compare=False)  # their names
    with_data: str = ""  # the snapshot of the bundle with its data files; a release stored none

    @property
    def snapshot(self) -> str:
        return self.with_data or self.bundle

    @property
    def sources(self) -> dict[str, bytes]:
        texts = {f"{self.name}.py": self.source, **dict(self.modules)}
        return {path: text.encode() for path, text in texts.items()}

    @property
    def content(self) -> object:
        if self.bundle:
            return self.bundle
        return [self.source, self.modules] if self.modules else self.source


class _Shared:
    """One thread may pickle it while another fills in one of its cached properties."""

    def __getstate__(self) -> dict[str, object]:
        return vars(self).copy()


@dataclass(frozen=True)
class Terms(_Shared):
    """What all the matches of a league share."""

    game: str
    version: int
    setup: Setup
    limits: Limits = Limits()
    substitute: bool = False
    confined: bool = True
    plugins: tuple[PluginFile, ...] = ()
    handout: str = ""  # the digest of an installed game's
    preload: tuple[str, ...] = ()
    on_timeout: str = "expel"
    on_exception: str = "expel"
    max_substitutions: int | None = None

    @property
    def forgiven(self) -> list[FaultKind]:
        """The kinds of fault for which the safe move is played."""
        rules = {
            FaultKind.INVALID_MOVE: self.substitute,
            FaultKind.TIMEOUT: self.on_timeout == "substitute",
            FaultKind.EXCEPTION: self.on_exception == "substitute",
        }
        return [kind for kind in rules if rules[kind]]

    @property
    def game_plugins(self) -> list[PluginFile]:
        """The only ones that can affect a match."""
        return [each for each in self.plugins if self.game in each.games]

    @cached_property
    def digest(self) -> str:
        fields = asdict(replace(self, plugins=()))
        return digest(fields, [[each.content, each.with_data] for each in self.game_plugins])

    def kept_in(self, snapshots: Path) -> "Terms":
        """With each handout as it was read, for where the teacher's folder is absent or changed."""
        plugins = [
            replace(each, path=str(snapshots.absolute() / each.snapshot / f"{each.name}.py"))
            if each.snapshot
            else each
            for each in self.plugins
        ]
        return replace(self, plugins=tuple(plugins))


@dataclass(frozen=True)
class TestFile:
    """A teacher's file of tests, which is the engine in place of the game's."""

    snapshot: str  # which has the file's own folder as tests/, beside the handout
    file: str
    returns: tuple[str, ...] = ()  # the classes that come back by value, as module:name


@dataclass(frozen=True)
class MatchSpec(_Shared):
    terms: Terms
    deal: str  # the seed of its shuffles
    seats: tuple[Entrant, ...]
    luck: bool = False  # whether to measure it now; a replay can do so later
    player_seed: int | None = None  # to repeat a match without knowing its deal
    known_faults: dict[str, Fault] = field(default_factory=dict)  # of those who never start
    timed: bool = True  # if not, players are told the limits but not held to them
    tests: TestFile | None = None
    stored_as: str = ""  # its id, if it is a match of a results folder
    answers: str = ""  # what its players answered in an earlier try, in which the engine failed

    @property
    def snapshots(self) -> set[str]:
        """All that a machine needs to play it."""
        programs = {seat.program.digest for seat in self.seats}
        bundles = {plugin.snapshot for plugin in self.terms.plugins}
        return {*programs, *bundles, self.tests.snapshot if self.tests else ""} - {""}

    def suspects(self, seats: Iterable[int]) -> tuple[str, ...]:
        """Who may have made the game fail. Any student may have led a staff player to its move."""
        found = [self.seats[seat - 1] for seat in seats]
        is_narrowed = found and all(each.ranked for each in found)
        return tuple(each.id for each in (found if is_narrowed else self.seats))

    @cached_property
    def id(self) -> str:
        if self.stored_as:
            return self.stored_as
        programs = [(seat.id, seat.program) for seat in self.seats]
        seats = [[id_, x.digest, x.arguments, x.reason] for id_, x in programs]
        return digest(self.terms.digest, self.deal, seats, repr(self.tests))


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]
