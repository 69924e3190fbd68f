"""Commands for marks: kit, grade and explain."""

import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from cutcard.core.text import ConfigError, Context, Notes, printable, worded
from cutcard.files import write_all
from cutcard.grading.marksheet import Marksheet
from cutcard.grading.rubric.rubric import Assignment
from cutcard.league.settings.league_file import read_seconds
from cutcard.load import load_league, load_terms
from cutcard.marking import grade_league
from cutcard.publish import explain as explaining
from cutcard.publish.kit.gradescope import autograder_zip
from cutcard.publish.kit.student import make_kit
from cutcard.publish.marks import formats, writing
from cutcard.publish.samples import write_new
from cutcard.publish.templating import render_lines
from cutcard.store.folder import FILE_NAME, file_stems, results_at

from .console import Console, short_path, show


def kit(options: Namespace) -> None:
    league, folder = load_terms(options.league), Path(options.folder)
    if options.gradescope:
        path = folder if folder.suffix == ".zip" else folder / "autograder.zip"
        if (path.parent / "practice.yaml").exists():
            raise ConfigError(worded("autograder_in_kit", folder=path.parent))
        write_all(path.parent, {path.name: autograder_zip(league)})
        print(f"Made {path}. Upload it to Gradescope; it is not for students.")
        return
    private = [name for name in (FILE_NAME, "autograder.zip") if (folder / name).exists()]
    if league.file and league.file.resolve().is_relative_to(folder.resolve()):
        private = ["the league file"]
    if private:
        raise ConfigError(worded("private_in_kit", folder=folder, private=private[0]))
    files, notes = make_kit(league)
    write_new(folder, files)
    Console().notes.add(*notes)
    print(f"Made the students' kit in {folder}. Its README.md says how to use it.")


def grade(options: Namespace) -> None:
    if (options.column or options.overwrite) and not options.gradebook:
        raise ConfigError(f"--{'column' if options.column else 'overwrite'} needs --gradebook")
    more = options.more and read_seconds(options.more)
    if options.more is not None and not isinstance(more, float):
        raise ConfigError(f"--more must be a time, such as 10min, not {options.more!r}")
    gradebook = Path(options.gradebook) if options.gradebook else None
    league = load_league(options.league, gradebook)
    out = Path(options.out or league.results_folder)
    with Console() as console:
        context = console.context(options.jobs, options.cluster)
        if league.practice and options.format == "table":
            text = _practise(league, out, context)
            console.close()
            print(text)
            return

        def show_marks(sheet: Marksheet) -> None:
            console.close()
            print(printable(formats.render(sheet, options.format)), flush=True)
            ending = render_lines("ending.txt", sheet=sheet, folder=short_path(out))
            print(f"\n{ending}", file=sys.stdout if options.format == "table" else sys.stderr)

        book = {"gradebook": gradebook, "column": options.column, "overwrite": options.overwrite}
        deals = {"new_deals": options.new_deals or bool(league.practice), "again": options.again}
        grade_league(league, context, out, more=more, show=show_marks, **book, **deals)


def explain(options: Namespace) -> None:
    show(map(printable, explaining.explain(results_at(Path(options.folder)), options.id)))


def _practise(league: Assignment, out: Path, context: Context) -> str:
    """The feedback that the student would get, and nothing that is meant for a teacher."""
    if league.rubric is None:
        raise ConfigError("none of the criteria can be tried at home; use `cutcard run` instead")
    sheet = grade_league(league, replace(context, notes=Notes()), out, new_deals=True)
    stems = file_stems([grade.id for grade in sheet.everyone]).values()
    texts = [(out / writing.FEEDBACK / f"{stem}.txt").read_text(encoding="utf-8") for stem in stems]
    return render_lines("practice.txt", texts=texts, sheet=sheet)
