"""What students get. It is built up from what is public, so that a new key cannot leak."""

import re
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

from cutcard.core import Game
from cutcard.core.game import base_classes
from cutcard.core.text import ConfigError, Note, as_json, worded
from cutcard.grading.rubric.criterion import Criterion, standing_alone
from cutcard.grading.rubric.rubric import Assignment
from cutcard.grading.rubric.tests import PytestFile
from cutcard.league.settings.entries import BUILTIN
from cutcard.match.kinds import kind_of
from cutcard.programs.builder import Builder
from cutcard.programs.entry import JAVA_STARTER, Entry
from cutcard.programs.game_files import handout_of, has_local_handout, is_ours, is_public, starters
from cutcard.programs.importing import module_name, plugin_file
from cutcard.programs.intake.files import Files, items_of
from cutcard.programs.intake.notebooks import notebooks_in
from cutcard.programs.java.runtime import library_jar
from cutcard.programs.snapshots import Snapshots
from cutcard.publish.samples import samples_folder
from cutcard.publish.templating import render
from cutcard.sdk import BlackjackPlayer, HighLowPlayer, OpenSpielPlayer

from . import packing
from .packing import Packer

_DEALS_WITHOUT_A_RUBRIC = 5
_OURS = ".cutcard"  # a name that is left out of what students hand in
# For each base class, the game's page, and the sections of other pages that are only for it.
_PAGES = {
    BlackjackPlayer: ("blackjack.md", ("Blackjack", "Cards")),
    HighLowPlayer: ("highlow.md", ("HighLow", "Cards")),
    OpenSpielPlayer: ("openspiel-players.md", ("Any game",)),
}


def make_kit(league: Assignment) -> tuple[Files, list[Note]]:
    packing.check_kept_apart(league)
    game, plugin = league.game, plugin_file(type(league.game))
    public, handout, packer = _Public(league), handout_of(game), Packer(league, _OURS)
    files, settings = starters(game), _practice(league, public, packer)
    if plugin:
        sources = packing.game_for_students(league, plugin, public.builtins)
        files |= {f"{_OURS}/game/{name}": data for name, data in sources.items()}
        settings["plugins"] = [f"{_OURS}/game/{plugin.name}.py"]
    # Students work in a second copy, so that practice uses the teacher's as marking does.
    copied = handout.files if handout.entries else handout.given
    files |= {f"{handout.name}/{name}": data for name, data in copied.items()}
    files |= packer.files | {"practice.yaml": packing.as_yaml(settings)}
    if problems := packing.problems_of(files, "practice.yaml"):
        raise ConfigError(f"{league.file}: the kit's own league would not load:\n{problems}")
    notes = []
    if not plugin and not is_ours(type(game)):
        notes.append(Note.of("kit_needs_plugin", game=game.name))
    try:
        if JAVA_STARTER in files:
            with tempfile.TemporaryDirectory(prefix="cutcard-") as folder:
                builder = Builder(game, league.terms, Snapshots(Path(folder)))
                with closing(builder):
                    files["lib/cutcard.jar"] = library_jar(builder)
    except ConfigError:
        del files[JAVA_STARTER]
        notes.append(Note.of("kit_lacks_java"))
    files |= pages(game, java=JAVA_STARTER in files, protocol=bool(league.for_others.command))
    values = {"league": league, "kind": kind_of(game), "handout": handout, "practice": settings}
    values |= {"files": files, "requirement": packing.requirement(game), "as_json": as_json}
    files["README.md"] = render("kit_readme.md", **values).encode()
    return files | {packing.WHEEL: packing.wheel(bool(notebooks_in(handout.files)))}, notes


class _Public:
    """The teacher's players that students may have."""

    def __init__(self, league: Assignment) -> None:
        game = league.game
        self._paths = {each.path for each in league.practice_opponents if each.path}
        self.builtins = list(game.builtins)  # an installed game's are there for anyone to read
        if plugin_file(type(game)):
            listed = {game.filler, *(each.builtin for each in league.practice_opponents)}
            self.builtins = [
                name
                for name, each in game.builtins.items()
                if name in listed
                or (isinstance(each, type) and (is_ours(each) or is_public(each, game)))
            ]

    def has(self, entry: Entry) -> bool:
        return entry.builtin in self.builtins or entry.path in self._paths


def _practice(league: Assignment, public: _Public, packer: Packer) -> dict[str, Any]:
    game, seats = league.game, league.terms.setup.seats
    real = [each for each in league.others if public.has(each)]
    rivals = [packer.player(each) for each in real or league.practice_opponents]
    if seats > 1 and not rivals:
        rivals = [_some_rival(game, public, packer)]
    criteria = league.rubric.criteria if league.rubric else ()
    tried = standing_alone([each for each in criteria if _can_be_tried(each, league, public)])
    contestants: list[Any] = [{"id": "you", "path": "."}]
    settings = packing.terms_of(league) | {
        "name": f"{league.name} (practice)",
        "deals": max(league.deals, 2) if tried else _DEALS_WITHOUT_A_RUBRIC,
        "sandbox": "best_effort",
        "opponents": rivals if seats == 2 else rivals[: seats - 1],
        "contestants": contestants,
        "practice": {"untried": packing.left_out(criteria, tried)},
    }
    if league.rubric and tried:
        listed = [packer.criterion(each, for_students=True) for each in tried]
        settings["grading"] = {"coaching": league.rubric.keys.coaching, "criteria": listed}
    else:
        contestants += [f"{BUILTIN}{name}" for name in public.builtins]
    return settings


def _some_rival(game: Game, public: _Public, packer: Packer) -> Any:
    """A rival to practise against, for a league that gives none away."""
    if public.builtins and not has_local_handout(game):
        return f"{BUILTIN}{public.builtins[0]}"
    handout = handout_of(game)
    starter = dict((handout.entries and handout.starter) or starters(game))
    starter.pop(JAVA_STARTER, None)
    if not starter:
        raise ConfigError(worded("nobody_to_practise_against"))
    return packer.player(Entry("starter", items=items_of(starter)))


def _can_be_tried(criterion: Criterion, league: Assignment, public: _Public) -> bool:
    """Whether a criterion would mean the same on a student's own machine."""
    test, named = criterion.test, criterion.players
    if not test.automatic or not is_ours(type(test)):
        return False
    if isinstance(criterion.settings, PytestFile):
        return criterion.settings.public
    if test.uses_scores:
        if not league.schedule.one_at_a_table:
            return False
        if not (criterion.opponents and league.terms.setup.seats == 2):
            named += league.others
    return all(map(public.has, named))


def pages(game: Game, java: bool, protocol: bool) -> Files:
    if not kind_of(game).has_base_class:
        return {"docs/hosted-players.md": _read("hosted-players.md").encode()}
    page, wanted = _PAGES.get(base_classes(game)[0], (None, ("Any game",)))
    applies = {"players.md": True, "java.md": java, "protocol.md": protocol}
    names = [name for name in applies if applies[name]]
    texts = {name: _read(name) for name in (*names, *filter(None, [page]))}
    if page is None:
        homes = {base: module_name(base) for base in base_classes(game)}
        texts["game.md"] = render("kit_game.md", game=game, homes=homes)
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


def _read(page: str) -> str:
    return (samples_folder() / "docs/reference" / page).read_text(encoding="utf-8")
