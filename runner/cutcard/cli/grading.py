"""Commands for marks: kit, grade and explain."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from cutcard.core.errors import ConfigError
from cutcard.core.notes import Notes
from cutcard.core.text import listing, printable
from cutcard.files import write_whole
from cutcard.grading import marksheet
from cutcard.load import load_class, load_terms
from cutcard.publish import explain as explaining
from cutcard.publish.kit.gradescope import autograder_zip
from cutcard.publish.kit.practice import practise
from cutcard.publish.kit.student import make_kit
from cutcard.publish.marks import formats
from cutcard.publish.marks.grade import grade_league
from cutcard.publish.samples import write_new
from cutcard.store.database import FILE_NAME
from cutcard.store.folder import results_at

from .console import Console, short_path, show


def kit(options: Namespace) -> None:
    league, folder = load_terms(options.league), Path(options.folder)
    if options.gradescope:
        path = folder if folder.suffix == ".zip" else folder / "autograder.zip"
        if (path.parent / "practice.yaml").exists():
            raise ConfigError(
                f"{path.parent} holds the students' kit, and they must not get the autograder; "
                "give another folder"
            )
        write_whole(path, autograder_zip(league))
        print(f"Made {path}. Upload it to Gradescope; it is not for students.")
        return
    if league.file and league.file.resolve().is_relative_to(folder.resolve()):
        raise ConfigError(
            f"{folder} holds the league file, which students must not get; give another folder"
        )
    for private in (FILE_NAME, "autograder.zip"):
        if (folder / private).exists():
            raise ConfigError(
                f"{folder} holds {private}, which students must not get; give another folder"
            )
    made = make_kit(league)
    write_new(folder, made.files)
    Console().notes.add(*made.notes)
    print(f"Made the students' kit in {folder}. Its README.md says how to use it.")


def grade(options: Namespace) -> None:
    if options.column and not options.gradebook:
        raise ConfigError("--column needs --gradebook")
    gradebook = Path(options.gradebook) if options.gradebook else None
    league = load_class(options.league, gradebook)
    out = Path(options.out or league.results_folder)
    if league.practice and options.format == "table":
        with Console() as console:
            text = practise(
                league, out, replace(console.context(options.jobs, options.cluster), notes=Notes())
            )
        print(printable(text))
        return
    with Console() as console:

        def show_marks(sheet: marksheet.Marksheet) -> None:
            console.close()
            print(printable(formats.render(sheet, options.format)), flush=True)
            console.warn_all(sheet.warnings)

        sheet = grade_league(
            league,
            console.context(options.jobs, options.cluster),
            out,
            gradebook=gradebook,
            column=options.column,
            new_deals=options.new_deals or bool(league.practice),
            again=options.again,
            show=show_marks,
        )
        if waiting := [grade.id for grade in sheet.everyone if grade.urgent]:
            console.note(f"These need your attention before the marks go out: {listing(waiting)}")
        page = "" if league.practice else "marks.html, "
        written = f"{page}grades.csv, feedback/, feedback.zip and marking/"
        console.note(f"Wrote {written} in {short_path(out)}")
        if sheet.column:
            console.note(f"Filled the column {sheet.column} in {short_path(out / 'gradebook.csv')}")
        for note in sheet.upload_notes:
            console.note(note)
        if sheet.replaced:
            held = listing(f"{each.id} ({each.before} -> {each.after})" for each in sheet.replaced)
            console.warn(f"the copy replaces different marks in that column for {held}")


def explain(options: Namespace) -> None:
    show(map(printable, explaining.explain(results_at(Path(options.folder)), options.id)))
