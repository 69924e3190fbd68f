"""Tell a build line that works for nobody from a class in which nobody's code compiles.

A line that built anyone's work is sound. Any other is tried on a file that is known to be good,
and only what it says there too can be the teacher's.
"""

import posixpath
import re
from functools import cache

from .builder import SANITIZED, Builder, unworkable
from .entry import Entry, Recipe
from .intake.files import Unreadable

_SAMPLES = dict.fromkeys((".c", ".cc", ".cpp", ".cxx"), "int main(void) { return 0; }\n")
_SAMPLES[".java"] = "class STEM {}\n"
# A tool, a library or a system's header is missing, which the student's own machine may have had.
_LACKING = re.compile(
    r"Error 12[67]|: (command )?not found|cannot find -l|No such file.*\n.*# *include *<"
    rf"|Could (?i:not) find|_COMPILER could be found|{SANITIZED}"
)
_IS_ERROR = re.compile(r"(?i)error:|unrecognized|invalid|unknown")


def doubtful_builds(builder: Builder) -> set[str]:
    """Whose failure may not be their own. Raises ConfigError if it is surely the teacher's."""

    @cache
    def without_students_code(recipe: Recipe, file: str) -> str:
        stem, suffix = posixpath.splitext(posixpath.basename(file))
        files = {file: _SAMPLES.get(suffix, "").replace("STEM", stem).encode()} if file else {}
        try:
            builder.command(Entry("", command=recipe.command, build=recipe.build), files)
        except Unreadable as error:
            return str(error)
        return ""

    attempts = dict(builder.attempts)
    doubted = {id_ for id_, each in attempts.items() if _LACKING.search(each.failure)}
    sound = {each.line for each in attempts.values() if not each.failure}
    for id_, (line, recipe, file, failure) in sorted(attempts.items()):
        if line in sound or not (said := without_students_code(recipe, file)):
            continue
        shared = _lines(said) & _lines(failure)
        recurs = shared == _lines(said)
        options = [x.removeprefix("--") for x in line.build if x[:1] == "-" and len(x) > 2]
        is_refused = any(x in error for error in filter(_IS_ERROR.search, shared) for x in options)
        if is_refused or (recurs and _LACKING.search(said)):
            raise unworkable(line.build, said)
        if recurs:  # such as for a missing file, which its few users may all have left out
            doubted.add(id_)
    return doubted


def _lines(failure: str) -> set[str]:
    """Without temporary files' names, and without the count of errors."""
    return set(re.sub(r"\bcc\w{6}\.|(?m:^\d+ (error|warning)s?$)", "", failure).splitlines()) - {""}
