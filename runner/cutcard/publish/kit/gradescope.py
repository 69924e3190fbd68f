"""Build the zip of a Gradescope autograder. `cli/autograder.py` is what it runs."""

from pathlib import Path

from cutcard.core.text import ConfigError, worded
from cutcard.files import kept_secret
from cutcard.grading.fitness import check_fit_for_marks
from cutcard.grading.rubric.criterion import standing_alone
from cutcard.grading.rubric.rubric import Assignment
from cutcard.programs.game_files import is_ours
from cutcard.programs.importing import plugin_file
from cutcard.programs.intake.archives import zip_of

from . import packing
from .packing import Packer, as_yaml, left_out, problems_of, staff_players, terms_of

_SCRIPTS = Path(__file__).with_name("autograder")
STUDENT = "submission"
LEFT_OUT = "left_out.txt"  # the criteria that the autograder cannot mark
SECRET = "autograder.key"  # from which each submission's seed is derived


def autograder_zip(league: Assignment) -> bytes:
    """It holds the opponents, the rubric and a secret, but not the league's seed.

    The secret stays with the results, so that a zip that is made again moves no mark by luck.
    """
    rubric, game = check_fit_for_marks(league), league.game
    if not is_ours(type(game)) and not plugin_file(type(game)):
        raise ConfigError(f"the zip cannot carry {game.name}; list its file under `plugins`")
    packer = Packer(league, "players")
    automatic = standing_alone([each for each in rubric.criteria if each.test.automatic])
    criteria = [packer.criterion(each) for each in automatic]
    if not criteria:
        raise ConfigError(f"{league.file}: grading.criteria: none can be marked automatically")
    further = {"margin": f"{rubric.narrow:f}", "time": f"{rubric.keys.time:.0f}s"}
    settings = terms_of(league) | {
        "rules": league.terms.setup.rules,
        "plugins": [f"plugins/{each.name}.py" for each in league.terms.plugins],
        "deals": None if league.adds_deals else league.deals,
        "sandbox": "best_effort",
        "zip_password": league.zip_password,
        "opponents": [packer.player(each) for each in league.others if game.max_seats > 1],
        "contestants": [{"id": STUDENT, "path": "../submission"}],
        "grading": {"coaching": rubric.keys.coaching, "criteria": criteria} | further,
    }
    files = packer.files | {"league.yaml": as_yaml(settings)}
    for bundle in (staff_players(game, game.builtins), *league.registry.bundles):
        files |= {f"plugins/{name}": data for name, data in bundle.items()}
    there = {f"source/{name}": data for name, data in files.items()} | {"submission/empty": b""}
    if problems := problems_of(there, "source/league.yaml"):
        raise ConfigError(worded("not_a_gauntlet", file=league.file, problems=problems))
    files[LEFT_OUT] = "\n".join(left_out(rubric.criteria, automatic)).encode()
    files[SECRET] = kept_secret(league.results_folder / SECRET)
    files[packing.WHEEL] = packing.wheel()
    files["requirements.txt"] = f"./{packing.requirement(game)}\n".encode()
    scripts = {name: (_SCRIPTS / name).read_bytes() for name in ("setup.sh", "run_autograder")}
    return zip_of(scripts | files, programs=scripts)
