"""What a report calls each player.

An anonymous report is made from these identities, numbers, and the game's own words. Nothing
that a student wrote goes into it, but for a nickname that has been checked.
"""

import contextlib
import hmac
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from cutcard.core.text import CutcardError
from cutcard.course.grouping import gathered
from cutcard.course.names import words_of
from cutcard.files import kept_secret, write_whole
from cutcard.grading.rubric.criterion import REFERENCE
from cutcard.league.scoring.summary import Summary
from cutcard.league.settings.keys import path_from
from cutcard.plugins import plain_name
from cutcard.publish.tables import as_csv
from cutcard.store.folder import results_at
from cutcard.store.records import Enrolled
from cutcard.store.store import Store

KEY_FILE, LIST_FILE = "aliases.key", "aliases.csv"
_COLOURS = """Amber Azure Coral Crimson Ebony Golden Indigo Ivory
    Jade Lilac Olive Pearl Russet Silver Teal Violet"""
_ANIMALS = """Badger Bison Crane Falcon Gecko Heron Ibis Lemur
    Lynx Marten Newt Otter Puffin Raven Tapir Wren"""


@dataclass(frozen=True)
class Identity:
    label: str
    detail: str  # its other names
    page: str | None  # the stem of its page's file; None for those who are not ranked
    hidden: tuple[str, ...] = ()  # its authors' names and ids, which a game might repeat


Who = dict[str, Identity]  # by the player's id


def identities(summary: Summary, key: bytes | None, nicknames: bool) -> Who:
    roster = defaultdict(list, gathered((each.entrant, each) for each in summary.league.roster))
    found = {}
    for id_, tally in summary.tallies.items():
        entrant, short = tally.entrant, id_.rpartition(":")[2]
        page = hmac.digest(key or b"", id_.encode(), "sha256")[:8].hex() if entrant.ranked else None
        names = [*(each.name for each in roster[id_]), entrant.student or ""]
        if short == entrant.builtin:
            found[id_] = Identity(short, "built-in", page)
        elif key:
            turned = (" ".join(reversed(name.split(", "))) for name in names)  # "Lee, Ann"
            hidden = (*names, *turned, *entrant.other_ids, *(each.id for each in roster[id_]))
            found[id_] = Identity(_alias(id_, key), "", page, hidden)
        else:
            called = filter(None, (*names, tally.name))
            others = {frozenset(words_of(x)): x for x in called if plain_name(x) != plain_name(id_)}
            found[id_] = Identity(short, " \u00b7 ".join(others.values()), page)
    gone = {
        id_: Identity(_alias(id_, key), "", None) if key else Identity(id_, name, None)
        for id_, name in _gone(summary).items()
    }
    if nicknames:
        chosen = safe_nicknames(summary, [who.label for who in (found | gone).values()])
        found |= {id_: replace(found[id_], label=name) for id_, name in chosen.items()}
    uses = Counter(who.label for who in found.values())
    for id_, who in found.items():
        if uses[who.label] > 1 and not who.page:
            role = "reference" if id_.startswith(REFERENCE) else "opponent"
            found[id_] = replace(who, label=f"{who.label} ({role})")
    return found | gone


def _alias(id_: str, key: bytes) -> str:
    digest = hmac.digest(key, id_.encode(), "sha256")
    colour, animal = _COLOURS.split()[digest[8] % 16], _ANIMALS.split()[digest[9] % 16]
    return f"{colour} {animal} {digest[10:12].hex().upper()}"


def _gone(summary: Summary) -> dict[str, str]:
    """Those who were ranked in an earlier run, with their names as far as they are known."""
    names = {id_: name for night in summary.earlier for id_, name in night.names.items()}
    names |= {each.id: each.name for each in summary.league.roster if each.name}
    ids = {id_ for night in summary.earlier for id_ in night.ranks} - {*summary.tallies}
    return {id_: "" if names.get(id_, id_) == id_ else names[id_] for id_ in sorted(ids)}


def alias_key(folder: Path, heirs: tuple[Path, ...] = ()) -> bytes:
    """It stays with the results, so a player keeps its alias from one report to the next.

    A contest takes the key of the league that seeds it, and keeps a copy for when that is gone.
    `heirs` are those that wait for this one.
    """
    with Store(folder) as store:
        league = store.league()
    seeding, inherited = league.schedule_keys.get("seeding"), None
    source = results_at(path_from(seeding, Path(league.file).parent)).resolve() if seeding else None
    if source and source not in heirs:
        with contextlib.suppress(CutcardError):
            inherited = alias_key(source, (*heirs, folder.resolve()))
    if inherited:
        write_whole(folder / KEY_FILE, inherited, private=True)
    return kept_secret(folder / KEY_FILE)


def students_of(summary: Summary) -> dict[str, Enrolled]:
    """The ranked entrants, and the other members of their teams."""
    ranked = [tally.entrant for tally in summary.tallies.values() if tally.entrant.ranked]
    students = {each.id: Enrolled(each.id, each.student or "", each.id) for each in ranked}
    members = [each for each in summary.league.roster if each.entrant in students]
    return students | {x.id: x for x in members if x.id not in students or x.id == x.entrant}


def alias_list(summary: Summary, who: Who) -> str:
    rows = [[who[x.entrant or ""].label, x.id, x.name] for x in students_of(summary).values()]
    rows += [[who[id_].label, id_, name] for id_, name in _gone(summary).items()]
    return as_csv(["alias", "id", "student"], rows) + "\n"


def safe_nicknames(summary: Summary, taken: Iterable[str]) -> dict[str, str]:
    """Those that hold nobody's id or name, and that cannot be taken for another player's."""
    anyones: list[list[str]] = []  # each gives somebody away if all its words are there
    own: dict[str | None, list[list[str]]] = defaultdict(list)

    def note(entrant: str | None, id_: str, name: str | None) -> None:
        anyones.extend([["".join(words_of(id_))], words_of(name or "")])
        anyones.extend([digits] for digits in re.findall(r"\d{4,}", id_))
        own[entrant] += [[word] for word in words_of(name or "") if len(word) > 1]

    for student in summary.league.roster:
        note(student.entrant, student.id, student.name)
    for id_, name in _gone(summary).items():
        note(None, id_, name)  # who has left, but is still on the season's page
    names = {}
    for id_, tally in summary.tallies.items():
        entrant = tally.entrant
        if entrant.ranked and id_ != entrant.builtin:
            for each in (id_, *entrant.other_ids):
                note(id_, each, entrant.student)
            names[id_] = tally.name or ""

    uses = Counter("".join(words_of(name)) for name in (*names.values(), *taken))
    return {
        id_: name
        for id_, name in names.items()
        if (words := words_of(name)) and uses["".join(words)] == 1
        if not any(_holds(words, secret) for secret in (*anyones, *own[id_]) if any(secret))
    }


def _holds(words: list[str], secret: list[str]) -> bool:
    """Two Latin letters are found inside almost anything, so they count only as a whole word."""
    joined = "".join(words)
    if len(secret) > 1 and ("".join(secret) in joined or "".join(reversed(secret)) in joined):
        return True
    return all(x in (words if len(x) < 3 and x.isascii() else joined) for x in secret)
