"""Commands for a whole league: run, standings, replay and report."""

import json
from argparse import Namespace
from pathlib import Path

import cutcard
from cutcard.core import Game, Round
from cutcard.core.text import ConfigError, amount, suggest
from cutcard.league.confined import stored_game
from cutcard.league.league import League
from cutcard.league.scoring.summary import counted_matches
from cutcard.match.play import replay as replay_match
from cutcard.match.result import MatchResult
from cutcard.match.spec import Terms
from cutcard.publish import standings as tables
from cutcard.publish.standings import Played, raw_results, result_line
from cutcard.publish.templating import render
from cutcard.publish.transcript import Transcript, as_seen
from cutcard.store.folder import results_at
from cutcard.store.store import Store

from .console import Console, short_path, show


def run(options: Namespace) -> None:
    league = cutcard.load_league(options.league)
    out = Path(options.out or league.results_folder)
    if options.dry_run:
        _dry_run(league, out, options)
        return
    with Console() as console:
        try:
            result = cutcard.run_league(
                league,
                out,
                jobs=options.jobs,
                seed=options.seed,
                cluster=options.cluster,
                progress=console.progress,
                warn=console.warn,
                again=options.again,
                new_deals=options.new_deals,
            )
        except cutcard.UnfinishedError as error:
            _print_standings(error.standings, options.format, console)
            raise
        _print_standings(result, options.format, console)
        console.note(f"Results are in {short_path(out)}")


def _dry_run(league: League, out: Path, options: Namespace) -> None:
    from cutcard.league.one_match import time_a_match
    from cutcard.league.plan import check_size, count_matches, count_tables, seeded
    from cutcard.league.workers.pool import usable_cores

    if options.format not in ("table", "json"):
        raise ConfigError("with --dry-run, leave --format out or give json")
    league = seeded(league, out)
    check_size(league)
    Console().notes.add(*league.notes)
    matches, tables, each = count_matches(league), count_tables(league), time_a_match(league)
    jobs = min(options.jobs or usable_cores(), usable_cores())
    seconds = None if each is None else round(each * -(-matches // jobs), 1)
    figures = {"matches": matches, "tables": tables, "seconds": seconds}
    if options.format == "json":
        print(json.dumps(figures))
    else:
        print(render("dry_run.txt", league=league, jobs=jobs, **figures), end="")


def standings(options: Namespace) -> None:
    result = cutcard.read_standings(results_at(Path(options.folder)))
    _print_standings(result, options.format, Console())


def _print_standings(result: cutcard.Standings, style: str, console: Console) -> None:
    console.close()
    print(tables.render(result, style), flush=True)
    for warning in result.warnings:
        console.warn(warning)


def replay(options: Namespace) -> None:
    with Store(results_at(Path(options.folder))) as store:
        if options.match is None:
            matches = _matches_of(options.player, store)
            if options.format == "table":
                show(map(result_line, matches))
            else:
                print(raw_results(matches, options.format))
            return
        terms, result = store.match(store.find_match(options.match))
    ids = [seat.player for seat in result.seats]
    if options.player is not None and options.player not in ids:
        hint = suggest(options.player, ids)
        raise ConfigError(f"{options.player} did not play in match {result.id}; {hint}")
    if options.format != "table":
        print(raw_results([(result.id, result.seats)], options.format))
    elif options.player is None:
        stored_game(terms)(_replay_whole, terms, result)
    else:
        stored_game(terms)(_replay_as, ids.index(options.player) + 1, terms, result)


def _replay_whole(game: Game, terms: Terms, result: MatchResult) -> None:
    transcript = Transcript(game, terms, [seat.player for seat in result.seats])
    show(transcript.opening())
    replay_match(result, terms, game, lambda round: show(transcript.round(round, {})))
    show(["", *transcript.closing(result)])


def _replay_as(game: Game, seat: int, terms: Terms, result: MatchResult) -> None:
    own = result.seats[seat - 1]

    def watch(round: Round) -> None:
        if not own.fault or round.number <= own.fault.round:
            show(as_seen(round, seat))

    print(f"Match {result.id} as {own.player} saw it, in seat {seat}")
    replay_match(result, terms, game, watch)
    print(f"Score: {amount(own.score, sign=True)}")


def _matches_of(player: str | None, store: Store) -> list[Played]:
    """All are read before any is printed, so that a pager cannot hold up a run."""
    if player is not None and player not in store.entrants():
        raise ConfigError(f"there is no player {player}; {suggest(player, store.entrants())}")
    return [
        (rows[0].match, rows)
        for rows in counted_matches(store)
        if player is None or any(row.player == player for row in rows)
    ]


def report(options: Namespace) -> None:
    from cutcard.publish.site.identities import LIST_FILE
    from cutcard.publish.site.pages import PRIVATE, build_report

    if options.names and (options.anonymous or options.nicknames):
        raise ConfigError("--names shows what --anonymous and --nicknames hide; give only one")
    folder = results_at(Path(options.folder))
    to = Path(options.to or folder / "report")
    with Console() as console:
        build_report(
            folder,
            to,
            console.context(options.jobs),
            anonymous=not options.names,
            nicknames=options.nicknames,
            most_replays=options.replays,
            url=options.url,
        )
    print(short_path(to / "index.html"))
    if not options.names:
        console.note(f"The real names are in {short_path(folder / LIST_FILE)}. Keep it private.")
        console.note(f"Send each student only their own page from {short_path(folder / PRIVATE)}")
        if not options.url:
            console.note("For those pages' links to work, give the report's address with --url")
