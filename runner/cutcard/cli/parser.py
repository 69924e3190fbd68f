"""The commands and their flags. Each names its handler as `module.function` in this package."""

from __future__ import annotations

import argparse
import re
from pathlib import Path

import cutcard

FORMATS = ("table", "json", "csv", "markdown", "latex")
_PLAYER = "a file, folder or zip, or builtin:NAME"


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cutcard",
        description="Run tournaments between students' game players, each in its own sandbox.",
        epilog="To begin: cutcard init blackjack demo && cutcard run demo/league.yaml",
    )
    parser.add_argument("--version", action="version", version=f"cutcard {cutcard.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(handler: str, summary: str) -> argparse.ArgumentParser:
        name = handler.partition(".")[2]
        # An abbreviation that works today would break when a flag is added.
        each = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        each.set_defaults(handler=handler)
        return each

    init = command("setup.init", "make a folder with an assignment or a league to start from")
    init.add_argument(
        "game",
        metavar="TEMPLATE_OR_GAME",
        help="new-game, hosted-game, connect_four, or one that `cutcard games` lists",
    )
    init.add_argument("folder", metavar="FOLDER")

    run = command("leagues.run", "play a league, or resume it, and print the standings")
    _league_flags(run)
    run.add_argument("--seed", metavar="S", help="use this seed instead of the file's")
    run.add_argument(
        "--dry-run", action="store_true", help="count the matches and estimate the time"
    )
    run.add_argument("--new-deals", action="store_true", help="play it all on fresh cards")

    compare = command("comparing.compare", "play two players until it is known which is better")
    compare.add_argument("league", metavar="GAME_OR_LEAGUE")
    compare.add_argument("first", metavar="FIRST", help=f"{_PLAYER}, or an id")
    compare.add_argument("second", metavar="SECOND")
    compare.add_argument(
        "--margin", metavar="X", type=_gap, default=0.0, help="a gap too small to matter"
    )
    compare.add_argument(
        "--max-deals", metavar="N", type=_positive, default=1000, help="default: 1000"
    )
    compare.add_argument("--seed", metavar="S", help="default: a fresh one, which is printed")
    compare.add_argument("--format", type=str.lower, choices=FORMATS[:2], default="table")
    _jobs_flag(compare)
    _html_flag(compare)

    check = command("checking.check", "try one submission, or every entrant, as the league would")
    check.add_argument("league", metavar="GAME_OR_LEAGUE")
    check.add_argument("submission", metavar="SUBMISSION", nargs="?", help=f"{_PLAYER}, or an id")
    check.add_argument("--player", metavar="CLASS", help="the class, where there are several")
    check.add_argument("--appeal", metavar="FILE", help="repeat a fault, from `cutcard explain`")
    check.add_argument("--zip-password", metavar="TEXT", help="for an encrypted submission")
    _jobs_flag(check)
    _cluster_flag(check)
    _format_flag(check)

    standings = command("leagues.standings", "print the standings from stored results")
    _folder_argument(standings)
    _format_flag(standings)

    replay = command("leagues.replay", "print a stored match, or list the matches")
    _folder_argument(replay)
    replay.add_argument("match", metavar="MATCH", nargs="?", help="a match's id, or its start")
    replay.add_argument("--as", dest="player", metavar="ID", help="show only what this player saw")
    replay.add_argument("--format", type=str.lower, choices=FORMATS[:3], default="table")

    report = command("leagues.report", "write a static web site of the results")
    _folder_argument(report)
    report.add_argument("--to", metavar="FOLDER", help="default: DIR/report")
    report.add_argument("--anonymous", action="store_true", help="show players under aliases")
    report.add_argument("--nicknames", action="store_true", help="the same, under their own names")
    report.add_argument("--replays", metavar="N", type=_whole, help="default: up to 200")
    report.add_argument("--url", help="where the site will be, for the private pages to link to")

    kit = command("grading.kit", "write the students' starter kit, or a Gradescope autograder")
    kit.add_argument("league", metavar="LEAGUE.yaml")
    kit.add_argument("folder", metavar="FOLDER")
    kit.add_argument("--gradescope", action="store_true", help="write FOLDER/autograder.zip")

    grade = command("grading.grade", "run a league, then write marks and feedback")
    _league_flags(grade)
    grade.add_argument("--gradebook", metavar="FILE", help="a platform's export, to fill a copy of")
    grade.add_argument("--column", metavar="TITLE", help="the gradebook's column to fill")
    grade.add_argument("--new-deals", action="store_true", help="mark everyone on fresh cards")

    explain = command("grading.explain", "say why a player was expelled, or scored as it did")
    _folder_argument(explain)
    explain.add_argument("id", metavar="ID_OR_NAME")

    play = command("matches.play", "play one match and print a transcript")
    play.add_argument("game", metavar="GAME_OR_LEAGUE")
    play.add_argument("players", metavar="PLAYER", nargs="+", help=f"{_PLAYER}, an id, or `human`")
    play.add_argument("--debug", action="store_true", help="no sandbox or limits, for a debugger")
    play.add_argument("--rounds", metavar="N")
    play.add_argument("--chips", metavar="N")
    _match_flags(play)
    play.add_argument("--plugin", metavar="FILE", action="append", help="a local plugin to load")

    casino = command("matches.casino", "play Blackjack with the course handout's command line")
    casino.add_argument("rounds", metavar="N_ROUND")
    casino.add_argument("chips", metavar="N_CHIP")
    casino.add_argument("players", metavar="PLAYER", nargs="+", help="a class in this folder")
    _match_flags(casino)

    games = command("setup.games", "list the installed games, with their players and rules")
    games.add_argument("game", metavar="GAME", nargs="?", help="only this one, or `openspiel`")
    _format_flag(games)
    _format_flag(command("setup.doctor", "try each of the sandbox's guards on this machine"))
    command("setup.schema", "print the JSON Schema of league files, for editors")
    return parser


def _league_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("league", metavar="LEAGUE.yaml")
    parser.add_argument("--out", metavar="DIR", help="default: results/NAME beside the league file")
    parser.add_argument(
        "--again",
        metavar="ID",
        action="append",
        default=[],
        help="play this entrant's matches again",
    )
    _jobs_flag(parser)
    _cluster_flag(parser)
    _format_flag(parser)


def _match_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", metavar="S", help="default: a fresh one, which is printed")
    parser.add_argument("--rule", metavar="KEY=VALUE", action="append", help="a game option")
    parser.add_argument("--on-invalid-move", choices=("expel", "substitute"))
    detail = parser.add_mutually_exclusive_group()
    detail.add_argument("--quiet", action="store_true", help="print only the result")
    detail.add_argument("--boards", action="store_true", help="print the board after each move")
    _html_flag(parser)


def _html_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--html", metavar="FILE", type=Path, help="write a page that replays it")


def _folder_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a results folder, or its league file")


def _jobs_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--jobs", metavar="N", type=_positive, help="default: the usable cores")


def _cluster_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cluster", metavar="ADDRESS", help="play on a Dask scheduler's workers")


def _format_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", type=str.lower, choices=FORMATS, default="table")


def _whole(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"must be a whole number, not {text!r}")
    return int(text)


def _gap(text: str) -> float:
    if not re.fullmatch(r"\d+\.?\d*|\.\d+", text):
        raise argparse.ArgumentTypeError(f"must be a number such as 0.5, not {text!r}")
    return float(text)


def _positive(text: str) -> int:
    if not _whole(text):
        raise argparse.ArgumentTypeError("must be above zero")
    return int(text)
