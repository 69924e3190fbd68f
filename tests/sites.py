"""Leagues whose reports have something to show. Each function gives the site's folder."""

from pathlib import Path

from helpers import ROOT, betting, cutcard, league_file, player, run

NAMES = "id,name\ns00,Zoë Ångström\ns01,Łukasz Madeup\ns02,Sample Person\n"


def site_of(file, *flags):
    """It has the names, unless it is given other flags."""
    run(file)
    flags = flags or ["--names"]
    return Path(cutcard("report", file, *flags).stdout.strip()).absolute().parent


def hitter(number):
    return player(f"def hit_me(self, view): return view.hand.total < {12 + number % 7}")


def in_round_3(code):
    return betting(f"self.n = getattr(self, 'n', 0) + 1\nif self.n == 3: {code}")


def big_class(folder):
    """24 players, of whom one is expelled from some of its matches."""
    files = {f"s{n:02}.py": hitter(n) for n in range(23)}
    files["s23.py"] = in_round_3("assert self.seat > 1, 'line one\\nline two ' + 'long ' * 40")
    settings = {"schedule": "balanced", "tables_each": 3, "rounds": 6, "roster": "names.csv"}
    return site_of(
        league_file(folder, files | {"names.csv": NAMES}, contestants=["*.py"], **settings)
    )


def gauntlet(folder):
    players = ["builtin:basic", "builtin:drone", {"id": "twin", "path": "builtin:basic"}]
    grading = {"coaching": False, "criteria": [{"points": 1, "test": "loads"}]}
    settings = {"schedule": "gauntlet", "deals": 4, "rounds": 50, "scoring": "luck_adjusted"}
    return site_of(league_file(folder, contestants=players, grading=grading, **settings))


def eventful_blackjack(folder):
    """Round 1 has insurance, a natural and a split. Two are expelled in round 3, and one errs."""
    keen = player("def buy_insurance(s, v): return True\ndef do_split(s, v): return True")
    files = {
        "a.py": keen,
        "b.py": in_round_3("raise ValueError('first ' + 'long ' * 40 + 'end')"),
        "c.py": in_round_3("raise KeyError('second')"),
        "d.py": in_round_3("return -1"),
    }
    rules = {"stacked_decks": ["8C AD 5H 6H AS 8D KD 5S 6S 7C 2C 3C"]}
    settings = {"rotation": "none", "on_invalid_move": "substitute", "rules": rules}
    return site_of(league_file(folder, files, contestants=["*.py"], **settings))


def highlow(folder):
    rules = {"stacked_decks": ["2C AS 7D 8D 9D"]}
    settings = {"game": "highlow", "rules": rules, "rotation": "none"}
    return site_of(league_file(folder, contestants=["builtin:swapper"], **settings))


def connect_four(folder, schedule="knockout", size=6, **settings):
    depths = ["depth2", "depth1", "random"]
    players = [{"id": f"team{n + 1}", "path": f"builtin:{depths[n % 3]}"} for n in range(size)]
    plugin = str(ROOT / "configs/connect_four/plugin.py")
    settings |= {"game": "connect_four", "plugins": [plugin], "rounds": 1, "schedule": schedule}
    return site_of(league_file(folder, contestants=players, **settings))


def season(folder):
    """Three nights of ratings."""
    for seed in "abc":
        site = connect_four(folder, "round_robin", 4, scoring="rating", seed=seed, deals=2)
    return site


def tic_tac_toe(folder):
    players = ["builtin:mcts", "builtin:random"]
    return site_of(league_file(folder, game="openspiel:tic_tac_toe", rounds=1, contestants=players))
