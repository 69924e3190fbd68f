"""An entry has room for one player, so equally good candidates must be told apart."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from posixpath import basename, dirname

from cutcard.core.faults import Reason
from cutcard.core.paths import is_pattern
from cutcard.core.text import listing, one_line

from .choice import _DEFINITION, ByName, Candidate, Why, choose_file, fit, outline
from .entry import Entry
from .handout import MAIN, Handout
from .intake.files import Guess, Submission, Unreadable
from .mentions import SOURCE, is_used, words_in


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
    elif first.why != Why.CHOSEN and len(best) > 1:
        best = _Rivals(best, submission, handout, search).narrowed(entry)
        if len(best) > 1:
            lack = "is the untouched starter" if any(search.named(files)) else "is missing"
            problem = f"{first.pattern} {lack}, and any of these could be meant"
            problem = "it has several versions" if first.why == Why.WORK else problem
            paths = listing(one_line(each.path, 60) for each in best)
            advice = ". Keep one, or give its path with `player:` in the league file"
            raise Unreadable(f"{problem}: {paths}", Reason.SEVERAL_PLAYERS, advice)
    return best[0]


@dataclass
class _Rivals:
    left: list[Candidate]
    submission: Submission
    handout: Handout
    search: ByName

    def narrowed(self, entry: Entry) -> list[Candidate]:
        """The game's first entry wins, then the path most like it, the content, and the top."""
        why, _, _, pattern = self.left[0]
        wanted = re.compile(rb"\bclass +%b\b" % re.escape(entry.player.encode()))
        self._keep(lambda each: entry.player and wanted.search(self._code(each)))
        if why != Why.WORK:
            return self._by_content(entry)
        self._keep(lambda each: each.pattern == pattern)
        best_fit = max(fit(each.path, pattern) for each in self.left)
        elsewhere = self._keep(lambda each: fit(each.path, pattern) == best_fit)
        first, *rest = self._by_content(entry) if is_pattern(basename(pattern)) else self.left
        self.left = [first, *(each for each in rest if self._code(each) != self._code(first))]
        rivals = self._keep(lambda each: each.path.count("/") == first.path.count("/"))
        if self.handout.starter or self.search.expected:  # or nothing shows what a player is like
            rivals += filter(self._looks_right, elsewhere)
        for each in (x for x in rivals if self._code(x) != self._code(first)):
            self.submission.passed_over(first.path, each.path)
        return self.left

    def _by_content(self, entry: Entry) -> list[Candidate]:
        words = words_in({each.path: self._code(each) for each in self.left})
        doubted = [each for each in self._keep(self._looks_right) if not is_used(each.path, words)]
        pattern = self.left[0].pattern
        commands = self.handout.entries[pattern]
        if commands and is_pattern(pattern) and "{" not in commands:
            # The commands single out no file, so all those in a folder are one player.
            firsts = {dirname(each.path): each for each in reversed(self.left)}
            self._keep(lambda each: each == firsts[dirname(each.path)])
            doubted = [each for each in doubted if dirname(each.path) not in firsts]
        elif commands and pattern.endswith(".py"):  # a script that is imported is a helper
            doubted += self._keep(lambda each: not is_used(each.path, words))
        self._keep(lambda each: entry.is_named_in(basename(each.path)))
        if doubted and len(self.left) == 1:
            wording, files = (
                "took {file} as the player, and not {other}",
                (self.left[0], doubted[0]),
            )
            self.submission.repaired(Guess.PICKED, wording, file=files[0].path, other=files[1].path)
        return self.left

    def _keep(self, is_better: Callable[[Candidate], object]) -> list[Candidate]:
        """Keep the better ones, if there are any, and give the rest."""
        worse = {each: None for each in self.left if not is_better(each)}
        self.left = [each for each in self.left if each not in worse] or self.left
        return [] if self.left[0] in worse else list(worse)

    def _looks_right(self, each: Candidate) -> bool:
        code = self._code(each)
        if SOURCE.search(each.path):
            return bool(MAIN.search(code))
        # It may extend the handout's class through another of the student's.
        return self.search.is_work(code) or not self._players.isdisjoint(outline(code))

    @cached_property
    def _players(self) -> set[bytes]:
        found = (x for each in self.left for x in _DEFINITION.findall(self._code(each)))
        return {name for _, name, parent in found if parent in self.search.expected}

    def _code(self, each: Candidate) -> bytes:
        return b"\n".join(each.files(self.submission.files).values())
