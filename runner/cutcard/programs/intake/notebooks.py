"""A Jupyter notebook's code cells, as a Python file."""

import json
import re
from collections.abc import Callable, Iterable

from cutcard.sdk._notebook import CELL_MARK, NOTEBOOK_SUFFIX

from .files import MOST_SOURCE_BYTES, Guess, HoldsPlayer, Submission, too_large
from .magics import Translator, read_magic
from .text import decode

Cells = dict[int, str]  # the code cells, each under its number among all the cells

_SUFFIX = re.compile(r"\.ipynb(\.txt|\.json|\.ipynb){0,3}$", re.IGNORECASE)  # a browser adds one


def notebooks_in(files: Iterable[str]) -> list[str]:
    return [name for name in files if _SUFFIX.search(name)]


def converted_name(notebook: str) -> str:
    return _SUFFIX.sub(NOTEBOOK_SUFFIX, notebook)


def cells_of(notebook: bytes) -> Cells | None:
    """Outputs are left behind, so that running a notebook again does not change the player."""
    try:
        text = decode(notebook)[0].removeprefix("\ufeff")
        return {
            number: "".join(cell.get("source", "")).replace("\r\n", "\n")
            for number, cell in enumerate(json.loads(text)["cells"], 1)
            if cell["cell_type"] == "code"
        }
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def convert_notebooks(
    submission: Submission, names: Iterable[str], holds_player: HoldsPlayer | None = None
) -> None:
    files, translator = submission.files, Translator(submission, holds_player)
    read = {name: cells_of(files[name]) for name in names}
    readable = {name: cells for name, cells in read.items() if cells is not None}
    for name in sorted(read.keys() - readable.keys()):
        submission.repaired("bad_notebook", "could not read {file} as a notebook", file=name)
    for name, cells in readable.items():  # all of them first, since one may `%run` another
        del files[name]
        files[converted_name(name)] = _joined(cells.values())
        if len(files[converted_name(name)]) > MOST_SOURCE_BYTES:
            raise too_large(MOST_SOURCE_BYTES)
    for name, cells in readable.items():
        submission.repaired("notebook", "read the code cells of {file} as Python", file=name)
        translator.begin(name, "\n".join(cells.values()))
        lines = []
        for number, source in cells.items():
            typed = source.replace(CELL_MARK, "# cell ").split("\n")
            start = next((n for n, line in enumerate(typed) if line.strip()), 0)
            python = translator.cell([""] * start + typed[start:], f"cell {number}")
            lines += [f"{CELL_MARK}{number}", *python]
        files[converted_name(name)] = _joined([*lines, ""])


def is_saved_from_a_notebook(script: bytes) -> bool:
    """Whether it calls IPython where nothing can guard the call, and so cannot run as it is."""
    calls = re.findall(rb"(?m)^(?:\w[\w, ]{0,80}= )?get_ipython\(\)\..*", script)
    return any(read_magic(line.decode(errors="replace")) for line in calls)


def convert_scripts(submission: Submission, names: Iterable[str]) -> None:
    """Treat the magics in notebooks that were saved as scripts as they would be in the notebook."""
    translator = Translator(submission)
    for name in names:
        code = submission.files[name].decode(errors="replace")
        submission.files[name] = _joined(translator.script(name, code))


def note_passed_over(
    submission: Submission, names: Iterable[str], is_player: Callable[[bytes], bool], chosen: str
) -> None:
    """Say so if a notebook that does not play has a player that is in none of the scripts."""
    files = submission.files
    scripts = (files[name] for name in files if name.endswith(".py"))
    known = {line.strip() for script in scripts for line in script.splitlines()}
    for name in names:
        sources = [_joined([cell]) for cell in (cells_of(files[name]) or {}).values()]
        unknown = [each for each in sources if not known.issuperset(_statements(each))]
        if unknown and is_player(b"\n".join(unknown)):
            wording = "passed over {file}, which has a player too, since a script comes first"
            players = [chosen, converted_name(name)]
            submission.repaired(Guess.PASSED_OVER, wording, file=name, players=players)


def _statements(source: bytes) -> list[bytes]:
    lines = map(bytes.strip, source.splitlines())
    return [line for line in lines if line and not line.startswith((b"#", b"%", b"!"))]


def _joined(lines: Iterable[str]) -> bytes:
    return "\n".join(lines).encode(errors="replace")
