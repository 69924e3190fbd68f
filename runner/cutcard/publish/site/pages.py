"""Write the site's pages, and each student's private page, from a results folder."""

import contextlib
import functools
import json
import os
import re
from collections import Counter
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2

from cutcard.core.text import ConfigError, Context, Note, as_json, worded
from cutcard.files import Draft, staged, write_whole
from cutcard.league.scoring.built_in import Wins
from cutcard.league.scoring.scoring import Estimate, Scoring
from cutcard.league.scoring.standings import Standing
from cutcard.match.result import Usage
from cutcard.publish.player import PlayerView, measures
from cutcard.publish.standings import interval, met, movement, place, places_gained
from cutcard.publish.templating import STATIC, environment
from cutcard.sandbox.guards import GUARDS
from cutcard.store.folder import file_stems
from cutcard.store.series import note_deals_shown
from cutcard.store.store import Store

from . import charts, replays
from .frames import Task
from .identities import LIST_FILE, alias_list, students_of
from .replays import KeptReplays, Replayed, Replayer
from .results import Curve, Matches, Results

_CURVES_SHOWN = 4
PRIVATE = "private"
_MARKER = ".cutcard-report"
_PAGES = ("index.html", "replay.html", "pair.html", "stages.html", "season.html")
_FOLDERS = ("players", "replays", "assets")


class Site:
    def __init__(
        self, store: Store, results: Results, most_replays: int | None, context: Context
    ) -> None:
        self._store, self._results, self._context = store, results, context
        self._summary = results.summary
        self._replayer = None
        try:
            self._replayer = Replayer(results.summary.league.terms)
        except ConfigError as error:
            context.notes.add(Note.of("no_replays", error=str(error)))
        self._replayed = replays.choose(results, most_replays) if self._replayer else {}
        self._included = {x: results.matches[x] for x, is_in in self._replayed.items() if is_in}
        self._templates = _templates(results, self._included)

    def files(self, kept: KeptReplays) -> Generator[tuple[str, str], None, None]:
        """Close the iterator to end the processes that replay matches."""
        results = self._results
        for asset in STATIC.iterdir():
            yield f"assets/{asset.name}", asset.read_text(encoding="utf-8")
        yield "assets/matches.js", f"const MATCHES = {json.dumps(sorted(self._included))};\n"
        yield from self._replays(self._replayer, kept) if self._replayer else ()
        yield "replay.html", self._render("replay.html")
        for done, row in enumerate(results.rows):
            self._context.progress("pages", done, len(results.rows))
            stem, gaps = f"players/{results.who[row.id].page}", results.gaps(row)
            yield f"{stem}.html", self._player_page("player.html", "../", row, gaps=gaps)
            yield f"{stem}.js", self._player_script(row, gaps)
        players = [results.who[row.id] for row in results.rows]
        yield "pair.html", self._render("pair.html", players=players)
        if results.stages:
            yield "stages.html", self._stages()
        if self._summary.earlier:
            yield "season.html", self._season()
        yield "index.html", self._index()

    def private_pages(self, site: str) -> Iterator[tuple[str, str]]:
        """What the public site, at that address, leaves out. Each is for its student alone."""
        rows = {row.id: row for row in self._results.rows}
        students = students_of(self._summary)
        for id_, stem in file_stems(students).items():
            row = rows.get(students[id_].entrant or "")
            if row and row.id != self._summary.tallies[row.id].entrant.builtin:
                yield f"{stem}.html", self._player_page("private.html", site, row, student=id_)

    def _render(self, template: str, root: str = "", **values: Any) -> str:
        return self._templates.get_template(template).render(root=root, **values)

    def _replays(self, replayer: Replayer, kept: KeptReplays) -> Iterator[tuple[str, str]]:
        """They come in any order, but the charts and the notes must not depend on that."""
        game, tasks = replayer.terms.game, {}
        for match, is_included in self._replayed.items():
            terms, result = self._store.match(match)
            who = {seat.player: self._results.who[seat.player] for seat in result.seats}
            tasks[match] = Task(terms, result, who, self._results.anonymous, is_included, {})
        seen: dict[str, Replayed] = {}
        with contextlib.closing(kept.replay(replayer, tasks.values(), self._context)) as found:
            for task, replayed in found:
                if task.is_included:
                    yield task.file, replayed.script
                seen[task.result.id] = replayed._replace(script="")
                self._context.progress("replays", len(seen), len(tasks))
        for match, task in tasks.items():
            for error in seen[match].picture_errors:
                self._context.notes.add(Note.of("picture_failed", game=game, error=error))
            for seat, scores in zip(task.result.seats, seen[match].scores, strict=True):
                record = self._results.records.get(seat.player)
                if record and len(record.curves) < _CURVES_SHOWN:
                    if seat.fault:
                        scores = [*(scores[: seat.fault.round] or [0]), seat.score]
                    record.curves.append(Curve(match, scores, seat.fault))

    def _player_page(self, template: str, root: str, row: Standing, **values: Any) -> str:
        record, who = self._results.records[row.id], self._results.who
        usage = Usage.peak(each.usage for each in record.rows)
        return self._render(
            template,
            root,
            row=row,
            player=PlayerView(self._store, self._summary.tallies[row.id]),
            record=record,
            meetings=sorted(record.meetings.items(), key=lambda each: who[each[0]].label),
            usage=measures(usage, self._summary.league.terms.limits),
            **values,
        )

    def _player_script(self, row: Standing, gaps: dict[str, Estimate]) -> str:
        """The browser joins two of these, so the site does not grow with the number of pairs.

        Other players go by their places in the standings' order.
        """
        results, filters = self._results, self._templates.filters
        who, record, order = results.who[row.id], results.records[row.id], results.order
        has_ties = row.low is not None and not (results.summary.contest or row.left_out)
        met = {order[id_]: each for id_, each in record.meetings.items() if id_ in order}
        figures = self._render("figures.txt", row=row).splitlines()
        player = {
            "page": who.page,
            "label": who.label,
            "order": order[row.id],
            "group": row.group,
            "figures": [line.rsplit(": ", 1) for line in figures],
            "tied": sorted(order[id_] for id_ in row.tied_with) if has_ties else None,
            "met": {n: [x.matches, x.ahead, x.behind] for n, x in sorted(met.items())},
            "gaps": {order[id_]: filters["gap"](each.mean) for id_, each in gaps.items()},
            "matches": [
                [seat.match, seat.seat, filters["score"](score), bool(seat.fault)]
                for seat, score in zip(record.rows, record.scores, strict=True)
            ],
        }
        return f"addPlayer({json.dumps(player, separators=(',', ':'))});\n"

    def _index(self) -> str:
        rows = [row for row in self._results.rows if row.matches]
        kinds = Counter(fault.kind for row in rows for fault in row.faults)
        causes = [
            (kind, times, [row.id for row in rows if any(f.kind == kind for f in row.faults)])
            for kind, times in kinds.most_common()
        ]
        rules = self._replayer.rules if self._replayer else {}
        rules = {key: as_json(x).strip('"').replace("null", "none") for key, x in rules.items()}
        scale = self._scale(rows)
        return self._render("index.html", scale=scale, causes=causes, rules=rules, guards=GUARDS)

    def _scale(self, rows: list[Standing]) -> charts.Scale:
        """A forfeit is far larger than any difference in skill, so it is fitted to the rest."""
        scores = [row.score for row in rows]
        if not self._summary.scoring.pairwise:
            rows = [row for row in rows if not row.expelled] or rows
            scores = charts.without_outliers([row.score for row in rows])
        ends = [x for row in rows if row.score in scores for x in (row.low, row.high) if x]
        return charts.Scale.around([*scores, *charts.without_outliers(ends)], ticks=3)

    def _stages(self) -> str:
        """Entrants are stored in the order of their seeds, which say nothing if all were drawn."""
        league, tallies = self._summary.league, self._summary.tallies
        field = (id_ for id_, x in tallies.items() if x.entrant.ranked and not x.left_out)
        seeds = {id_: seed for seed, id_ in enumerate(field, 1)}
        is_unseeded = league.is_drawn and not league.schedule_keys.get("seeding")
        return self._render("stages.html", seeds={} if is_unseeded else seeds)

    def _season(self) -> str:
        """The present players in their order, and then those who have left."""
        earlier, who = self._summary.earlier, self._results.who
        now = {row.id: row for row in self._results.rows}
        gone = {id_ for night in earlier for id_ in night.ranks}.difference(now)
        latest = {id_: row.rank for id_, row in now.items() if not row.left_out}
        runs = [*(night.ranks for night in earlier), latest]
        careers = [
            (id_, [ranks.get(id_) for ranks in runs], now.get(id_))
            for id_ in [*now, *sorted(gone, key=lambda id_: who[id_].label)]
        ]
        last = max(rank for ranks in runs for rank in ranks.values())
        return self._render("season.html", careers=careers, earlier=earlier, last=last)


def _templates(results: Results, included: Matches) -> jinja2.Environment:
    templates, standings = environment(), results.view.standings
    # A Swiss contest's standings do not show the league's own scoring.
    scoring, shown, points = results.summary.scoring, standings.scored_by, standings.points
    of_a_match = Wins() if scoring.pairwise else scoring  # a rating is made of wins
    templates.filters.update(met=met, movement=movement, place=place, places_gained=places_gained)
    templates.filters.update(
        standing=lambda score: _minus(shown.show(score, sign=shown.bounds[0] < 0)),
        gap=lambda between_standings: _minus(scoring.show(between_standings, sign=True)),
        score=lambda score: _minus(of_a_match.show(score, sign=of_a_match.bounds[0] < 0)),
        lead=lambda in_a_match: _minus(of_a_match.show(in_a_match, sign=True)),
        interval=lambda row: _minus(interval(row, shown)),
        signed=lambda raw: _minus(f"{raw:+z,.2f}"),
        tick=lambda value: _minus(f"{value:z,.10g}"),
    )
    names = templates.globals
    names.update(vars(results.view), results=results, who=results.who, included=included)
    names.update(anonymous=results.anonymous, league=results.summary.league, charts=charts)
    names.update(points=points, unit=_unit(shown, points), match_unit=_unit(of_a_match, points))
    # Each player's page lists its rivals, so the same cells come up again and again.
    names["rival"] = functools.cache(vars(templates.get_template("parts.html").module)["rival"])
    return templates


def _unit(scoring: Scoring, points: str) -> str:
    """A chart's label is read without the sentence that says what the score means."""
    return ("luck-adjusted " if scoring.needs_luck else "") + scoring.unit(points)


def _minus(number: str) -> str:
    return number.replace("-", "\u2212")


def build_report(
    folder: Path,
    to: Path,
    context: Context | None = None,
    *,
    anonymous: bool = True,
    nicknames: bool = False,
    most_replays: int | None = None,
    url: str | None = None,
) -> None:
    """`url` is where the site will be published, for the private pages to link to."""
    if url is not None and not re.fullmatch(r"https?://[^\s/?#]+[^\s?#]*", url, re.IGNORECASE):
        raise ConfigError(worded("bad_url", given=repr(url)))
    private = folder / PRIVATE
    if private.resolve().is_relative_to(to.resolve()):
        raise ConfigError(f"{to} holds private results, such as the seed; give --to another folder")
    for name in (*_PAGES, *_FOLDERS):
        if (to / name).exists() and not (to / _MARKER).exists():
            raise ConfigError(f"{to / name} is not from a cutcard report; give --to another folder")
    anonymous = anonymous or nicknames
    if anonymous and private.exists() and not (private / _MARKER).exists():
        raise ConfigError(f"{private} is not from a cutcard report; move it away")

    context, kept = context or Context(), KeptReplays(folder, to)
    with Store(folder) as store, contextlib.ExitStack() as stack:
        results = Results(store, anonymous, nicknames)
        site = Site(store, results, most_replays, context)
        draft = stack.enter_context(_claimed(to))
        # An earlier report's pages may have the names that this one is meant to hide.
        draft.remove(*_PAGES, "players/*.html", "players/*.js", "replays/*.js", "assets/games.js")
        draft.show_at_once(*_FOLDERS)
        for name, text in stack.enter_context(contextlib.closing(site.files(kept))):
            draft.write(name, text.encode())
        note_deals_shown(store)  # even without replays, since a log or a fault can show them
        if anonymous:
            address = url or quote(os.path.relpath(to.resolve(), private.resolve()))
            pages = dict(site.private_pages(address.removesuffix("index.html").rstrip("/") + "/"))
            aliases = alias_list(results.summary, results.who)
            write_whole(folder / LIST_FILE, aliases.encode(), private=True)
            draft = stack.enter_context(_claimed(private, private=True))
            draft.remove("*.html")
            for name, text in pages.items():
                draft.write(name, text.encode())
    kept.save()


def _claimed(folder: Path, private: bool = False) -> contextlib.AbstractContextManager[Draft]:
    """The marker comes first, so that the next report accepts what a killed one leaves."""
    write_whole(folder / _MARKER, b"", private)
    return staged(folder, private)
