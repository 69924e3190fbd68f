"""Build the site from a results folder."""

from __future__ import annotations

import hmac
import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import jinja2

from cutcard import __version__
from cutcard.core import Game
from cutcard.core.errors import ConfigError
from cutcard.core.faults import FaultKind
from cutcard.core.game import public_rules
from cutcard.core.text import amount, as_json, count, duration, printable, shorten, size
from cutcard.plugins import game_of
from cutcard.sandbox.guards import GUARDS
from cutcard.scoring.standings import MatchFault, Standing, rank
from cutcard.scoring.summary import summarise
from cutcard.store.folder import note_deals_shown
from cutcard.store.store import Store

from ..coaching import MISTAKES_SHOWN
from ..faults import RULES, by_cause
from ..limits import measures
from ..standings import interval, shows_raw, tied_ranks
from . import charts, identities, replays
from .players import records

_HERE = Path(__file__).parent
_MARKER = ".cutcard-report"
_CURVES_SHOWN = 4
_LOG_SHOWN = 4000
_MOST_IN_GRID = 24


def build_report(
    folder: Path,
    to: Path,
    *,
    anonymous: bool = False,
    most_replays: int | None = None,
    warn: Callable[[str], None] = lambda _: None,
) -> None:
    if folder.resolve().is_relative_to(to.resolve()):
        raise ConfigError(f"{to} holds the results, and so the seed; give --to another folder")
    ours = (to / _MARKER).exists()
    for name in ("index.html", "replay.html", "players", "replays", "assets"):
        if (to / name).exists() and not ours:
            raise ConfigError(f"{to / name} is not from a cutcard report; give --to another folder")

    with Store(folder) as store:
        site = _Site(store, anonymous, most_replays, warn)
        seed = store.league().seed
        # An earlier report's pages may have the names that this one is meant to hide.
        for stale in [*to.glob("players/*.html"), *to.glob("replays/*.js"), *to.glob("index.html")]:
            stale.unlink()
        for name, text in itertools.chain([(_MARKER, "")], site.files()):
            (to / name).parent.mkdir(parents=True, exist_ok=True)
            (to / name).write_text(text, encoding="utf-8")
            if name.startswith("replays/"):
                note_deals_shown(folder, seed)


class _Site:
    def __init__(
        self, store: Store, anonymous: bool, most_replays: int | None, warn: Callable[[str], None]
    ) -> None:
        self._store, self._anonymous = store, anonymous
        with store.at_one_moment():
            summary = self._summary = summarise(store)
            self._tables = {rows[0].match: rows for rows in store.matches()}
        league = summary.league
        self._standings = rank(summary)
        key = identities.secret_key(store.folder) if anonymous else None
        self._who = identities.identities(summary.tallies, self._standings, key)
        if key:
            identities.write_alias_list(store.folder, summary.tallies, self._who)
            # The plan goes through the class in the order of its ids.
            order = sorted(
                self._tables, key=lambda match: hmac.digest(key, match.encode(), "sha256")
            )
            self._tables = {match: self._tables[match] for match in order}
            ranked = {id_ for id_, tally in summary.tallies.items() if tally.entrant.ranked}
            shared = any(sum(r.player in ranked for r in t) > 1 for t in self._tables.values())
            if league.rotation == "none" and shared:
                warn("with `rotation: none`, the order of the seats gives the aliases away")
        # Within a rank, the order of the ids would be a clue to the aliases.
        self._rows = sorted(
            self._standings.standings, key=lambda r: (r.rank, self._who[r.id].label)
        )
        scoring = summary.scoring
        self._records = records((row.id for row in self._rows), self._tables.values(), scoring)

        self._game: Game | None = None
        try:
            self._game = game_of(league.terms)
        except ConfigError as error:
            warn(f"the report has no replays: {error}")
        affordable = replays.default_cap(league.terms.setup)
        wanted, enough = replays.by_interest(self._tables if self._game else {}, set(self._records))
        self._cap = affordable if most_replays is None else most_replays
        self._included = set(wanted[: self._cap])
        self._replayed = wanted[: max(self._cap, min(enough, affordable))]  # some just for charts

        self._templates = _environment()
        self._templates.filters.update(
            interval=lambda row: interval(row, scoring),
            score=lambda x: scoring.show(x, sign=True).replace("-", "\u2212"),
        )
        self._templates.globals.update(
            league=league.name,
            game=league.terms.game,
            standings=self._standings,
            who=self._who,
            ties=tied_ranks(self._standings),
            adjusted=shows_raw(self._standings),
            meaning=scoring.meaning(league.unit),
            points=league.unit,
            anonymous=anonymous,
            included=self._included,
        )

    def files(self) -> Iterator[tuple[str, str]]:
        for asset in (_HERE / "static").iterdir():
            yield f"assets/{asset.name}", asset.read_text(encoding="utf-8")
        yield from self._replays()
        yield "replay.html", self._render("replay.html", root="")
        for row in self._rows:
            yield f"players/{self._who[row.id].page}.html", self._player_page(row)
        yield "index.html", self._index()

    def _render(self, template: str, **values: Any) -> str:
        return self._templates.get_template(template).render(**values)

    def _replays(self) -> Iterator[tuple[str, str]]:
        for match in self._replayed:
            assert self._game
            terms, result = self._store.match(match)
            made = replays.Replay(result, terms, self._game, self._who, self._anonymous)
            for number, seat in enumerate(result.seats, 1):
                record = self._records.get(seat.player)
                if record and len(record.curves) < _CURVES_SHOWN and made.curve(number)[1:]:
                    record.curves.append((match, made.curve(number)))
            if match in self._included:
                yield f"replays/{match}.js", made.script()

    def _index(self) -> str:
        rows = [row for row in self._rows if row.matches]
        kept = set(charts.without_outliers([row.score for row in rows]))
        ends = [
            x for row in rows if row.score in kept for x in (row.low, row.high) if x is not None
        ]
        kinds = Counter(fault.kind for row in rows for fault in row.faults)
        causes = [
            (kind, times, [row.id for row in rows if any(f.kind == kind for f in row.faults)])
            for kind, times in kinds.most_common()
        ]
        shared = any(rival in self._records for r in self._records.values() for rival in r.meetings)
        return self._render(
            "index.html",
            root="",
            rows=self._rows,
            scale=charts.Scale.around([*kept, *charts.without_outliers(ends)], ticks=3),
            causes=causes,
            records=self._records,
            shared=shared,
            grid=shared and len(rows) <= _MOST_IN_GRID,
            replays=[(match, self._tables[match]) for match in self._replayed[: self._cap]],
            settings=self._settings(),
        )

    def _settings(self) -> dict[str, str]:
        """Named one by one: the league's record also holds its seed."""
        league, game = self._summary.league, self._game
        setup, limits = league.terms.setup, league.terms.limits
        rules = public_rules(game, setup) if game else {}
        return {
            "Rounds a match": f"{setup.rounds:,}",
            f"Starting {league.unit}": amount(setup.chips),
            "Seats": str(setup.seats),
            "Schedule": league.schedule.replace("_", " "),
            "Deals a table": f"{league.deals:,}",
            "Rotation": league.rotation,
            "An invalid move": "is substituted" if league.terms.substitute else "expels",
            **{
                key: as_json(value).strip('"').replace("null", "none")
                for key, value in rules.items()
            },
            "CPU time a move": duration(limits.move),
            "Time a match": duration(limits.match),
            "Memory": size(limits.memory),
            "Sandbox": league.sandbox.replace("_", " "),
        }

    def _player_page(self, row: Standing) -> str:
        record, league = self._records[row.id], self._summary.league
        log = None if self._anonymous else self._store.first_log(row.id)
        mistakes = self._store.mistakes(row.id, MISTAKES_SHOWN) if league.coaching else ()
        return self._render(
            "player.html",
            root="../",
            row=row,
            record=record,
            scores=record.scores,
            meetings=sorted(record.meetings.items(), key=lambda each: self._who[each[0]].label),
            rounds=league.terms.setup.rounds,
            usage=measures(record.peak_usage(), league.terms.limits),
            mistakes=[each.sentence(league.cost_unit) for each in mistakes],
            causes=[
                [*map(MatchFault.of, g)] for g in by_cause(self._summary.tallies[row.id].faults)
            ],
            log=log and shorten(printable(log[1]), _LOG_SHOWN),
        )


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        amount=amount,
        count=count,
        tick=lambda x: f"{x:z,.10g}",
        signed=lambda x: f"{x:+z,.2f}".replace("-", "\u2212"),
    )
    environment.globals.update(
        charts=charts, guards=GUARDS, rule=lambda kind: RULES[FaultKind(kind)], version=__version__
    )
    return environment
