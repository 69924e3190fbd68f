"""Settle whose version of each of the handout's files a player gets."""

import re
from posixpath import basename

from .choice import fit, outline
from .handout import Handout
from .intake.files import Files, Guess, Submission, by_name, without_clashes
from .intake.tidy import PAPERWORK
from .intake.tokens import same_code, same_text
from .mentions import BUILD_FILE, SOURCE, used_by

_METHOD = re.compile(rb"(?m)^[ \t]{1,40}def (?=\w)")


def give_way(submission: Submission, handout: Handout, handed_in: Files) -> None:
    """The handout's files win over submitted copies, unless they are `editable`."""
    given, placed, player = handout.given, submission.files, submission.file
    files = without_clashes(placed, given) | {x: placed[x] for x in [player] if x in placed}
    copies = {
        n: x
        for n, x in (_strays(submission, handout, handed_in) | placed).items()
        if n not in files
    }
    changed = {n: x for n, x in copies.items() if n not in given or not same_text(x, given[n])}
    for name in changed.keys() & (handout.editable or ()):
        # A stray moves to its place, or it might be compiled twice.
        files = {n: x for n, x in files.items() if x != changed[name] or not SOURCE.search(n)}
        files[name] = changed.pop(name)
    submission.files = files
    used = _in_use(changed, submission, handout) if changed and handout.editable is None else ()
    for name in sorted(changed):
        wording = "used the handout's {file} in place of a changed copy"
        code = Guess.USES_CHANGED_COPY if name in used else Guess.CHANGED_COPY
        submission.repaired(code, wording, file=name)


def _strays(submission: Submission, handout: Handout, handed_in: Files) -> Files:
    """Copies of the handout's files, wherever they lie. Files may be uploaded one by one."""
    editable = handout.editable or set()
    originals = by_name(handout.given.keys() - (handout.starter.keys() - editable))
    places = {
        path: max(named, key=lambda each: (fit(path, each), -each.count("/")))
        for path in handed_in
        if (named := originals.get(basename(path)))
    }
    copies: dict[str, str] = {}
    for path in sorted(places, key=lambda x: (-fit(x, places[x]), x.count("/"), x)):
        place, data = places[path], handed_in[path]
        names = outline(handout.files[place]) if place.endswith(".py") else None
        if names and names.isdisjoint(outline(data)):
            continue  # the student's own module has that name by chance
        first = copies.setdefault(place, path)
        if place in editable and data not in (handed_in[first], handout.files[place]):
            submission.passed_over(first, path)
    return {place: handed_in[path] for place, path in copies.items()}


def _in_use(changed: Files, submission: Submission, handout: Handout) -> set[str]:
    """The changed copies that would have made a difference on the student's own machine."""
    given, own, player = handout.given, submission.files, submission.file
    everything = given | own | changed
    start = {player, *handout.called} if player in own else {*own, *handout.called}
    if any(map(SOURCE.search, start)):  # a build takes files that nothing names
        start |= {x for x in everything if SOURCE.search(x) or BUILD_FILE.search(x)}
    used = {*start, *used_by({x: everything[x] for x in start & everything.keys()}, everything)}
    # The engine's objects reach a player without any import.
    calls = set(
        re.findall(
            rb"\.(?!__)(\w+)", b"\n".join(own[x] for x in own.keys() & used if x.endswith(".py"))
        )
    )
    return {
        name
        for name in changed.keys() & given.keys()
        if name in used or not calls.isdisjoint(_changed_methods(changed[name], given[name]))
        if not PAPERWORK.fullmatch(basename(name))
        and not same_code(name, changed[name], given[name])
    }


def _changed_methods(copy: bytes, original: bytes) -> set[bytes]:
    now, before = ({b"".join(x.split()) for x in _METHOD.split(y)[1:]} for y in (copy, original))
    return {method.partition(b"(")[0] for method in now - before}
