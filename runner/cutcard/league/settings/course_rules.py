"""Check the keys in which a course states its own rules."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator

from cutcard.core import Game
from cutcard.core.game import base_classes
from cutcard.core.text import duration, suggest
from cutcard.match.hosted.game import HostedGame, programs_of
from cutcard.match.spec import Terms
from cutcard.programs.game_files import handout_of
from cutcard.programs.local_plugins import plugin_file
from cutcard.sdk import Player

from .league_file import LeagueKeys
from .section import Section


def check_course_rules(top: Section, keys: LeagueKeys, game: Game | None) -> None:
    for key, names in keys.imports:
        for name in names or ():
            if not all(map(str.isidentifier, name.split("."))):
                advice = "give the name that `import` takes, such as sklearn"
                top.section("imports").complain(key, f"{name} is not a module's name; {advice}")
            elif key == "allow" and "." in name:
                advice = f"allow {name.partition('.')[0]}, and deny the parts that you do not want"
                top.section("imports").complain(key, f"{name} is part of a package; {advice}")
    if game and keys.limits.questions and (known := _questions_of(game)):
        for name in keys.limits.questions.keys() - known:
            message = f"{game.name} has no such question; {suggest(name, known)}"
            top.section("limits").section("questions").complain(name, message)


def idle_rules(terms: Terms, game: Game) -> Iterator[str]:
    """Warnings of rules that will not do what the teacher must have meant."""
    if terms.max_substitutions is not None and not terms.forgiven:
        yield "`max_substitutions` has no effect without a key such as `on_timeout: substitute`"
    if terms.substitute and isinstance(game, HostedGame):
        yield (
            f"`on_invalid_move: substitute` has no effect, since {game.name}'s own engine judges "
            "the moves. Have `run` forgive them"
        )
    for name, limit in terms.limits.questions.items():
        if limit > terms.limits.match:
            yield f"{name} may take {duration(limit)}, which is more than `limits.match` allows"


def _questions_of(game: Game) -> set[str]:
    """Every name that could be one of the game's questions. Empty if there is no way to tell."""
    if programs_of(game):
        return {"run", "read_line"}
    if not isinstance(game, HostedGame):
        methods = (inspect.getmembers(base, inspect.isfunction) for base in base_classes(game))
        return {name for each in methods for name, _ in each if name[0] != "_"} - {*dir(Player)}
    # An engine declares nothing, but whatever it calls must be named in its source.
    plugin, handout = plugin_file(type(game)), handout_of(game)
    files = (plugin.sources if plugin else {}) | (handout.files if handout else {})
    sources = b"\n".join(data for name, data in files.items() if name.endswith(".py"))
    return set(
        re.findall(r"(?:def |class |[.:\"'])([A-Za-z_]\w*)", sources.decode(errors="replace"))
    )
