"""An entry has room for one player, so equally good candidates must be told apart."""

import re
from collections.abc import Callable
from functools import cached_property
from posixpath import basename, dirname

from cutcard.core.faults import Reason
from cutcard.core.paths import is_pattern
from cutcard.core.text import listing, one_line

from .choice import DEFINITION, ByName, Candidate, Why, choose_file, fit
from .entry import Entry
from .handout import MAIN, Handout
from .intake.files import Guess, Submission, Unreadable
from .mentions import is_used, words_in


def the_one(submission: Submission, handout: Handout, entry: Entry) -> Candidate:
    search = ByName(handout, entry.player)
    best = choose_file(submission, search, entry.player)
    files = submission.files
    if not best:
        has = listing((one_line(name, 60) for name in sorted(files)), 8)
        raise Unreadable(f"it has no {' or '.join(handout.entries)}, only {has}", Reason.NO_PLAYER)
    first = best[0]
    if first.why == Why.STARTER:
        unused = handout.without_copies(files).keys() - first.files(files).keys() - {first.path}
        has_more = any(x.endswith(".py") and files[x] for x in unused) or search.notebooks(files)
        code = Guess.STARTER if has_more else "only_starter"
        submission.repaired(code, "found that {file} is the starter, unchanged", file=first.entry)
    if first.why in (Why.CHOSEN, Why.STARTER) or len(best) == 1:
        return first
    rivals = _Rivals(submission, handout, search, entry, best)
    if first.why == Why.WORK:
        rivals.keep_the_best_placed()
        problem = (
            "it has several versions" if first.entry == first.pattern else "several players fit"
        )
    else:
        rivals.keep_the_likeliest()
        lack = "is the untouched starter" if any(search.named(files)) else "is missing"
        problem = f"{first.pattern} {lack}, and any of these could be meant"
    if len(rivals.left) > 1:
        paths = listing(one_line(each.path, 60) for each in rivals.left)
        advice = ". Keep one, or give its path with `player:` in the league file"
        raise Unreadable(f"{problem}: {paths}", Reason.SEVERAL_PLAYERS, advice)
    return rivals.left[0]


class _Rivals:
    def __init__(
        self,
        submission: Submission,
        handout: Handout,
        search: ByName,
        entry: Entry,
        best: list[Candidate],
    ) -> None:
        self._submission, self._handout, self._search, self._entry = (
            submission,
            handout,
            search,
            entry,
        )
        self._code = {x: b"\n".join(x.files(submission.files).values()) for x in best}
        self.left = best
        wanted = re.compile(rb"\bclass +%b\b" % re.escape(entry.player.encode()))
        self._keep(lambda each: entry.player and wanted.search(self._code[each]))

    def keep_the_best_placed(self) -> None:
        """The game's first entry wins, then the path most like it, and then the top."""
        pattern = self.left[0].pattern
        others = self._keep(lambda each: each.pattern == pattern)
        best_fit = max(fit(each.path, pattern) for each in self.left)
        elsewhere = self._keep(lambda each: fit(each.path, pattern) == best_fit)
        if is_pattern(basename(pattern)):
            self.keep_the_likeliest(*others)
        first, *rest = self.left
        self.left = [first, *(each for each in rest if self._code[each] != self._code[first])]
        deeper = self._keep(lambda each: each.path.count("/") == first.path.count("/"))
        # With no starter to go by, a file in another folder is taken for another thing.
        alike = filter(
            self._looks_right, elsewhere if self._handout.starter or self._search.expected else ()
        )
        for each in (x for x in (*deeper, *alike) if self._code[x] != self._code[first]):
            wording = "chose {players[0]} over {players[1]}, by where it lies"
            self._submission.repaired(Guess.PASSED_OVER, wording, players=[first.path, each.path])

    def keep_the_likeliest(self, *doubted: Candidate) -> None:
        """By what is in them, as one class is chosen among several."""
        words, pattern = words_in({x.path: self._code[x] for x in self.left}), self.left[0].pattern
        doubted += tuple(x for x in self._keep(self._looks_right) if not is_used(x.path, words))
        commands = self._handout.commands_of(pattern)
        if commands and is_pattern(pattern) and "{" not in commands:
            # The commands single out no file, so all those in a folder are one player.
            firsts = {dirname(each.path): each for each in reversed(self.left)}
            self._keep(lambda each: each == firsts[dirname(each.path)])
            doubted = tuple(x for x in doubted if dirname(x.path) not in firsts)
        elif commands and not self._search.expected:  # a script that is imported is a helper
            doubted += self._keep(lambda x: not (x.path.endswith(".py") and is_used(x.path, words)))
        self._keep(lambda each: self._entry.is_named_in(basename(each.path)))
        if doubted and len(self.left) == 1:
            wording, others = (
                "took {file} as the player, and not {others:5}",
                [x.path for x in doubted[:6]],
            )
            self._submission.repaired(Guess.PICKED, wording, file=self.left[0].path, others=others)

    def _keep(self, is_better: Callable[[Candidate], object]) -> tuple[Candidate, ...]:
        """Keep the better ones, if there are any, and give the rest."""
        worse = {each: None for each in self.left if not is_better(each)}
        if len(worse) == len(self.left):
            return ()
        self.left = [each for each in self.left if each not in worse]
        return tuple(worse)

    def _looks_right(self, each: Candidate) -> bool:
        if each.path in self._submission.files and not each.path.endswith(".py"):
            return bool(MAIN.search(self._code[each]))
        # It may extend the handout's class through another of the student's.
        parents = {parent for _, _, parent in DEFINITION.findall(self._code[each])}
        return self._search.is_work(self._code[each]) or not parents.isdisjoint(self._players)

    @cached_property
    def _players(self) -> set[bytes]:
        found = (x for code in self._code.values() for x in DEFINITION.findall(code))
        return {name for _, name, parent in found if parent in self._search.expected}
