"""What students get: starters, the rules and limits in force, and a league to practise in."""

from __future__ import annotations

from typing import Any

import yaml

from cutcard.core.game import public_rules
from cutcard.core.text import as_json, duration, size
from cutcard.intake.files import Files
from cutcard.league.entries import BUILTIN
from cutcard.league.league import League
from cutcard.match.spec import MB, Limits, PluginFile
from cutcard.runtimes.excerpt import plugin_file
from cutcard.runtimes.starters import samples_folder, starters

_PAGES = ("players.md", "java.md", "blackjack.md", "highlow.md")  # they link only to each other
_PRACTICE_DEALS = 5


def terms_of(league: League) -> dict[str, Any]:
    """The league file's keys that decide how a match is played, less any that are secret."""
    setup = league.terms.setup
    return {
        "name": league.name,
        "game": league.game.name,
        "rounds": setup.rounds,
        "chips": setup.chips,
        "seats": setup.seats,
        "rules": public_rules(league.game, setup),
        "limits": _written(league.terms.limits),
        "on_invalid_move": "substitute" if league.terms.substitute else "expel",
        "scoring": league.scoring.name,
        **league.scoring.written_keys,
        "rotation": league.rotation,
        "schedule": "gauntlet",
    }


def _written(limits: Limits) -> dict[str, object]:
    """As a league file gives them, without rounding."""
    written: dict[str, object] = dict(vars(limits))
    for key in ("move", "start", "match", "build"):
        written[key] = f"{getattr(limits, key):.12g}s"
    for key in ("memory", "disk", "log"):
        amount = getattr(limits, key)
        written[key] = f"{amount / 1024:.15g}KB" if amount % MB else f"{amount // MB}MB"
    return written


def as_yaml(settings: dict[str, Any]) -> bytes:
    kept = {key: value for key, value in settings.items() if value not in (None, [], {})}
    return yaml.safe_dump(kept, sort_keys=False, allow_unicode=True).encode()


def game_plugin(league: League) -> PluginFile | None:
    return plugin_file(type(league.game))


def kit_files(league: League) -> Files:
    """Built up from what is public, so that a key added to league files cannot leak."""
    game, plugin = league.game, game_plugin(league)
    files = starters(game)
    if plugin:
        files[f"{plugin.name}.py"] = plugin.source.encode()
    public = [f"{BUILTIN}{each.builtin}" for each in league.others if each.builtin]
    fallback = [f"{BUILTIN}{name}" for name in game.builtins][:1] or ["my_player.py"]
    practice = terms_of(league) | {
        "name": f"{league.name} (practice)",
        "plugins": [f"{plugin.name}.py"] if plugin else [],
        "deals": _PRACTICE_DEALS,
        "opponents": (public or fallback)[: league.terms.setup.seats - 1],
        "contestants": ["my_player.py", *(f"{BUILTIN}{name}" for name in game.builtins)],
    }
    files["practice.yaml"] = as_yaml(practice)
    for page in _PAGES:
        files[f"docs/{page}"] = (samples_folder() / "docs" / page).read_bytes()
    return files | {"README.md": _readme(league, files).encode()}


def _shown(value: object) -> str:
    return "none" if value is None else as_json(value).strip('"')


def _readme(league: League, files: Files) -> str:
    settings, limits = terms_of(league), league.terms.limits
    in_force = {key: settings[key] for key in ("game", "rounds", "chips", "seats")}
    in_force |= settings["rules"]
    names = [name for name in ("my_player.py", "MyPlayer.java") if name in files]
    penalty = "punished in the same way"
    if league.terms.substitute:
        penalty = "replaced by the safe move, and counts as a fault"
    lines = [
        f"# {league.name}",
        "",
        f"Start from {' or '.join(f'`{name}`' for name in names)}.",
        "Hand in one player: a file, or a zip with the files that it needs.",
        "",
        "## Before you hand in",
        "",
        "This loads and limits your work just as the grading will, and tries the rare cases.",
        "Give it the very file or zip that you will upload.",
        "",
        "    cutcard check practice.yaml my_player.py",
        *(["", "For an encrypted zip, add `--zip-password`."] if league.zip_password else []),
        "",
        "To see how strong it is, and to watch a match from the list that `replay` prints:",
        "",
        "    cutcard run practice.yaml",
        "    cutcard replay practice.yaml",
        "",
        "## Rules and limits in force",
        "",
        "| Setting | Value |",
        "|---|---|",
        *(f"| {key} | {_shown(value)} |" for key, value in in_force.items()),
        f"| CPU time for a move | {duration(limits.move)} |",
        f"| CPU time to start | {duration(limits.start)} |",
        f"| Time for a whole match | {duration(limits.match)} |",
        f"| Memory | {size(limits.memory)} |",
        f"| Threads | {limits.threads} |",
        f"| Disk | {size(limits.disk)} |",
        "",
        "An exception or a broken limit expels your player from that match, with the worst score.",
        f"An invalid move is {penalty}. The pages in `docs/` have the rules and the API.",
    ]
    if league.rubric:
        lines += ["", "## Marks", "", "| Criterion | Points |", "|---|---|"]
        lines += [f"| {each.name} | {each.points:g} |" for each in league.rubric.criteria]
    return "\n".join(lines) + "\n"
