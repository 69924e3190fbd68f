"""Made-up submissions for the search for copies, as the records that grading would have."""

import random

from cutcard.games.blackjack import Blackjack
from cutcard.grading.flags.copies import Copies
from cutcard.grading.flags.sources import Sources
from cutcard.match.spec import Program
from cutcard.programs.reading import content_of
from cutcard.programs.snapshots import Snapshots
from cutcard.store.folder import SNAPSHOTS
from cutcard.store.records import EntrantRecord

_FACTS = ["view.hand.total", "view.dealer.points", "len(view.hand)", "view.chips % 7", "self.seen"]


def strategy(seed, rules=12):
    """A player that shares its phrases with every other, as a class's do, but not its rules."""
    dice = random.Random(seed)

    def test():
        fact, a, b = dice.choice(_FACTS), dice.randint(2, 21), dice.randint(2, 21)
        return dice.choice([f"{fact} < {a}", f"{fact} >= {a}", f"{fact} in ({a}, {b})"])

    lines = ["from cutcard.sdk import BlackjackPlayer", "class Mine(BlackjackPlayer):"]
    lines += ["    seen = 0", "    def hit_me(self, view):"]
    for _ in range(rules):
        lines += [f"        if {test()} {dice.choice(['and', 'or'])} {test()}:"]
        lines += [f"            return {dice.choice(['True', 'False', test()])}"]
    return "\n".join([*lines, "        return False", ""])


def records(store, work, teams=()):
    """`work` has each id's source, or its files. The player starts in the first."""
    snapshots, found = Snapshots(store.folder / SNAPSHOTS), {}
    for id_, files in work.items():
        files = files if isinstance(files, dict) else {"p.py": files}
        files = {name: text.encode() for name, text in files.items()}
        source = snapshots.add(files)
        found[id_] = EntrantRecord(
            id=id_,
            ranked=True,
            program=Program(source, (next(iter(files)),)),
            content=content_of(files),
            source=source,
            team=dict(teams).get(id_),
        )
    return found


def copies_among(store, entrants, earlier=None):
    sources = Sources(Blackjack(), store.folder / SNAPSHOTS, (earlier or {}).items())
    return Copies(entrants, entrants.values(), sources)
