"""The commands and their flags. Each names its handler as `module.function` in this package."""

import argparse
import re
from pathlib import Path

import cutcard

FORMATS = ("table", "json", "csv", "markdown", "latex")
_PLAYER = "a file, folder or zip; builtin:NAME; or an id in the league"


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cutcard",
        description="Run tournaments between students' game players, each in its own sandbox.",
        epilog="To begin with a game of your own: cutcard init new-game FOLDER",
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
        help="new-game, hosted-game, connect_four, or a game that `cutcard games` lists",
    )
    init.add_argument("folder", metavar="FOLDER", help="where to put it; nothing is overwritten")

    run = command("leagues.run", "play a league, or resume it, and print the standings")
    _league_flags(run)
    run.add_argument("--seed", metavar="TEXT", help="draw the deals from this seed, not the file's")
    run.add_argument(
        "--dry-run", action="store_true", help="only count the matches and estimate the time"
    )
    run.add_argument("--new-deals", action="store_true", help="play every match on fresh deals")

    compare = command("comparing.compare", "play two players until it is clear which is better")
    _game_argument(compare, "league")
    compare.add_argument("first", metavar="FIRST", help=_PLAYER)
    compare.add_argument("second", metavar="SECOND", help="the player to compare it with")
    compare.add_argument(
        "--margin",
        metavar="X",
        type=_gap,
        default=0.0,
        help="call them equal once their scores are known to be within this of each other",
    )
    compare.add_argument(
        "--max-deals",
        metavar="N",
        type=_positive,
        default=1000,
        help="stop after this many deals (default: 1000)",
    )
    _seed_flag(compare)
    _format_flag(compare, FORMATS[:2])
    _jobs_flag(compare)
    _html_flag(compare)

    check = command("checking.check", "look for faults in one submission, or in all of a league's")
    _game_argument(check, "league")
    check.add_argument(
        "submission",
        metavar="SUBMISSION",
        nargs="?",
        help=f"{_PLAYER} (default: everyone in the league)",
    )
    check.add_argument(
        "--player", metavar="CLASS", help="the class to play, if the submission has several"
    )
    check.add_argument(
        "--appeal", metavar="FILE", help="repeat the fault in a file that `cutcard explain` wrote"
    )
    check.add_argument("--zip-password", metavar="TEXT", help="opens an encrypted submission")
    _jobs_flag(check)
    _cluster_flag(check)
    _format_flag(check)

    standings = command("leagues.standings", "print the standings from stored results")
    _folder_argument(standings)
    _format_flag(standings)

    replay = command("leagues.replay", "print a stored match, or list the matches")
    _folder_argument(replay)
    replay.add_argument(
        "match",
        metavar="MATCH",
        nargs="?",
        help="a match's id, or its first few characters (default: list the matches)",
    )
    replay.add_argument("--as", dest="player", metavar="ID", help="show only what this player saw")
    _format_flag(replay, FORMATS[:3])

    report = command("leagues.report", "write the report, a web site of the results")
    _folder_argument(report)
    report.add_argument("--to", metavar="FOLDER", help="where to write it (default: DIR/report)")
    report.add_argument(
        "--names", action="store_true", help="show names, ids, logs and the details of faults"
    )
    report.add_argument(
        "--anonymous", action="store_true", help="show players under made-up names (the default)"
    )
    report.add_argument(
        "--nicknames",
        action="store_true",
        help="hide who the students are, but show the names that they gave their players",
    )
    report.add_argument(
        "--replays",
        metavar="N",
        type=_whole,
        help="how many matches get a replay (default: up to 200)",
    )
    report.add_argument(
        "--url", help="the report's address, so that students' private pages can link to it"
    )
    _jobs_flag(report)

    kit = command("grading.kit", "write the students' starter kit, or a Gradescope autograder")
    kit.add_argument("league", metavar="LEAGUE.yaml", help="the league file")
    kit.add_argument("folder", metavar="FOLDER", help="where to put it")
    kit.add_argument(
        "--gradescope", action="store_true", help="write FOLDER/autograder.zip instead of the kit"
    )

    grade = command("grading.grade", "run a league, then write marks and feedback")
    _league_flags(grade)
    grade.add_argument(
        "--gradebook",
        metavar="FILE",
        help="the gradebook that your course platform exported; the marks go into a copy of it",
    )
    grade.add_argument("--column", metavar="TITLE", help="the gradebook's column to fill")
    grade.add_argument(
        "--overwrite",
        action="store_true",
        help="also replace the marks and comments in the gradebook that cutcard did not write",
    )
    grade.add_argument("--new-deals", action="store_true", help="mark everyone on fresh deals")

    explain = command("grading.explain", "explain one player's mark, score and faults")
    _folder_argument(explain)
    explain.add_argument("id", metavar="ID_OR_NAME", help="the student or player")

    play = command("matches.play", "play one match and print what happens")
    _game_argument(play, "game")
    play.add_argument(
        "players", metavar="PLAYER", nargs="+", help=f"{_PLAYER}. To play yourself, give `human`"
    )
    play.add_argument(
        "--debug",
        action="store_true",
        help="play without the sandbox or limits, so that a debugger works",
    )
    play.add_argument("--rounds", metavar="N", help="how many rounds to play")
    play.add_argument("--chips", metavar="N", help="what each player starts with, if anything")
    _match_flags(play)
    play.add_argument(
        "--plugin", metavar="FILE", action="append", help="load a game from this file"
    )

    casino = command("matches.casino", "play one match of Blackjack, naming the players by class")
    casino.add_argument("rounds", metavar="N_ROUND", help="how many rounds to play")
    casino.add_argument("chips", metavar="N_CHIP", help="the chips that each player starts with")
    casino.add_argument(
        "players", metavar="PLAYER", nargs="+", help="the name of a class in this folder"
    )
    _match_flags(casino)

    games = command("setup.games", "list the installed games, with their players and rules")
    games.add_argument(
        "game",
        metavar="GAME",
        nargs="?",
        help="list only this game; `openspiel` lists all of OpenSpiel's",
    )
    _format_flag(games)
    _format_flag(command("setup.doctor", "test how well the sandbox works on this machine"))
    command("setup.schema", "print the JSON Schema of league files, for editors")
    return parser


def _league_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("league", metavar="LEAGUE.yaml", help="the league file")
    parser.add_argument(
        "--out",
        metavar="DIR",
        help="where to keep the results (default: results/NAME, beside the league file NAME.yaml)",
    )
    parser.add_argument(
        "--again",
        metavar="ID",
        action="append",
        default=[],
        help="play this player's matches again, on the same deals",
    )
    _jobs_flag(parser)
    _cluster_flag(parser)
    _format_flag(parser)


def _match_flags(parser: argparse.ArgumentParser) -> None:
    _seed_flag(parser)
    parser.add_argument(
        "--rule", metavar="KEY=VALUE", action="append", help="set one of the game's options"
    )
    parser.add_argument(
        "--on-invalid-move",
        choices=("expel", "substitute"),
        help="expel the player, or play a safe move in its place",
    )
    detail = parser.add_mutually_exclusive_group()
    detail.add_argument("--quiet", action="store_true", help="print only the result")
    detail.add_argument("--boards", action="store_true", help="print the board after each move")
    _html_flag(parser)


def _game_argument(parser: argparse.ArgumentParser, name: str) -> None:
    parser.add_argument(name, metavar="GAME_OR_LEAGUE", help="a game's name, or a league file")


def _folder_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a results folder, or its league file")


def _seed_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seed",
        metavar="TEXT",
        help="draw the deals from this seed (default: a fresh one, which is printed)",
    )


def _html_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--html", metavar="FILE", type=Path, help="also write a replay to watch in a browser"
    )


def _jobs_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--jobs",
        metavar="N",
        type=_positive,
        help="how many matches to play at once (default: one for each core)",
    )


def _cluster_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cluster",
        metavar="ADDRESS",
        help="play on the Dask cluster whose scheduler has this address",
    )


def _format_flag(parser: argparse.ArgumentParser, choices: tuple[str, ...] = FORMATS) -> None:
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=choices,
        default="table",
        help="how to print the result (default: plain text)",
    )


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
