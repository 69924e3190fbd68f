"""Ids and names, as people and spreadsheets spell them."""

import itertools
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping

from cutcard.core.text import one_line

from .grouping import gathered


class Index:
    """Finds keys by the texts that they go by, under the first of `spellings` that finds any.

    Each answer is a list, so that callers notice an ambiguous one.
    """

    def __init__(self, keys: Mapping[str, Iterable[str]], *spellings: Callable[[str], str]) -> None:
        self._keys, self._spellings = keys, spellings
        self._tables: dict[Callable[[str], str], dict[str, list[str]]] = {}

    def find(self, text: str) -> list[str]:
        for spelling in self._spellings:
            if spelling not in self._tables:  # only now, since most are never searched
                spelt = {key: set(map(spelling, texts)) - {""} for key, texts in self._keys.items()}
                self._tables[spelling] = gathered((x, key) for key in spelt for x in spelt[key])
            if found := self._tables[spelling].get(spelling(text)):
                return found
        return []


def index_of_ids(ids: Iterable[str]) -> Index:
    return Index({id_: [id_] for id_ in ids}, str, loose)


def index_of_teams(names: Iterable[str]) -> Index:
    """Finds the team that a file's name, or the teacher, may mean."""
    distinct = {team_spelling(name): name for name in names}.values()
    return Index({name: [name] for name in distinct}, team_spelling, _in_a_file_name)


def index_of_words(names: Mapping[str, str]) -> Index:
    return Index({id_: [*words_of(name), *run_together(name)] for id_, name in names.items()}, str)


def loose(id_: str) -> str:
    """An id without what spreadsheets change: letter case, leading zeros, a decimal point."""
    text = id_.strip().casefold().removeprefix("#")  # Brightspace starts each id with one
    number = re.fullmatch(r"(\d+|\d{1,3}(?:[,. \xa0\u202f']\d{3})+)(?:[.,]0{1,2})?", text)
    return (re.sub(r"\D", "", number[1]).lstrip("0") or "0") if number else text


def as_typed(text: str) -> str:
    """An id or a team's name, without the decimal point that a spreadsheet gave it."""
    return re.sub(r"^(\d+)[.,]00?$", r"\1", one_line(text, 100))


def plain_title(title: str) -> str:
    """Without case, spaces or punctuation. But Lab 1.1 must not become Lab 11."""
    parts = re.split(r"(?<=\d)[\W_]+(?=\d)", title.casefold())
    return ".".join(re.sub(r"[\W_]+", "", part) for part in parts)


def team_spelling(name: str) -> str:
    """Two names are one team's only if they differ in case or spacing."""
    return " ".join(loose(name).split())


def _in_a_file_name(name: str) -> str:
    """A team's name as a file's name may spell it. Lab 1-12 stays different from Lab 11-2."""
    return plain_title(" ".join(words_of(loose(name)))) or name


def words_of(name: str) -> list[str]:
    """A name's words, without letter case, accents or punctuation."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return re.findall(r"[^\W_]+", "".join(x for x in letters if not unicodedata.combining(x)))


def in_any_order(name: str) -> str:
    return " ".join(sorted(words_of(name)))


def named(text: str, names: Mapping[str, str]) -> list[str]:
    """The ids whose name is `text` in any order, or else has all of its words."""
    wanted = words_of(text)
    words = {id_: words_of(name) for id_, name in names.items() if wanted and name}
    joined = {"".join(order) for order in itertools.permutations(wanted[:5])}  # as Canvas has it
    exact = [id_ for id_, own in words.items() if "".join(own) in joined]
    return exact or [id_ for id_, own in words.items() if set(wanted) <= set(own)]


def run_together(name: str) -> list[str]:
    """The ways to write a name as one word, as Canvas does, whichever part is the surname."""
    words = words_of(name)
    return ["".join(words[n:] + words[:n]) for n in range(len(words))]


def is_same_person(in_download: str, in_roster: str) -> bool:
    """Moodle may put a group or a username in front of the name."""
    ours, theirs = words_of(in_download), set(words_of(in_roster))
    return bool(theirs) and (theirs <= set(ours) or "".join(ours) in run_together(in_roster))


def misnamed(in_sheet: Mapping[str, str], known: Mapping[str, str]) -> list[str]:
    """The ids to which a sheet gives another student's name. Both have names by id."""
    own = {id_: in_any_order(name) for id_, name in known.items() if name}
    names = set(own.values())
    typed = {id_: {in_any_order(x), *run_together(x)} for id_, x in in_sheet.items() if id_ in own}
    return [id_ for id_, ways in typed.items() if ways & names and own[id_] not in ways]
