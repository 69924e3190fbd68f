"""The kit's README, and the pages of the manual that apply to its game."""

import re
from typing import Any

from cutcard.core import Game
from cutcard.core.faults import FaultKind
from cutcard.core.game import base_class, base_classes
from cutcard.core.paths import is_pattern
from cutcard.core.text import as_json
from cutcard.league.league import League
from cutcard.match.kinds import kind_of
from cutcard.programs.game_files import handout_of
from cutcard.programs.importing import module_name
from cutcard.programs.intake.files import Files
from cutcard.publish.samples import samples_folder
from cutcard.publish.templating import render
from cutcard.sdk import BlackjackPlayer, HighLowPlayer, OpenSpielPlayer

from . import wheel

# For each base class, the game's page, and the sections of other pages that are only for it.
_PAGES = {
    BlackjackPlayer: ("blackjack.md", ("Blackjack", "Cards")),
    HighLowPlayer: ("highlow.md", ("HighLow", "Cards")),
    OpenSpielPlayer: ("openspiel-players.md", ("Any game",)),
}


def pages(game: Game, java: bool, protocol: bool) -> Files:
    if not kind_of(game).has_base_class:
        return {"docs/hosted-players.md": _read("hosted-players.md").encode()}
    page, wanted = _PAGES.get(base_classes(game)[0], (None, ("Any game",)))
    applies = {"players.md": True, "java.md": java, "protocol.md": protocol}
    names = [name for name in applies if applies[name]]
    texts = {name: _read(name) for name in (*names, *filter(None, [page]))}
    if page is None:
        texts["game.md"] = f"# {game.name}\n\n{game.summary}\n\n{_what_to_extend(game)}\n"
    others = {title for _, titles in _PAGES.values() for title in titles} - set(wanted)
    for name in names:
        sections = re.split(r"(?m)^(?=## )", texts[name])
        texts[name] = "".join(x for x in sections if not x[3:].startswith(tuple(others)))

    def link(found: re.Match[str]) -> str:
        return found[0] if found[2] in texts else found[1]

    return {
        f"docs/{n}": re.sub(r"\[([^]]+)\]\(([\w./-]+\.md)[^)]*\)", link, x).encode()
        for n, x in texts.items()
    }


def _what_to_extend(game: Game) -> str:
    bases, seats = base_classes(game), list(enumerate(game.roles, 1))
    paragraphs = [" ".join(f"Seat {n} has the role `{role}`." for n, role in seats)]
    what = "which has a method for each question and each event"
    for base in bases:
        roles = {f"`{role}`": None for n, role in seats if base_class(game, n) is base}
        yours = f"Your class for {' and '.join(roles)}" if len(bases) > 1 else "Your player"
        home = f"the handout's `{module_name(base)}`"
        paragraphs.append(f"{yours} extends `{base.__name__}` in {home}, {what}.")
    return "\n\n".join(filter(None, paragraphs))


def _read(page: str) -> str:
    return (samples_folder() / "docs/reference" / page).read_text(encoding="utf-8")


def readme(league: League, files: Files, practice: dict[str, Any]) -> str:
    setup = league.terms.setup
    in_force = {"game": league.game.name, "rounds": setup.rounds, "seats": setup.seats}
    if setup.chips:
        in_force[league.game.unit] = setup.chips
    for key, value in practice["rules"].items():
        in_force[key] = "none" if value is None else as_json(value).strip('"')
    hosted = not kind_of(league.game).has_base_class
    # A course's engine judges moves for itself.
    forgiven = [x for x in league.terms.forgiven if not (hosted and x == FaultKind.INVALID_MOVE)]
    handout = handout_of(league.game)
    entries = [f"{handout.name}/{each}" for each in handout.entries]
    is_spread = entries and (handout.editable or any(map(is_pattern, entries)))
    return render(
        "kit_readme.md",
        handout=(handout.entries or handout.given) and handout.files and handout,
        hosted=hosted,
        forgiven=forgiven,
        programs=kind_of(league.game).programs,
        entries=entries or ["my_player.py"],
        # One file alone would leave out the others that a student fills in.
        work=handout.name if is_spread else [*entries, "my_player.py"][0],
        league=league,
        requirement=wheel.requirement(league.game),
        java="MyPlayer.java" in files,
        practice=practice,
        in_force=in_force,
        pages=[name for name in files if name.startswith("docs/")],
    )
