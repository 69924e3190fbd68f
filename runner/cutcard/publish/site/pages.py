"""The site's pages, made from a store."""

from __future__ import annotations

import functools
import hmac
import json
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from cutcard.core.context import Progress
from cutcard.core.errors import ConfigError
from cutcard.core.game import public_rules
from cutcard.core.text import amount, as_json, duration, printable, shorten, size
from cutcard.league.scoring.season import counted_matches
from cutcard.league.scoring.standings import MatchFault, Standing, rank
from cutcard.league.scoring.statistics import Estimate
from cutcard.league.scoring.summary import summarise
from cutcard.match.result import Usage
from cutcard.publish.coaching import MISTAKES_SHOWN
from cutcard.publish.faults import by_cause, each_substitution
from cutcard.publish.limits import measures
from cutcard.store.folder import file_stems
from cutcard.store.store import Store

from . import charts, identities, replays
from .camera import Camera, Footage, Shot
from .contest import decisive_matches, seeds_of, stages_of
from .pair import Pairs
from .players import Curve, records
from .season import careers
from .studio import Studio
from .templating import STATIC, environment

_CURVES_SHOWN = 4
_LOG_SHOWN = 4000
_MOST_COMPARED = 200  # of those nearest in rank
_MOST_IN_GRID = 24


class Site:
    def __init__(
        self,
        store: Store,
        anonymous: bool,
        nicknames: bool,
        most_replays: int | None,
        warn: Callable[[str], None],
    ) -> None:
        self._store, self._anonymous, self._warn = store, anonymous, warn
        with store.at_one_moment():
            summary = self._summary = summarise(store, whole_season=True)
            counted = list(counted_matches(store))
            # Only the last run's are replayed and listed. Earlier ones have samples below 0.
            self._tables = {rows[0].match: rows for rows in counted if rows[0].sample >= 0}
            stage_of = store.stages() if summary.contest else {}
        league = summary.league
        self._standings = rank(summary)
        key = identities.secret_key(store.folder, warn) if anonymous else None
        self._who = identities.identities(summary, key, nicknames)
        if key:
            self._disguise(key)
        # Within a rank, the order of the ids would be a clue to the aliases.
        self._rows = sorted(
            self._standings.standings,
            key=lambda r: (bool(r.left_out), r.group, r.rank, self._who[r.id].label),
        )
        scoring = summary.scoring
        earlier = [rows for rows in counted if rows[0].match not in self._tables]
        self._records = records((x.id for x in self._rows), self._tables.values(), earlier, scoring)
        self._stages = stages_of(summary.contest, self._tables, stage_of) if summary.contest else []
        self._have_met = any(x in self._records for r in self._records.values() for x in r.meetings)
        deals = [{row.sample for row in each.rows} for each in self._records.values()]
        self._same_deals = not self._have_met and sum(map(len, deals)) > len(set().union(*deals))

        self._camera: Camera | None = None
        try:
            self._camera = Camera(league.terms)
        except ConfigError as error:
            warn(f"the report has no replays: {error}")
        affordable = replays.default_cap(league.terms.setup)
        self._cap = affordable if most_replays is None else most_replays
        decisive = decisive_matches(self._stages, self._cap // 2)
        playable = self._tables if self._camera else {}
        wanted, enough = replays.by_interest(playable, set(self._records), decisive, stage_of)
        self._included = set(wanted[: self._cap])
        self._replayed = wanted[: max(self._cap, min(enough, affordable))]  # some just for charts

        self._templates = environment(self._standings, scoring)
        self._templates.globals.update(
            who=self._who,
            anonymous=anonymous,
            included=self._included,
            stages=self._stages,
            has_season=bool(summary.earlier),
        )
        # Each player's page lists its rivals, so the same cells come up again and again.
        rival = vars(self._templates.get_template("parts.html").module)["rival"]
        self._templates.globals["rival"] = functools.cache(rival)

    def _disguise(self, key: bytes) -> None:
        summary, league = self._summary, self._summary.league
        # The plan goes through the class in the order of its ids.
        order = sorted(self._tables, key=lambda match: hmac.digest(key, match.encode(), "sha256"))
        self._tables = {match: self._tables[match] for match in order}
        ranked = {id_ for id_, tally in summary.tallies.items() if tally.entrant.ranked}
        shared = any(sum(r.player in ranked for r in t) > 1 for t in self._tables.values())
        if league.rotation == "none" and shared:
            self._warn("with `rotation: none`, the order of the seats gives the aliases away")
        if summary.contest and not league.schedule_keys.get("seeding"):
            self._warn(
                "without `seeding`, the first stage follows the list, and so hints at who is who"
            )

    def files(self, studio: Studio, progress: Progress) -> Iterator[tuple[str, str]]:
        for asset in STATIC.iterdir():
            yield f"assets/{asset.name}", asset.read_text(encoding="utf-8")
        yield "assets/matches.js", f"const MATCHES = {json.dumps(sorted(self._included))};\n"
        yield from self._replays(studio, progress) if self._camera else ()
        yield "replay.html", self._render("replay.html")
        pairs = Pairs(self._standings, self._rows, self._who, self._summary.scoring)
        for done, row in enumerate(self._rows):
            progress("pages", done, len(self._rows))
            stem, gaps = f"players/{self._who[row.id].page}", self._gaps(row)
            yield f"{stem}.html", self._player_page(row, gaps)
            yield f"{stem}.js", pairs.script(row, self._records[row.id], gaps)
        yield "pair.html", self._render("pair.html", players=[self._who[x.id] for x in self._rows])
        if self._stages:
            yield "stages.html", self._stages_page()
        if self._summary.earlier:
            yield "season.html", self._season()
        yield "index.html", self._index()

    def alias_list(self) -> str:
        return identities.alias_list(self._summary, self._who)

    def private_pages(self, site: str) -> Iterator[tuple[str, str]]:
        """What the public site, at that address, leaves out. Each is for its student alone."""
        rows = {row.id: row for row in self._rows}
        students = identities.students_of(self._summary)
        for id_, stem in file_stems(students).items():
            entrant = students[id_].entrant or ""
            if entrant in rows and entrant != self._summary.tallies[entrant].entrant.builtin:
                troubles = self._troubles(rows[entrant], with_log=True)
                page = self._render(
                    "private.html", site, student=id_, row=rows[entrant], **troubles
                )
                yield f"{stem}.html", page

    def _render(self, template: str, root: str = "", **values: Any) -> str:
        return self._templates.get_template(template).render(root=root, **values)

    def _replays(self, studio: Studio, progress: Progress) -> Iterator[tuple[str, str]]:
        """They come in any order, but the charts and warnings must not depend on that."""
        assert self._camera
        shots = {match: self._shot(match) for match in self._replayed}
        seen: dict[str, Footage] = {}
        for shot, footage in studio.footage(self._camera, shots.values()):
            if shot.is_included:
                yield shot.file, footage.script
            seen[shot.result.id] = Footage("", footage.scores, footage.warnings, {})
            progress("replays", len(seen), len(shots))
        for match, shot in shots.items():
            for warning in seen[match].warnings:
                self._warn(warning)
            for seat, scores in zip(shot.result.seats, seen[match].scores, strict=True):
                record = self._records.get(seat.player)
                if record and len(record.curves) < _CURVES_SHOWN:
                    record.curves.append(Curve.of(match, seat, scores))

    def _shot(self, match: str) -> Shot:
        terms, result = self._store.match(match)
        who = {seat.player: self._who[seat.player] for seat in result.seats}
        return Shot(terms, result, who, self._anonymous, match in self._included)

    def _gaps(self, row: Standing) -> dict[str, Estimate]:
        """Its lead over those who had the same deals, as in a gauntlet, but never met it."""
        if not (self._same_deals and row.matches):
            return {}
        rows, scores = self._rows, self._summary.scores
        place = [each.id for each in rows].index(row.id)
        start = max(min(place - _MOST_COMPARED // 2, len(rows) - _MOST_COMPARED), 0)
        others = [x.id for x in rows[start : start + _MOST_COMPARED] if x.matches and x is not row]
        return {other: scores[row.id].minus(scores[other]) for other in others}

    def _index(self) -> str:
        rows = [row for row in self._rows if row.matches]
        kinds = Counter(fault.kind for row in rows for fault in row.faults)
        causes = [
            (kind, times, [row.id for row in rows if any(f.kind == kind for f in row.faults)])
            for kind, times in kinds.most_common()
        ]
        grid = (self._have_met or self._same_deals) and 1 < len(rows) <= _MOST_IN_GRID
        return self._render(
            "index.html",
            rows=self._rows,
            scale=self._scale(rows),
            causes=causes,
            records=self._records,
            shared=self._have_met,
            same_deals=self._same_deals,
            grid=grid,
            gaps={row.id: self._gaps(row) for row in self._rows if grid},
            replays=[(match, self._tables[match]) for match in self._replayed[: self._cap]],
            settings=self._settings(),
        )

    def _scale(self, rows: list[Standing]) -> charts.Scale:
        """A forfeit is far larger than any difference in skill, so it is fitted to the rest."""
        scores = [row.score for row in rows]
        if not self._summary.scoring.pairwise:
            rows = [row for row in rows if not row.expelled] or rows
            scores = charts.without_outliers([row.score for row in rows])
        ends = [x for row in rows if row.score in scores for x in (row.low, row.high) if x]
        return charts.Scale.around([*scores, *charts.without_outliers(ends)], ticks=3)

    def _stages_page(self) -> str:
        # Without `seeding`, the seeds are the order of the class list.
        is_secret = self._anonymous and not self._summary.league.schedule_keys.get("seeding")
        return self._render("stages.html", seeds={} if is_secret else seeds_of(self._summary))

    def _season(self) -> str:
        earlier = self._summary.earlier
        everyone = careers(self._rows, earlier, self._who)
        return self._render(
            "season.html",
            careers=everyone,
            earlier=earlier,
            last=max(rank or 1 for each in everyone for rank in each.ranks),
            records=self._records,
        )

    def _settings(self) -> dict[str, str]:
        """Named one by one: the league's record also holds its seed."""
        league, camera = self._summary.league, self._camera
        setup, limits = league.terms.setup, league.terms.limits
        rules = public_rules(camera.game, setup) if camera else {}
        return {
            "Rounds a match": f"{setup.rounds:,}",
            f"Starting {league.unit}": amount(setup.chips),
            "Seats": str(setup.seats),
            "Schedule": league.schedule.replace("_", " "),
            "Deals a table": f"{league.deals:,}",
            "Rotation": league.rotation,
            "An invalid move": "is substituted" if league.terms.substitute else "expels",
            **({"A timeout": "is substituted"} if league.terms.on_timeout != "expel" else {}),
            **({"An exception": "is substituted"} if league.terms.on_exception != "expel" else {}),
            **{
                key: as_json(value).strip('"').replace("null", "none")
                for key, value in rules.items()
            },
            "CPU time a move": duration(limits.move),
            "Time a match": duration(limits.match),
            "Memory": size(limits.memory),
            "Sandbox": league.sandbox.replace("_", " "),
        }

    def _player_page(self, row: Standing, gaps: dict[str, Estimate]) -> str:
        record, league = self._records[row.id], self._summary.league
        mistakes = self._store.mistakes(row.id) if league.coaching else ()
        return self._render(
            "player.html",
            root="../",
            row=row,
            record=record,
            scores=record.scores,
            meetings=sorted(record.meetings.items(), key=lambda each: self._who[each[0]].label),
            rounds=league.terms.setup.rounds,
            usage=measures(Usage.peak(each.usage for each in record.rows), league.terms.limits),
            mistakes=mistakes,
            most_mistakes=MISTAKES_SHOWN,
            cost_unit=league.cost_unit,
            gaps=gaps,
            **self._troubles(row, with_log=not self._anonymous),
        )

    def _troubles(self, row: Standing, with_log: bool) -> dict[str, Any]:
        log = self._store.first_log(row.id) if with_log else None
        groups = by_cause(self._summary.tallies[row.id].faults)
        return {
            "causes": [[*map(MatchFault.of, group)] for group in groups],
            "slips": list(each_substitution(self._summary.tallies[row.id])),
            "log": log and shorten(printable(log[1]), _LOG_SHOWN),
        }
