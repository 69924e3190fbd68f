"""How the search for copies grows with the class: python tests/benchmarks/copies.py"""

import time

from common import scratch, show

# isort: split
from classes import copies_among, records, strategy
from cutcard.store.store import Store

_TRIES = 3


def a_class(students):
    """Of every ten, four hand in one file, one an edit of another, and five their own work."""
    work = {}
    for n in range(students):
        if n % 10 < 4:
            work[f"copy{n}"] = strategy("identical")
        elif n % 10 == 4:
            work[f"copy{n}"] = strategy("edited").replace("seen = 0", f"seen = {n}")
        else:
            work[f"own{n}"] = strategy(n)
    return work


def cpu_seconds(students):
    """In a new results folder, and then again with the fingerprints that it has kept."""
    with scratch() as folder, Store(folder, create=True) as store:
        entrants, times = records(store, a_class(students)), []
        for _ in range(2):
            began = time.process_time()
            flags = copies_among(store, entrants).notes
            times.append(time.process_time() - began)
            assert {each.subject for each in flags} == {x for x in entrants if x.startswith("copy")}
        return times


def edits_found(students=300):
    """Each copy has one of its twelve rules replaced, and sits among the work of strangers."""
    work = {f"own{n}": strategy(n) for n in range(students)}
    for n in range(students // 10):
        lines, other = strategy(n).split("\n"), strategy(f"other {n}").split("\n")
        at = 4 + 2 * (n % 12)
        work[f"copy{n}"] = "\n".join([*lines[:at], *other[at : at + 2], *lines[at + 2 :]])
    with scratch() as folder, Store(folder, create=True) as store:
        flags = copies_among(store, records(store, work)).notes
    found = sum(each.subject.startswith("copy") for each in flags)
    show("Copies with one rule replaced that are found", f"{found} of {students // 10}")
    show("Honest students who are flagged", len(flags) - 2 * found)


if __name__ == "__main__":
    edits_found()  # first, so that the lexer is loaded
    tries = [(*cpu_seconds(150), *cpu_seconds(1500)) for _ in range(_TRIES)]
    few, few_again, many, many_again = map(min, zip(*tries, strict=True))
    for what, small, large in [("first grading", few, many), ("regrading", few_again, many_again)]:
        figures = f"{small:.2f} s and {large:.2f} s: {large / small:.1f} times"
        show(f"CPU time for 150 and for 1,500 students, {what}", figures, "a ratio of at most 12")
