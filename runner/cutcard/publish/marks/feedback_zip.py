"""Everyone's feedback in one zip, named as the course platform's own upload wants it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from cutcard.core.text import listing
from cutcard.course.platforms.built_in import PLATFORMS
from cutcard.course.platforms.moodle import Moodle
from cutcard.course.platforms.platform import FeedbackFile, Recipient
from cutcard.grading.people import People
from cutcard.programs.intake.archives import zip_of
from cutcard.programs.intake.files import Files
from cutcard.store.folder import file_stems

from . import outputs


def feedback_zip(
    people: People, texts: Mapping[str, bytes], for_team: Callable[[str], bytes], moodle: bool
) -> tuple[bytes, list[str]]:
    """The zip, and warnings. `for_team` gives the feedback that a team's members share."""
    teams = {person.id: person.team for person in people.everyone}
    files: Files = {}
    left = {person.id: None for person in people.everyone if person.entry}
    cautions: dict[str, list[str]] = {}
    for file in _files(people, moodle):
        team, *others = {teams[id_] for id_ in file.readers}
        if others or (team is None and len(file.readers) > 1):
            continue  # they would read each other's marks
        text = for_team(team) if team and not file.private else texts[file.readers[0]]
        files[file.name] = file.pack(text)
        for id_ in file.readers:
            left.pop(id_, None)
        if file.caution:
            cautions.setdefault(file.caution, []).extend(file.readers)
    warnings = [
        f"the feedback for {listing(ids)} may not open: {caution}; send their files in feedback/"
        for caution, ids in cautions.items()
    ]
    if left:
        zip_ = outputs.FEEDBACK_ZIP
        warnings.append(f"{zip_} cannot reach {listing(left)}; send their files in feedback/")
    return zip_of(files), warnings


def _files(people: People, moodle: bool) -> Iterable[FeedbackFile]:
    students = [
        Recipient(person.id, person.entry, person.team, enrolled)
        for enrolled, persons in [(True, people.enrolled), (False, people.unmatched)]
        for person in persons
    ]
    names = {origin.platform for each in students for origin in each.origins}
    for platform in PLATFORMS:
        is_theirs = platform.name in names or (
            moodle and not names and isinstance(platform, Moodle)
        )
        if is_theirs and (files := platform.feedback(students)) is not None:
            return files
    stems = file_stems([each.id for each in students])
    return [FeedbackFile(f"{stem}.txt", [id_], private=True) for id_, stem in stems.items()]
