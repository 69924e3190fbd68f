"""A Jupyter notebook's code cells as a Python file, to run without IPython or a shell.

IPython turns each magic or shell line into a call such as `get_ipython().system('ls')`, and so does
saving as a script. Those that run Python or write a file are followed, and the others are dropped.
"""

import ast
import importlib
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from posixpath import basename, dirname, join, relpath
from typing import Any, NamedTuple

from cutcard.core.paths import inner_path, is_within
from cutcard.core.text import ConfigError, shorten
from cutcard.sandbox.imports import imported_by
from cutcard.sdk._notebook import CELL_MARK, NOTEBOOK_SUFFIX

from . import files
from .files import Guess, HoldsPlayer, Submission, Unreadable, clean_path
from .text import decode

Cells = dict[int, str]  # the code cells, each under its number among all the cells

_SUFFIX = re.compile(r"\.ipynb(\.txt|\.json|\.ipynb){0,3}$", re.IGNORECASE)  # a browser adds one
_RUN_THEIR_PYTHON = ("%time", "%prun")
_RUN_THEIR_CELL = ("%%time", "%%timeit", "%%capture", "%%prun", "%%python", "%%python3")
_WRITE_THEIR_CELL = ("%%writefile", "%%file")
_CHANGE_NO_PLAYER = Path(__file__).with_name("harmless_commands.txt").read_text("utf-8").split()
_LAUNCHER = re.compile(r"^(sudo |\S*(python3?|executable\}) -m )")  # `python -m pip` runs pip

_TEXT = r"""u?(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
_CALL = re.compile(
    r"(run_line_magic|run_cell_magic|magic|system|getoutput|show_usage)"
    rf"\(((?:{_TEXT}(?:, ?)?){{0,3}})\)[;\s]*"
)
# Quick checks, so that most notebooks need not import IPython. IPython has the last word.
_MAY_BE_MAGIC = re.compile(r"^\s*+[%!?]|=\s*+[%!]|\?\s*+$")
_MAY_BE_PASTED = re.compile(r"\s|>>>|In \[")
_DEFINED = re.compile(r"(?m)^(?:(?:def|class) (\w+)|(\w++) ?=)")
_BINDING = re.compile(r"(?m)(?:^[ \t]*+for|\bimport|\bas) ([\w, ]++)|^([\w, ]++)=")

# This runs outside the sandbox, and IPython's time can grow with the square of a line's length.
_MOST_READ = 2**21
_LONG_LINE = 200
_MOST_NESTED = 8


def notebooks_in(names: Iterable[str]) -> list[str]:
    return [name for name in names if _SUFFIX.search(name)]


def converted_name(notebook: str) -> str:
    return _SUFFIX.sub(NOTEBOOK_SUFFIX, notebook)


def cells_of(notebook: bytes) -> Cells | None:
    """Outputs are left behind, so that running a notebook again does not change the player."""
    try:
        text = decode(notebook)[0].removeprefix("\ufeff")
        cells = enumerate(json.loads(text)["cells"], 1)
        code = {n: cell.get("source", "") for n, cell in cells if cell["cell_type"] == "code"}
        return {n: "".join(lines).replace("\r\n", "\n") for n, lines in code.items()}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def convert_notebooks(
    submission: Submission, names: Iterable[str], holds_player: HoldsPlayer | None = None
) -> None:
    own, translator = submission.files, Translator(submission, holds_player)
    read = {name: cells_of(own[name]) for name in names}
    readable = {name: cells for name, cells in read.items() if cells is not None}
    for name in sorted(read.keys() - readable.keys()):
        submission.repaired("bad_notebook", file=name)
    for name, cells in readable.items():  # all of them first, since one may `%run` another
        del own[name]
        own[converted_name(name)] = _joined(cells.values())
        if len(own[converted_name(name)]) > files.MOST_SOURCE_BYTES:
            raise files.too_large(files.MOST_SOURCE_BYTES)
    for name, cells in readable.items():
        submission.repaired("notebook", file=name)
        translator.begin(name, "\n".join(cells.values()))
        lines = []
        for number, source in cells.items():
            typed = source.replace(CELL_MARK, "# cell ").split("\n")
            start = next((n for n, line in enumerate(typed) if line.strip()), 0)
            python = translator.cell([""] * start + typed[start:], f"cell {number}")
            lines += [f"{CELL_MARK}{number}", *python]
        own[converted_name(name)] = _joined([*lines, ""])


def is_saved_from_a_notebook(script: bytes) -> bool:
    """Whether it calls IPython where nothing can guard the call, and so cannot run as it is."""
    calls = re.findall(rb"(?m)^(?:\w[\w, ]{0,80}= )?get_ipython\(\)\..*", script)
    return any(read_magic(line.decode(errors="replace")) for line in calls)


def convert_scripts(submission: Submission, names: Iterable[str]) -> None:
    """Treat the magics in notebooks that were saved as scripts as they would be in the notebook."""
    translator = Translator(submission)
    for name in names:
        code = submission.files[name].decode(errors="replace")
        translator.begin(name, code)
        lines = code.split("\n")
        submission.files[name] = _joined(translator.follow_all([""] * len(lines), lines, name, 0))


def note_passed_over(
    submission: Submission, names: Iterable[str], is_player: Callable[[bytes], bool], chosen: str
) -> None:
    """Say so if a notebook that does not play has a player that is in none of the scripts."""
    own = submission.files
    scripts = (own[name] for name in own if name.endswith(".py"))
    known = {line.strip() for script in scripts for line in script.splitlines()}
    for name in names:
        sources = [_joined([cell]) for cell in (cells_of(own[name]) or {}).values()]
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


class Magic(NamedTuple):
    before: str  # its indentation, and any `name = `
    name: str  # such as %time, %%time or !
    words: str
    cell: str = ""

    def __str__(self) -> str:
        typed = f"{self.before}{self.name}{'' if self.name == '!' else ' '}{self.words}"
        return shorten(typed.strip(), 60)


def read_magic(line: str) -> Magic | None:
    before, _, call = line.partition("get_ipython().")
    found = _CALL.fullmatch(call)
    if not found or before.lstrip().startswith("#") or before.strip()[-1:] not in ("", "="):
        return None
    try:  # the pattern lets only three plain strings through
        first, second, third = (ast.literal_eval(f"[{found[2]}]") + [""] * 3)[:3]
    except (SyntaxError, ValueError):
        return None
    match found[1]:
        case "run_cell_magic":
            return Magic(before, f"%%{first}", second, third)
        case "run_line_magic":
            return Magic(before, f"%{first}", second)
        case "magic":
            name, _, words = first.lstrip("%").partition(" ")
            return Magic(before, f"%{name}", words)
        case "show_usage":
            return Magic(before, "%show_usage", "")
    return Magic(before, "!", first)


class Translator:
    """Turns notebooks and scripts into plain Python, one at a time. Each change is a repair.

    With `holds_player`, a player that a cell writes to a file stays in that cell.
    """

    def __init__(self, submission: Submission, holds_player: HoldsPlayer | None = None) -> None:
        self._submission, self._holds_player = submission, holds_player
        self._allowance = _MOST_READ  # how much more of the submission may be searched

    def begin(self, file: str, code: str) -> None:
        """Note what patterns can tell of the whole notebook."""
        self._file, self._text = file, re.sub(r"(?m)^[ \t]*+#.*", "", code)
        self._words = Counter(re.findall(r"\w+", self._text))
        self._imported = imported_by(self._text.encode(errors="replace"))
        bound = " ".join(map("".join, _BINDING.findall(self._text) + _DEFINED.findall(self._text)))
        self._names = set(re.findall(r"\w+", bound))  # that it assigns, imports or defines
        self._in_place: set[str] = set()

    def cell(self, lines: list[str], where: str, depth: int = 0) -> list[str]:
        """Each line keeps its number, for tracebacks."""
        start = next((n for n, line in enumerate(lines) if line.strip()), 0)
        code = [line for line in lines if line.strip() and not line.lstrip().startswith("#")]
        if not code or depth > _MOST_NESTED:
            return lines
        if _MAY_BE_PASTED.match(code[0]) and self._may_read(lines, where):
            ended = [f"{line}\n" for line in lines]
            for clean in _ipython().TransformerManager().cleanup_transforms:  # indents and prompts
                if clean is not _ipython().leading_empty_lines:
                    ended = clean(ended)
            lines = [line.removesuffix("\n") for line in ended]
        cell = [f"{line}\n" for line in (lines[start].lstrip(), *lines[start + 1 :])]
        if cell[0].startswith("%%") and (magic := read_magic(_ipython().cell_magic(cell)[0])):
            python = self._follow(magic, where, depth)
            return [""] * start + python if python else []
        return self.follow_all(lines, self._as_calls(lines, where), where, depth)

    def _as_calls(self, lines: list[str], where: str) -> list[str]:
        """With each magic, shell line and request for help as a call, on the line that it had."""
        last = max((n for n, line in enumerate(lines) if _MAY_BE_MAGIC.search(line)), default=None)
        if last is None:
            return lines
        while last + 1 < len(lines) and lines[last].endswith("\\"):
            last += 1
        manager, ended = _ipython().TransformerManager(), [f"{x}\n" for x in lines[: last + 1]]
        while self._may_read(ended, where):  # IPython reads all of the lines again for each one
            try:
                changed, new = manager.do_one_token_transform(ended)
            except (SyntaxError, LookupError, ValueError, AssertionError, SystemError):
                break  # it would not run in a notebook either, and Python will say why
            if not changed or new == ended:
                break
            at = next((n for n, line in enumerate(new) if line != ended[n]), len(new))
            ended = [*new[: at + 1], *["\n"] * (len(ended) - len(new)), *new[at + 1 :]]
        return [line.removesuffix("\n") for line in ended] + lines[last + 1 :]

    def follow_all(self, typed: list[str], calls: list[str], where: str, depth: int) -> list[str]:
        lacks_ipython = "get_ipython" in self._words and "get_ipython" not in self._names
        python = []
        for as_typed, line in zip(typed, calls, strict=True):
            # A call that the student typed and indented may be guarded, and so work as it is.
            is_guarded = line == as_typed and line[:1].isspace()
            if not is_guarded and (magic := read_magic(line)):
                python += self._follow(magic, where, depth)
            elif re.match(r"\w", line) and lacks_ipython:
                python.append(re.sub(r"(?<!def )\bget_ipython\(\)", "None", line))  # as elsewhere
            else:
                python.append(line)
        return python

    def _may_read(self, lines: list[str], where: str) -> bool:
        cost = sum(len(line) * (1 + len(line) // _LONG_LINE) + 1 for line in lines)
        if cost > self._allowance:
            self._submission.repaired(Guess.DROPPED_LINES, where=where)
            return False
        self._allowance -= cost
        return True

    def _follow(self, magic: Magic, where: str, depth: int) -> list[str]:
        """The Python that takes its place."""
        words = magic.words.strip()
        if magic.name in _RUN_THEIR_PYTHON and words[:1] not in ("", "-"):
            self._submission.repaired("kept_statement", line=magic.name, where=where)
            return [magic.before + line for line in self.cell([words], where, depth + 1)]
        if magic.name in _WRITE_THEIR_CELL and words and not self._stays_in_place(magic):
            self._write(magic, where)
            return []
        if magic.name == "%run" and (file := self._needed_by_run(words)):
            self._submission.repaired("followed_run", line=str(magic), where=where)
            run = f"from cutcard.sdk._notebook import run_file; run_file({file!r}, globals())"
            return [magic.before + run]
        return self._drop(magic, where, depth)

    def _drop(self, magic: Magic, where: str, depth: int) -> list[str]:
        keeps_cell = magic.name in (*_RUN_THEIR_CELL, *_WRITE_THEIR_CELL)
        command = magic.words.strip() if magic.name == "!" else magic.name.lstrip("%")
        is_harmless = keeps_cell or _LAUNCHER.sub("", command).split(" ")[0] in _CHANGE_NO_PLAYER
        code = "dropped_harmless" if is_harmless else Guess.DROPPED_LINES
        wording = "dropped `{line}` from {where}"
        self._submission.repaired(code, wording, line=str(magic), where=where)
        if magic.name.startswith("%%"):
            lines = magic.cell.removesuffix("\n").split("\n") if magic.cell else []
            return ["", *self.cell(lines, where, depth + 1)] if keeps_cell else []
        target = magic.before.strip(" \t=")
        if target.isidentifier() and self._words[target] > 1:
            return [f"{magic.before}[]"]  # a shell line gives the lines that it printed
        # A statement must stay, since this may be the only one in its block.
        return [magic.before.removesuffix(magic.before.lstrip()) + "pass"]

    def _path_of(self, word: str) -> str:
        """A path that leads outside, such as Colab's /content/a.py, goes beside the notebook."""
        word = word.strip("\"'")
        inner = inner_path(word) or re.split(r"[/\\:]", word)[-1]
        return clean_path(join(dirname(self._file), inner))

    def _stays_in_place(self, magic: Magic) -> bool:
        """Whether a `%%writefile` cell can run where it is, since nothing imports its file."""
        path, data = self._path_of(magic.words.split()[-1]), magic.cell.encode(errors="replace")
        if not path.endswith(".py") or self._holds_player is None:
            return False
        if self._imported.isdisjoint(path.removesuffix(".py").split("/")):
            stays = f"%run {basename(path)}" in self._text or self._holds_player({path: data})
        else:
            stays = self._submission.files.get(path, b"").split() == data.split()
        if stays:
            self._in_place.add(path)
        return stays

    def _write(self, magic: Magic, where: str) -> None:
        *options, word = magic.words.split()
        own, path = self._submission.files, self._path_of(word)
        if len(own) >= files.MOST_FILES:
            raise files.too_many(files.MOST_FILES)
        if any(name != path and (is_within(name, path) or is_within(path, name)) for name in own):
            raise Unreadable(f"{where} writes a file that has the name of a folder")
        earlier = own.get(path, b"") if {"-a", "--append"} & {*options} else b""
        own[path] = earlier + magic.cell.encode(errors="replace")
        self._submission.repaired("wrote_file", file=path, where=where)

    def _needed_by_run(self, words: str) -> str | None:
        """The file that `%run` names, if the notebook uses what it defines and so needs it."""
        named = next((x for x in words.split() if re.search(r"\w\.(py|ipynb)['\"]?$", x)), None)
        path = self._path_of(named) if named else ""
        file = re.sub(r"\.ipynb$", NOTEBOOK_SUFFIX, path)
        source = self._submission.files.get(file, b"").decode(errors="replace")
        if path in self._in_place or not self._may_read(source.splitlines(), file):
            return None
        if (set(map("".join, _DEFINED.findall(source))) - self._names).isdisjoint(self._words):
            return None
        return relpath(file, dirname(self._file) or ".")


def _ipython() -> Any:
    """It is slow to import. It only splits the text into tokens: nothing is compiled or run."""
    try:
        return importlib.import_module("IPython.core.inputtransformer2")
    except ModuleNotFoundError:  # a students' kit comes without it
        raise ConfigError("reading this notebook needs IPython; run: pip install ipython") from None
