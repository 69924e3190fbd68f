"""Read who is in which team."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from cutcard.core.text import Note, one_line, worded

from .grouping import gathered
from .names import as_typed, index_of_ids, index_of_teams, plain_title, team_spelling, words_of
from .roster import TITLES, Roster, columns_of, likeliest
from .sheets import Row, Sheet

_NO_TEAM = re.compile(Path(__file__).with_name("no_team.txt").read_text("utf-8"), re.I | re.VERBOSE)


class Membership:
    """Each student's team, as the rows of a sheet give it."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._spellings: dict[str, str] = {}
        self._alone: dict[str, None] = {}
        self._skipped: list[Note] = []
        self.teams: dict[str, str] = {}

    def add(self, row: Row, student: str, team: str) -> None:
        if _NO_TEAM.fullmatch(team):
            self._alone[student] = None
            return
        team = self._spellings.setdefault(team_spelling(team), as_typed(team))
        if (first := self.teams.setdefault(student, team)) != team:
            raise self._sheet.error(row, f"{student} is in two teams, {first} and {team}")

    def skip(self, row: Row, text: str, candidates: list[str], team: str) -> None:
        """Note a row that names several students, or none."""
        problem = "could be {students:or}" if candidates else "is not one student of the roster"
        wording = "{file}:{line}: {text} " + problem + ", so is not put in {team}"
        text, team = one_line(text) or "the student", one_line(team)
        facts = {"line": row.line, "text": text, "students": candidates, "team": team}
        self._skipped.append(self._sheet.note("team_row_skipped", wording, **facts))

    def notes(self, with_work: Collection[str]) -> Iterator[Note]:
        """`with_work` are the students who have a submission of their own."""
        yield from [*self._sheet.notes, *self._skipped]
        alike = gathered(("".join(words_of(x)) or x, x) for x in self._spellings.values())
        for teams in alike.values():
            if len(teams) > 1:
                yield self._sheet.note("teams_alike", teams=teams)
        # Such as the rows under a team's name that is written once, or in a merged cell.
        if left := [id_ for id_ in self._alone if id_ not in with_work and id_ not in self.teams]:
            yield self._sheet.note("no_team", ids=left)


def teams_on(roster: Roster) -> Membership | None:
    """None if the roster has no column of teams."""
    column = _team_column(roster.sheet.titles)
    if column is None:
        return None
    membership = Membership(roster.sheet)
    for student in roster.students:
        for row in student.rows:
            membership.add(row, student.key, row[column])
    return membership


def read_teams(path: Path, ids: Collection[str], roster: Roster | None) -> Membership:
    """`ids` are those of the submissions."""
    sheet = Sheet(path, lambda row: sum(map(bool, row)) > 1 and _team_column(row) is not None)
    students = _Students(sheet, ids, roster)
    team_column = _team_column(sheet.titles)
    if team_column is None:
        others = [n for n in students.columns if n != students.column]
        if len(others) != 1:
            raise sheet.error(None, "it needs a column of students, and a column titled `team`")
        [team_column] = others
    names = index_of_teams(row[team_column] for row in sheet.rows)
    if not students.hits and (roster or not any(map(names.find, ids))):
        raise sheet.header_error("none of its columns has the ids of these students")

    membership = Membership(sheet)
    first = sheet.rows[0]  # may have titles in a language that we do not know
    has_titles = sheet.header is None and not re.search(r"\d", "".join(first.texts))
    for row in sheet.rows:
        for text, found in students.on(row):
            if len(found) == 1:
                membership.add(row, found[0], row[team_column])
            elif _NO_TEAM.fullmatch(row[team_column]) or (has_titles and row is first):
                continue
            elif text and not found and not roster:
                membership.add(row, as_typed(text), row[team_column])
            else:
                candidates = roster.described(found) if roster else found
                membership.skip(row, text, candidates, row[team_column])
    return membership


class _Students:
    """Finds the students in a sheet of teams, by whichever column names the most of them."""

    def __init__(self, sheet: Sheet, ids: Collection[str], roster: Roster | None) -> None:
        self._sheet, self._roster = sheet, roster
        self._ids = index_of_ids({*ids, *(roster.by_key if roster else ())})
        self._titles = [plain_title(title) for title in sheet.titles]
        self.columns = sorted({n for row in sheet.rows for n, x in enumerate(row.texts) if x})
        team_column = _team_column(sheet.titles)
        choices = [(n, by_id) for by_id in (True, False) for n in self.columns if n != team_column]
        self._titled = [n for n, title in enumerate(self._titles) if title in TITLES["ids"]]
        hits = {choice: self._hits(*choice) for choice in choices or [(0, True)]}
        self.column, self._by_id = likeliest(hits, self._titled)
        self.hits = hits[self.column, self._by_id]
        # A row may be a whole team's, under Member 1, Member 2 and so on.
        stems = {n: re.sub(r"\d+", "", title) for n, title in enumerate(self._titles)}
        self._members = [n for n, stem in stems.items() if stem and stem == stems.get(self.column)]

    def _find(self, text: str, by_id: bool) -> list[str]:
        if by_id:
            return self._ids.find(text)
        return self._roster.find(text) if self._roster else []

    def _hits(self, column: int, by_id: bool) -> int:
        found = (self._find(row[column], by_id) for row in self._sheet.rows)
        return len({each[0] for each in found if len(each) == 1})

    def on(self, row: Row) -> Iterator[tuple[str, list[str]]]:
        """Each student's text in this row, with the ids that it could mean."""
        if len(self._members) > 1:
            yield from ((row[n], self._meant(row[n])) for n in self._members if row[n])
            return
        # Canvas has three columns of ids, and takes any of them on each row.
        ids = [row[n] for n in self._titled]
        names = [row[n] for n, title in enumerate(self._titles) if title in TITLES["names"]]
        text = next(filter(None, [row[self.column], *ids, *names]), "")
        found = self._meant(text) if row[self.column] else self._find(text, by_id=False)
        for name in names if len(found) == 1 else ():
            named = self._roster.named(name) if self._roster else []
            if named and found[0] not in named:
                raise self._sheet.error(row, worded("two_students", text=text, name=name))
        yield text, found

    def _meant(self, text: str) -> list[str]:
        found, roster = self._find(text, self._by_id), self._roster
        return found if found or not roster else roster.with_id(text) or roster.named(text)


def _team_column(titles: list[str]) -> int | None:
    return next(iter(columns_of("teams", list(map(plain_title, titles)))), None)
