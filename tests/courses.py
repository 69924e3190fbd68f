"""A class to be marked."""

from cutcard.core.text import Context
from cutcard.load import load_league
from cutcard.marking import grade_league
from cutcard.programs.snapshots import read_tree
from cutcard.publish.marks import writing
from helpers import ROOT, league_file, player

GOOD = (ROOT / "contestants/blackjack/rule_of_thumb.py").read_text()
WEAK = player("def hit_me(self, view): return view.hand.total < 17")
CRITERIA = [
    {"name": "Loads", "points": 10, "test": "loads"},
    {"name": "Clean", "points": 20, "test": "no_faults"},
    {"name": "Beats", "points": 20, "test": "beats", "player": "builtin:drone"},
    {
        "name": "Strength",
        "points": 50,
        "test": "score",
        "zero_at": "builtin:drone",
        "full_at": "builtin:basic",
    },
]


def course(folder, submissions, /, files=None, grading=None, **settings):
    defaults = {"schedule": "gauntlet", "deals": 4, "rounds": 100, "scoring": "luck_adjusted"}
    defaults |= {
        "rules": {"max_bet": 10},
        "submissions": "all",
        "seed": "a seed too long to be guessed",
    }
    files = {f"all/{name}": content for name, content in submissions.items()} | (files or {})
    return league_file(
        folder, files, grading={"criteria": CRITERIA} | (grading or {}), **defaults | settings
    )


def grade(file, **options):
    sheet = grade_league(load_league(file, options.get("gradebook")), Context(), **options)
    return sheet, {each.id: each for each in sheet.grades}


def marks_on_disk(folder):
    return {
        name: data for name, data in read_tree(folder).items() if name.startswith(writing.NAMES)
    }
