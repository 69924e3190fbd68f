"""What each student is told, and the zip in which the course platform takes it."""

from collections.abc import Callable, Iterable, Mapping

from cutcard.core.notes import Note, Notes
from cutcard.course.platforms.built_in import PLATFORMS
from cutcard.course.platforms.moodle import Moodle
from cutcard.course.platforms.platform import FeedbackFile
from cutcard.grading.mark import Grade
from cutcard.grading.marker import Marker
from cutcard.grading.people import People
from cutcard.league.scoring.summary import Summary
from cutcard.programs.intake.archives import zip_of
from cutcard.programs.intake.files import Files
from cutcard.publish.player import PlayerView
from cutcard.publish.templating import render
from cutcard.store.folder import file_stems
from cutcard.store.store import Store

from . import outputs


def feedback(store: Store, summary: Summary, grade: Grade, out_of: float) -> str:
    tally = summary.tallies.get(grade.entrant or "")
    values = {"league": summary.league, "grade": grade, "out_of": out_of}
    if tally is None or grade.status == "excused":
        return render("feedback.txt", player=None, **values)
    player, entrant = PlayerView(store, tally), tally.entrant
    troubles = _troubles(player, grade)
    repairs = [each for each in entrant.repairs if each not in entrant.routine_repairs]
    return render("feedback.txt", player=player, troubles=troubles, repairs=repairs, **values)


def _troubles(player: PlayerView, grade: Grade) -> list[tuple[str, object]]:
    """The most pressing first. Each has a kind, which chooses its paragraph, and its facts."""
    tally = player.tally
    found: list[tuple[str, object]] = []
    if tally.entrant.readable:
        found += [("expulsion", group) for group in player.expulsions]
        if tally.substitutions:
            found.append(("slips", tally.slips))
    if hints := tally.entrant.program.hints:
        found.append(("hints", hints))
    lost = [x for x in grade.criteria if x.points < x.max and not (x.pending or x.extra)]
    if lost and not found:
        found.append(("lost points", max(lost, key=lambda x: x.max - x.points)))
    return found


def feedback_files(marks: Marker, moodle: bool, overruled: set[str], notes: Notes) -> Files:
    """Nobody is told a mark that is held, or one that a person's in the gradebook overrules."""

    def text(grade: Grade) -> bytes:
        return feedback(marks.store, marks.summary, grade, marks.rubric.points).encode()

    ready = {id_: grade for id_, grade in marks.grades.items() if grade.status != "held"}
    texts = {id_: text(grade) for id_, grade in ready.items() if id_ not in overruled}
    stems, people = file_stems(marks.grades), marks.people
    files = {f"{outputs.FEEDBACK}/{stems[id_]}.txt": texts[id_] for id_ in texts}
    zipped, unreached = feedback_zip(people, texts, lambda x: text(marks.grade_of_team(x)), moodle)
    notes.add(*unreached)
    return files | {outputs.FEEDBACK_ZIP: zipped}


def feedback_zip(
    people: People, texts: Mapping[str, bytes], for_team: Callable[[str], bytes], moodle: bool
) -> tuple[bytes, list[Note]]:
    """The zip, and whom it fails. `for_team` gives the feedback that a team's members share."""
    teams = {person.id: person.team for person in people.everyone}
    files: Files = {}
    left = {x.id: None for x in people.everyone if x.work and x.id in texts}
    unopenable: list[str] = []
    for file in _files(people, moodle):
        team, *others = {teams[id_] for id_ in file.readers}
        if others or (team is None and len(file.readers) > 1):
            continue  # they would read each other's marks
        if not all(id_ in texts for id_ in file.readers):
            continue  # one of them is not to be told
        text = for_team(team) if team and not file.private else texts[file.readers[0]]
        files[file.name] = file.pack(text)
        for id_ in file.readers:
            left.pop(id_, None)
        if file.may_not_open:
            unopenable += file.readers
    notes = []
    if unopenable:
        wording = (
            "the feedback for {ids} may not open: Canvas will name it after a file that is not "
            "text; send their files in feedback/"
        )
        notes.append(Note.of("feedback_may_not_open", wording, ids=unopenable))
    if left:
        wording = "{file} cannot reach {ids}; send their files in feedback/"
        notes.append(Note.of("feedback_unsent", wording, file=outputs.FEEDBACK_ZIP, ids=list(left)))
    return zip_of(files), notes


def _files(people: People, moodle: bool) -> Iterable[FeedbackFile]:
    names = {origin.platform for each in people.everyone for origin in each.origins}
    if moodle and not names:
        names = {Moodle.name}
    for platform in PLATFORMS:
        if platform.name in names and (files := platform.feedback(people.everyone)) is not None:
            return files
    stems = file_stems([each.id for each in people.everyone])
    return [FeedbackFile(f"{stem}.txt", [id_], private=True) for id_, stem in stems.items()]
