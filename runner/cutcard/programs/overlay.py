"""Lay a submission over the handout. What is left is the student's own files, each in its place."""

import posixpath

from cutcard.core.faults import Reason
from cutcard.core.paths import is_within
from cutcard.core.text import listing, one_line

from .choice import ByName, Candidate, Why, choose_file
from .handout import Handout
from .intake import notebooks
from .intake.files import Guess, Submission, Unreadable, folders_of, moved
from .intake.tokens import same_text


def lay_over(submission: Submission, handout: Handout, wanted: str = "") -> None:
    """`wanted` is the path that the teacher chose, if it is one."""
    found = _the_one(submission, handout, wanted)
    files, path, entry = submission.files, found.path.split("/"), found.entry.split("/")
    if path[-1] != entry[-1]:
        file = found.path or "the whole submission"
        submission.repaired("took_as_entry", "took {file} as {entry}", file=file, entry=found.entry)
    # As much comes along as is laid out like the handout: at least what lies beside the entry.
    depth = 1
    while depth < min(len(path), len(entry)) and path[-depth - 1] == entry[-depth - 1]:
        depth += 1
    around, to = "/".join(path[:-depth]), "/".join(entry[:-depth])
    others = {n: x for n, x in files.items() if found.path and not is_within(n, found.path)}
    for name in sorted(handout.without_copies(others)):
        if around and not is_within(name, around):
            note = submission.repaired if name.endswith(".py") else submission.tidied
            note("left_out", "left out {file}", file=name)
    beside = moved(others, around, to)
    submission.files = {n: x for n, x in beside.items() if not is_within(n, found.entry)}
    submission.files |= found.files(files)
    submission.entry = submission.file = found.entry
    if notebooks.notebooks_in([found.entry]):  # the starter itself is a notebook
        notebooks.convert_notebooks(submission, [found.entry])
        if code := submission.files.pop(notebooks.converted_name(found.entry), None):
            submission.files[f"{posixpath.splitext(found.entry)[0]}.py"] = code


def give_way(submission: Submission, handout: Handout) -> None:
    """The handout's files win over submitted copies."""
    given = handout.given
    folders = {folder for name in given for folder in folders_of(name)}
    for name, data in sorted(submission.files.items()):
        if name in given or name in folders or not given.keys().isdisjoint(folders_of(name)):
            del submission.files[name]
            if name not in given or not same_text(data, given[name]):
                wording = "used the handout's {file} in place of a changed copy"
                submission.repaired(Guess.CHANGED_COPY, wording, file=name)


def _the_one(submission: Submission, handout: Handout, wanted: str) -> Candidate:
    """An entry has room for one, so equally good candidates must be told apart."""
    search = ByName(handout, wanted)
    best = choose_file(submission, search, wanted)
    files = submission.files
    if not best:
        has = listing((one_line(name, 60) for name in sorted(files)), 8)
        raise Unreadable(f"it has no {' or '.join(handout.entries)}, only {has}", Reason.NO_PLAYER)
    first = best[0]
    if first.why == Why.WORK:
        _prefer_the_top(best, submission)
    elif first.why == Why.STARTER:
        unused = handout.without_copies(files).keys() - first.files(files).keys() - {first.path}
        has_more = any(x.endswith(".py") for x in unused) or search.notebooks(files)
        code = Guess.STARTER if has_more else "only_starter"
        submission.repaired(code, "found that {file} is the starter, unchanged", file=first.entry)
    elif first.why != Why.CHOSEN and len(best) > 1:
        lack = "is the untouched starter" if any(search.named(files)) else "is missing"
        raise _several(f"{first.entry} {lack}, and any of these could be meant", best)
    return first


def _prefer_the_top(best: list[Candidate], submission: Submission) -> None:
    first, files = best[0], submission.files
    rivals = [x for x in best if x.entry == first.entry and x.files(files) != first.files(files)]
    if level := [each for each in rivals if each.path.count("/") == first.path.count("/")]:
        raise _several("it has several versions", [first, *level])
    for each in rivals:
        wording = "chose {players[0]} over {players[1]}, since it is nearer the top"
        submission.repaired(Guess.PASSED_OVER, wording, players=[first.path, each.path])


def _several(problem: str, candidates: list[Candidate]) -> Unreadable:
    paths = listing(one_line(each.path, 60) for each in candidates)
    advice = ". Keep one, or give its path with `player:` in the league file"
    return Unreadable(f"{problem}: {paths}", Reason.SEVERAL_PLAYERS, advice)
