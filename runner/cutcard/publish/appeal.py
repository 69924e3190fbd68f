"""A fault in a file: all that one seat was told and asked, to be put to a player again.

The file holds only the submission and what it had already received, so a student may have it.
"""

import base64
import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from cutcard.core import Ask, Game, Move, Play, Setup, Sparring, Table, Tell
from cutcard.core.game import public_rules
from cutcard.core.steps import YES_OR_NO, Legal, OneOf, WholeNumber, plain
from cutcard.core.text import ConfigError, Context
from cutcard.league.league import League
from cutcard.league.runner import open_runner
from cutcard.match.engine import Call
from cutcard.match.hosted.record import ANYTHING
from cutcard.match.kinds import Seen
from cutcard.match.play import play_match
from cutcard.match.result import SeatResult
from cutcard.match.spec import Limits, MatchSpec, Terms, sparring_partner
from cutcard.programs.entry import Entry
from cutcard.programs.intake.files import Files, items_of
from cutcard.store.records import EntrantRecord

_SOFTER = ("substitute", "on_timeout", "on_exception", "max_substitutions")
_LISTS = ("command", "build", "other_ids")


def appeal_text(
    game: Game, terms: Terms, seat: int, seed: int, entrant: EntrantRecord, files: Files, seen: Seen
) -> str:
    appeal = {
        "version": 1,
        "game": terms.game,
        "setup": asdict(replace(terms.setup, rules=public_rules(game, terms.setup))),
        "limits": asdict(terms.limits),
        "entry": {key: getattr(entrant, key) for key in ("id", "player", *_LISTS)},
        "files": {name: base64.b64encode(data).decode() for name, data in files.items()},
        **{name: getattr(terms, name) for name in _SOFTER},
        "seat": seat,
        "seed": seed,
        "rounds": [[number, [_dump(step) for step in steps]] for number, steps in seen],
    }
    return json.dumps(appeal, default=plain)


def _dump(step: Tell | Move) -> dict[str, Any]:
    if isinstance(step, Tell):
        return {"event": step.name, "data": step.data}
    ask, legal = step.ask, step.ask.legal
    if isinstance(ask, Call):
        return {"ask": ask.name, "order": ask.order}
    fields = {"ask": ask.name, "view": ask.view, "safe_move": ask.safe_move}
    if isinstance(legal, WholeNumber):
        return fields | {"range": [legal.low, legal.high, legal.or_null]}
    if isinstance(legal, OneOf):
        return fields | {"choices": legal.choices}
    return fields | {"yes_or_no": legal is YES_OR_NO}


def _load(step: dict[str, Any], seat: int) -> Tell | Ask:
    if "event" in step:
        return Tell(step["event"], step["data"], seat)
    if "order" in step:
        return Call(seat, step["ask"], step["order"])
    # A file cannot hold a plugin's own kind of `Legal`.
    legal: Legal = YES_OR_NO if step.get("yes_or_no") else ANYTHING
    if "range" in step:
        legal = WholeNumber(*step["range"])
    elif "choices" in step:
        legal = OneOf(*step["choices"])
    return Ask(seat, step["ask"], step["view"], legal, step["safe_move"])


@dataclass
class _Script(Game):
    """A game that repeats recorded steps, whatever the player answers."""

    name: str
    rounds: list[tuple[int, list[Tell | Ask]]]

    def play(self, table: Table) -> Play:
        for number, steps in self.rounds:
            while table.round < number:
                table.begin_round()
            for step in steps:  # noqa: UP028 (a list's iterator cannot be sent the answers)
                yield step

    def forfeit(self, table: Table, won: float) -> float:
        return 0


def rehearse(league: League, entry: Entry | None, path: Path) -> SeatResult:
    """Repeat an appeal's messages and limits, with `entry` or else the submission in the file."""
    try:
        appeal = json.loads(path.read_bytes())
        seat, seed, listed = int(appeal["seat"]), int(appeal["seed"]), appeal["entry"]
        rounds = [(int(n), [_load(step, seat) for step in steps]) for n, steps in appeal["rounds"]]
        terms = replace(
            league.terms,
            setup=Setup(**appeal["setup"]),
            limits=Limits(**appeal["limits"]),
            **{name: appeal.get(name, getattr(Terms, name)) for name in _SOFTER},
        )
        if not entry and not appeal.get("files"):
            raise ConfigError("this appeal does not hold the submission; give one before --appeal")
        if not entry:
            files = {name: base64.b64decode(data) for name, data in appeal["files"].items()}
            entry = Entry("", items=items_of(files))
        lists: Any = {key: tuple(listed.get(key, ())) for key in _LISTS}
        entry = replace(entry, id=listed["id"], player=entry.player or listed["player"], **lists)
        game = appeal["game"]
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        reason = getattr(error, "strerror", "it is not a file that `cutcard explain` wrote")
        raise ConfigError(f"cannot use {path}: {reason}") from None
    if game != league.game.name:
        raise ConfigError(f"{path} is about {game}, not {league.game.name}")

    script = _Script(game, rounds)
    script.Rules = league.game.Rules
    with open_runner(replace(league, terms=terms), Context()) as runner:
        seats = [sparring_partner(Sparring())] * terms.setup.seats
        seats[seat - 1] = runner.prepare([entry])[entry.id].entrant
        spec = MatchSpec(terms, "", tuple(seats), player_seed=seed)
        return play_match(spec, script, runner.sandbox, runner.snapshots).seats[seat - 1]
