"""Read a sheet that says who is in which team."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from cutcard.core.text import one_line

from .roster import Matcher, Student, loose, words_of
from .sheets import Row, Sheet, plain_title

TEAM_TITLES = (
    *("groupname", "teamname", "team", "group", "teams", "groups"),
    *("teamid", "groupid", "teamnumber", "groupnumber", "teamno", "groupno"),
    *("gruppe", "groupe", "grupo", "gruppo", "groep", "equipo", "\u00e9quipe", "equipe"),
)
_NO_TEAM = ("", "-", "none", "n/a", "default group")  # the last is Moodle's


def team_key(name: str) -> str:
    """Equal for the ways in which a file's name or a spreadsheet may spell one team."""
    return "".join(words_of(loose(name))) or name


def team_named(text: str | None) -> str | None:
    return None if text is None or text.casefold() in _NO_TEAM else one_line(text, 100)


class _Students:
    """Finds a student by id, or by anything in the roster that is that student's alone."""

    def __init__(self, ids: Collection[str], roster: Collection[Student]) -> None:
        self._ids = Matcher({*ids, *(each.known_as or each.id for each in roster)})
        self._owners: dict[str, set[str]] = {}
        for each in roster:
            for text in filter(None, [*each.rows[0].texts, each.name]):
                self._owners.setdefault(self._key(text), set()).add(each.known_as or each.id)

    @staticmethod
    def _key(text: str) -> str:
        return " ".join(sorted(words_of(loose(text))))

    def find(self, text: str, by_id: bool) -> str | None:
        found = self._ids.candidates(text) if by_id else list(self._owners.get(self._key(text), ()))
        return found[0] if text and len(found) == 1 else None


def read_teams(
    path: Path, ids: Collection[str], roster: Collection[Student]
) -> tuple[dict[str, str], list[str]]:
    """Each student's team, and warnings. `ids` are those of the submissions."""
    sheet = Sheet(path, lambda row: sum(map(bool, row)) > 1 and _team_column(row) is not None)
    students, width = _Students(ids, roster), max((len(row.cells) for row in sheet.rows), default=0)
    team_column = _team_column(sheet.titles)

    def hits(column: int, by_id: bool) -> int:
        return len({students.find(row[column], by_id) for row in sheet.rows} - {None})

    choices = [(n, by_id) for by_id in (True, False) for n in range(width) if n != team_column]
    column, by_id = max(choices, key=lambda choice: hits(*choice), default=(0, True))
    if team_column is None:
        others = [n for n in range(width) if n != column and any(row[n] for row in sheet.rows)]
        if len(others) != 1:
            raise sheet.error(None, "it needs a column of students, and a column titled `team`")
        [team_column] = others
    named = {team_key(row[team_column]) for row in sheet.rows}
    if not hits(column, by_id) and (roster or named.isdisjoint(map(team_key, ids))):
        raise sheet.error(sheet.header, "none of its columns has the ids of these students")

    teams: dict[str, str] = {}
    spellings: dict[str, str] = {}
    warnings = []
    for row in sheet.rows:
        for text in filter(None, (row[n] for n in _member_columns(sheet.titles, column))):
            student, team = students.find(text, by_id), team_named(row[team_column])
            if team is None or (student is None and _is_title(row, sheet)):
                continue
            if student is None and roster:
                warnings.append(str(sheet.error(row, f"{text} is not one student of the roster")))
                continue
            team = spellings.setdefault(team_key(team), re.sub(r"^(\d+)[.,]00?$", r"\1", team))
            student = student or re.sub(r"^(\d+)[.,]00?$", r"\1", one_line(text, 100))
            if teams.setdefault(student, team) != team:
                raise sheet.error(row, f"{text} is in two teams, {teams[student]} and {team}")
    return teams, warnings


def _team_column(titles: list[str]) -> int | None:
    plain = list(map(plain_title, titles))
    return next((plain.index(title) for title in TEAM_TITLES if title in plain), None)


def _member_columns(titles: list[str], found: int) -> list[int]:
    """A row may be a whole team's, under Member 1, Member 2 and so on."""
    stems = [re.sub(r"\d+", "", plain_title(title)) for title in titles]
    if found < len(stems) and stems[found] and Counter(stems)[stems[found]] > 1:
        return [n for n, stem in enumerate(stems) if stem == stems[found]]
    return [found]


def _is_title(row: Row, sheet: Sheet) -> bool:
    """Titles in a language that we do not know."""
    return (
        sheet.header is None and row is sheet.rows[0] and not re.search(r"\d", "".join(row.texts))
    )
