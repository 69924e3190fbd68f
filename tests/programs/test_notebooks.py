"""A notebook that runs in Jupyter runs here, and the starter never plays in its place."""

import subprocess
import sys

import pytest

from cutcard.programs.intake.files import Guess, Submission
from cutcard.programs.intake.notebooks import convert_notebooks
from cutcard.store.store import Store
from helpers import NUMBERS, by_id, notebook, picker, run, tiny_league, zipped


def converted(*cells):
    submission = Submission({"n.ipynb": notebook(*cells).encode()})
    convert_notebooks(submission, ["n.ipynb"], lambda files: b"class" in b"".join(files.values()))
    python = submission.files["n.ipynb.py"].decode().split("# cutcard: cell ")[1:]
    return [each.partition("\n")[2].removesuffix("\n") for each in python], submission


# Match ids hash these, and the releases wrote the same.
AS_RELEASED = {
    "%pip install numpy\n!ls \\\n  -l\nfiles = !ls\nlen?": "pass\npass\n\npass\npass",
    "if True:\n    %cd somewhere\n  \n    !echo it's": "if True:\n    pass\n  \n    pass",
    " \n%%time\n \nrest = (17\n%len('abcde'))": "\n\n \nrest = (17\n%len('abcde'))",
    "text = '''\n!kept # it's\n'''  # why?": "text = '''\n!kept # it's\n'''  # why?",
    "\n%%bash\nexit 1": "",
    "%%capture\n%timeit f()\n%run tests.py\n": "\npass\npass\n",
    "%%writefile mine.py\nclass Mine: ...": "\nclass Mine: ...",
    "   # a comment\n  \nx = '%d' % 1": "   # a comment\n  \nx = '%d' % 1",
    "try:\n    get_ipython().system('ls')\nexcept: 0": "try:\n    get_ipython().system('ls')\nexcept: 0",
    "run(5)": "run(5)",
}
AS_IN_JUPYTER = {
    "for n in x:\n    %time y = f(n, \\\n 2)\nz = %time g()": "for n in x:\n    y = f(n,   2)\n\nz = g()",
    "  a = 1\n  !ls": "a = 1\npass",
    ">>> a = 1\n>>> b = 2": "a = 1\nb = 2",
    "%%capture\n%%time\n    a = 1": "\n\na = 1",
    "gpu = !nvidia-smi\nprint(*gpu)": "gpu = []\nprint(*gpu)",
    "colab = 'colab' in str(get_ipython())": "colab = 'colab' in str(None)",
    "get_ipython().run_line_magic('matplotlib', 'inline')": "pass",
}


@pytest.mark.parametrize(("cell", "python"), [*AS_RELEASED.items(), *AS_IN_JUPYTER.items()])
def test_a_cell_becomes_python_with_each_line_in_its_place(cell, python):
    assert converted(cell)[0] == [python]


def test_only_a_dropped_line_that_could_matter_is_a_guess():
    repairs = converted("!pip install x\n%matplotlib inline\n!wget model.pkl")[1].repairs
    assert [each.text for each in repairs if each.code in {*Guess}] == [
        "dropped `!wget model.pkl` from cell 2"
    ]


def test_a_cell_writes_its_file_beside_the_notebook():
    cells = [
        "%%writefile /content/a.txt\n1",
        "%%writefile -a ../a.txt\n2",
        "%%file b/setup.py\nexit()",
    ]
    python, submission = converted(*cells)
    assert python == ["", "", ""] and submission.files["a.txt"] == b"1\n2\n"
    assert submission.files["b/setup.py"] == b"exit()\n"


@pytest.mark.parametrize(
    "cell",
    ["a" * 30_000 + " b?", "%%time\n" * 3000, "x = '%s'\n" + f"# {'y' * 2000}\n" * 200 + "!ls"],
    ids=len,
)
def test_a_cell_that_is_too_much_to_search_is_left_as_it_is(cell):
    python, submission = converted(cell)
    assert python[0].endswith(cell[-30:])
    assert "%%" in cell or any(each.code == Guess.DROPPED_LINES for each in submission.repairs)


def test_ipython_is_imported_only_for_a_notebook_that_needs_it():
    code = f"""
import sys
from cutcard.programs.intake.notebooks import Submission, convert_notebooks
convert_notebooks(Submission({{"n.ipynb": {notebook("import os", "x = 5 % 2", "x").encode()!r}}}), ["n.ipynb"])
sys.exit("IPython" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


SEVEN = picker("return 7")
USES_N = picker("return N")
SAVED = "# In[1]:\nget_ipython().run_line_magic('load_ext', 'autoreload')\n"
STARTER = (
    'from tiny import TinyPlayer\nclass MyPlayer(TinyPlayer):\n    """Mine."""  # homework 6\n'
)
PLAY_SEVEN = {
    "display.ipynb": notebook("for n in [7]:\n    display(n)", SEVEN),
    "bare.ipynb": notebook("pip install numpy", "ls", SEVEN),
    "time.ipynb": notebook("%time N = 7", USES_N),
    "awaits.ipynb": notebook(
        "from __future__ import annotations",
        "async def f() -> Later: return 7\nN = await f()",
        USES_N,
    ),
    "suffix.ipynb.txt": notebook(SEVEN),
    "json/p.ipynb.json": notebook(SEVEN),
    "chart.ipynb": notebook("%%writefile chart.py\nN = 7", "from chart import N", USES_N),
    "written.ipynb": notebook(f"%%writefile mine.py\n{SEVEN}", "from mine import Mine"),
    "needs.ipynb": notebook("%%writefile requirements.txt\nnumpy>=1.26", SEVEN),
    "runs/hw/p.ipynb": notebook("%run ./lib.ipynb\n%run tests.py", USES_N),
    "runs/hw/lib.ipynb": notebook("!ls\nN = 7"),
    "runs/hw/tests.py": "1 / 0",
    "saved.py": SAVED + "get_ipython().run_cell_magic('time', '', 'N = 7\\n')\n" + USES_N,
    "both/p.py": SAVED + SEVEN,
    "both/p.ipynb": notebook("%load_ext autoreload", SEVEN),
    "starter/my_player.py": STARTER,
    "starter/work.ipynb": notebook(SEVEN),
    "pasted/starter.ipynb": notebook(STARTER),
    "pasted/work.ipynb": notebook(SEVEN),
    "s123/s123.py": STARTER,
    "s123/work.py": SEVEN,
    "zipped/my_player.py": STARTER,
    "zipped/work.zip": zipped({"work.py": SEVEN}),
    "heir/my_player.py": STARTER,
    "heir/work.py": SEVEN.replace("tiny import TinyPlayer", "my_player import MyPlayer").replace(
        "Tiny", "My"
    ),
    "s4/my_player.py": STARTER,
    "s4/s4.ipynb": notebook(SEVEN),
    "namesake/p.py": picker("return 1"),
    "namesake/hw.ipynb": notebook(SEVEN),
    "chosen/p.py": picker("return 1"),
    "chosen/work.ipynb": notebook(SEVEN.replace("Mine", "Better")),
}
OTHERS = {
    "older/p.py": picker("return 1"),
    "older/work.ipynb": notebook(SEVEN),
    "lost/my_player.py": STARTER,
    "lost/work.ipynb": "cut short",
    "raises.ipynb": notebook("x = 1", picker("1 / 0")),
    "syntax.ipynb": notebook("!ls\nx = (\n" + SEVEN),
    "illegal.ipynb": notebook(picker("return -1")),
    "junk.ipynb": "[" * 100_000,
}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebooks")
    files = {f"all/{name}": text for name, text in (PLAY_SEVEN | OTHERS).items()}
    settings = {"schedule": "gauntlet", "opponents": ["builtin:zero"], "rotation": "none"}
    chosen = [{"id": "chosen", "player": "Better"}, {"id": "namesake", "player": "hw.ipynb.py"}]
    rows = by_id(
        run(
            tiny_league(
                folder, NUMBERS, {}, files, submissions="all", contestants=chosen, **settings
            )
        )[0]
    )
    with Store(folder / "results/league") as store:
        return rows, {
            id_: codes
            for id_, each in store.entrants().items()
            if (codes := tuple(sorted({*Guess} & {x.code for x in each.notes})))
        }


def test_each_way_of_handing_in_a_notebook_plays_the_students_work(played):
    ids = {name.partition("/")[0].partition(".")[0] for name in PLAY_SEVEN}
    assert {id_: (played[0][id_].faults, played[0][id_].raw) for id_ in ids} == dict.fromkeys(
        ids, ((), 7)
    )


def test_work_that_was_passed_over_is_recorded_for_the_teacher(played):
    assert played[1] == {
        "older": ("passed_over",),
        "lost": ("starter",),
        "bare": ("dropped_lines",),
        "runs": ("dropped_lines",),
    }


def test_a_fault_in_a_notebook_names_the_cell_and_the_line(played):
    found = {id_: row.faults[0].detail for id_, row in played[0].items() if row.faults}
    assert 'File "raises.ipynb, cell 3", line 5' in found["raises"] and "1 / 0" in found["raises"]
    assert 'syntax.ipynb, cell 2", line 2' in found["syntax"]
    assert "See illegal.ipynb, cell 2, line 4" in found["illegal"]
    assert "only junk.ipynb" in found["junk"]
