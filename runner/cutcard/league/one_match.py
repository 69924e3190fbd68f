"""One match: between players who are named on the command line, or to see how long one takes."""

import itertools
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from cutcard.core import Round
from cutcard.core.referee import Seat
from cutcard.core.text import ConfigError, Context, count
from cutcard.match.guests import DebuggedObjects, DebuggedPlayer, Human
from cutcard.match.kinds import kind_of
from cutcard.match.live import LiveMatch, Overhear
from cutcard.match.play import play_match
from cutcard.match.result import MatchResult
from cutcard.match.spec import Entrant, MatchSpec, Program
from cutcard.programs.entry import Entry
from cutcard.programs.importing import hide_handout

from .league import League
from .plan import Plan
from .runner import Runner, open_runner
from .schedules.built_in import RoundRobin
from .workers.worker import take_a_core

HUMAN = Entry("human")
FIRST_DEBUGGING_PORT = 5005
_ROUNDS_TIMED = 200


def seated(league: League, players: Sequence[Entry], debug: bool) -> League:
    """The league as one match of these players. Its opponents or fillers take the other seats."""
    game, terms = league.game, league.terms
    seats = max(terms.setup.seats, len(players)) if league.others else len(players)
    if seats > game.max_seats:
        has = f"{game.name} has {count(game.max_seats, 'seat')}"
        raise ConfigError(f"{has}, not {len(players)}; `cutcard run` plays a league")
    if seats < game.min_seats:
        raise ConfigError(f"{game.name} needs at least {count(game.min_seats, 'player')}")
    if not kind_of(game).knows_legal_answers and any(map(is_human, players)):
        raise ConfigError(f"a person cannot sit in {game.name}, since its engine calls code")
    setup = replace(terms.setup, seats=seats)
    return replace(
        league,
        terms=replace(terms, setup=setup, confined=terms.confined and not debug),
        contestants=tuple(distinct(players)),
        schedule=RoundRobin().with_keys({}),
        rotation="none",
        sandbox="off" if debug else league.sandbox,
        debugging=debug,
    )


def distinct(players: Sequence[Entry]) -> Iterator[Entry]:
    """One player may take several seats, and two files may have one name."""
    uses: Counter[str] = Counter()
    for entry in players:
        uses[entry.id] += 1
        number = uses[entry.id]
        yield replace(entry, id=f"{entry.id}-{number}") if number > 1 else entry


def is_human(entry: Entry) -> bool:
    return entry.path is None and entry.builtin is None and entry.items is HUMAN.items


class OneMatch:
    def __init__(self, runner: Runner, seed: str, say: Callable[[str], None]) -> None:
        league = runner.league
        entries = {each.id: each for each in (*league.contestants, *league.others)}
        prepared = runner.prepare([each for each in entries.values() if not is_human(each)])
        entrants = {id_: Entrant(id_, Program()) for id_ in entries}
        entrants |= {id_: each.entrant for id_, each in prepared.items()}
        plan = Plan(league, seed, entrants)
        spec = plan.spec(next(plan.fixtures()))
        self.ids = [seat.id for seat in spec.seats]
        self._where = (league.game, runner.sandbox, runner.snapshots)

        self._guests: dict[int, Seat] = {}
        match = LiveMatch(spec, *self._where)
        seats, ports = list(spec.seats), itertools.count(FIRST_DEBUGGING_PORT)
        for number, seat in enumerate(spec.seats, 1):
            entry, program = entries[seat.id], seat.program
            if is_human(entry):
                self._guests[number] = Human(number, say, input)
            elif league.debugging and program.python and not entry.builtin:
                if not program.hosted:
                    self._guests[number] = DebuggedPlayer(number, match, entry.path)
                elif entry.ranked and not self._guests:  # or their modules would clash
                    hide_handout()
                    self._guests[number] = DebuggedObjects(number, match, entry.path)
            elif league.debugging and program.arguments[:1] == ("java",):
                port = next(ports)
                options = f"transport=dt_socket,server=y,suspend=y,quiet=y,address=127.0.0.1:{port}"
                waiting = ("java", f"-agentlib:jdwp={options}", *program.arguments[1:])
                seats[number - 1] = replace(seat, program=replace(program, arguments=waiting))
                say(f"{seat.id} waits for a Java debugger to attach to localhost, port {port}.")
        self._spec = replace(spec, seats=tuple(seats), timed=not league.debugging)

    def play(self, watch: Callable[[Round], None], overhear: Overhear | None) -> MatchResult:
        return play_match(self._spec, *self._where, watch, self._guests, overhear)


def time_a_match(league: League) -> float | None:
    """Seconds that one match takes between built-in players. No submission is run."""
    if not league.game.builtins:
        return None
    name = next((e.builtin for e in league.others if e.builtin), next(iter(league.game.builtins)))
    setup = league.terms.setup
    rounds = min(setup.rounds, _ROUNDS_TIMED)
    with take_a_core(), open_runner(league, Context()) as runner:
        seats = (runner.prepare([Entry(name, builtin=name)])[name].entrant,) * setup.seats

        def seconds(length: int) -> float:
            terms = replace(league.terms, setup=replace(setup, rounds=length))
            spec, began = MatchSpec(terms, "timing", seats), time.perf_counter()
            play_match(spec, league.game, runner.sandbox, runner.snapshots)
            return time.perf_counter() - began

        start_up = min(seconds(1), seconds(1))
        return start_up + max(seconds(rounds) - start_up, 0) * setup.rounds / rounds
