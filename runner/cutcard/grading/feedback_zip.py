"""Everyone's feedback in one zip, named as the course platform's own upload wants it."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from cutcard.core.text import listing
from cutcard.intake.archives import zip_of
from cutcard.intake.entry import Origin
from cutcard.intake.files import Files
from cutcard.intake.team_sheets import team_key
from cutcard.store.folder import file_stems

from . import outputs
from .people import People


def feedback_zip(
    people: People, texts: Mapping[str, bytes], for_team: Callable[[str], bytes], moodle: bool
) -> tuple[bytes, list[str]]:
    """The zip, and warnings. `for_team` gives the feedback that a team's members share."""
    origins = [origin for each in people.everyone if each.entry for origin in each.entry.origins]
    platforms = {origin.platform for origin in origins}
    if "Canvas" in platforms:
        files, reached = _for_canvas(people, texts, for_team)
    elif moodle or "Moodle" in platforms:
        # It goes by the number alone, and ignores names that begin with a dot or a tilde.
        reached = {each.id for each in people.enrolled if each.id.isdecimal()}
        files = {
            f"Participant_{id_}_assignsubmission_file_feedback.txt": texts[id_] for id_ in reached
        }
    else:
        reached, stems = set(texts), file_stems(texts)
        files = {f"{stems[id_]}.txt": text for id_, text in texts.items()}
    left = [each.id for each in people.everyone if each.entry and each.id not in reached]
    warning = f"{outputs.FEEDBACK_ZIP} cannot reach {listing(left)}; send their files in feedback/"
    return zip_of(files), [warning] if left else []


def _for_canvas(
    people: People, texts: Mapping[str, bytes], for_team: Callable[[str], bytes]
) -> tuple[Files, set[str]]:
    """Canvas attaches a file to a submission, and shows it to the whole of a group."""
    files: Files = {}
    reached: set[str] = set()
    for person in people.everyone:
        entry = person.entry
        for origin in entry.origins if entry else ():
            if entry and origin.attachment and origin.owner == person.id:
                text = for_team(person.team) if person.team else texts[person.id]
                files |= _canvas_file(origin, text)
                reached.add(person.id)
                # A group assignment's download has the group's name in place of the student's.
                if person.team and team_key(entry.student or "") == team_key(person.team):
                    reached |= {each.id for each in people.members(person.team)}
    return files, reached


def _canvas_file(origin: Origin, text: bytes) -> Files:
    assert origin.attachment
    number, name = origin.attachment
    if name.lower().endswith(".zip"):  # the student sees it under that name, so it must be one
        text = zip_of({"feedback.txt": text})
    return {
        f"{'anon' if origin.anonymous else 'feedback'}_{origin.owner}_{number}_feedback.txt": text
    }
