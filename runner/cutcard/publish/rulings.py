"""What the referee did in a round, in words, and in its place among the game's own frames."""

from collections.abc import Iterable, Iterator, Mapping

from cutcard.core import Frame, Game, Move, Round
from cutcard.core.faults import Fault, FaultKind
from cutcard.core.text import as_json
from cutcard.league.scoring.standings import MatchFault
from cutcard.match.kinds import kind_of

from .prints import Printed

_SLIPS = {
    FaultKind.TIMEOUT: "ran out of time",
    FaultKind.EXCEPTION: "raised an exception",
    FaultKind.EXIT: "crashed",
}


def when(fault: Fault | MatchFault) -> str:
    if fault.at_start:
        return "at the start"
    return f"in round {fault.round}" if fault.round else "before the first round"


def with_rulings(
    round: Round, frames: Iterable[Frame], printed: Mapping[int, Printed]
) -> Iterator[Frame | Move | Printed | int]:
    """Each `Move` is one that the referee made for a seat. A number is a seat that it expelled."""
    rulings: list[tuple[int, Move | Printed | int]] = [*printed.items()]
    rulings += [(round.cut_off[seat], seat) for seat in round.expelled]
    rulings += [(n, x) for n, x in enumerate(round.steps) if isinstance(x, Move) and x.forced]
    waiting = sorted(rulings, key=lambda each: each[0])[::-1]
    for frame in frames:
        while waiting and (frame.step is None or waiting[-1][0] <= frame.step):
            yield waiting.pop()[1]
        yield frame
    yield from (ruling for _, ruling in reversed(waiting))


def substitution(game: Game, move: Move, name: str) -> str:
    assert move.slip
    did = _SLIPS.get(move.slip.kind, "gave an invalid answer")
    words = game.question_words.get(move.ask.name)
    where = f"when asked {words}" if words else f"in {move.ask.name}"
    if not kind_of(game).knows_legal_answers:
        return f"{name} {did} {where}, so the game went on without its answer."
    played = as_json(move.answer)
    played = {"true": '"yes"', "false": '"no"'}.get(played, played)
    return f"{name} {did} {where}, so {played} was played for it."
