"""Run the `console` blocks of a page, and compare what each command prints with what it shows."""

import re
import shlex
import shutil

from helpers import ROOT, cutcard


def as_in_a_clone(folder):
    for name in ("configs", "contestants"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("results"))


def follow(page, folder):
    """Gives each command's whole output. A line of `...` on the page stands for any lines."""
    blocks = re.findall(r"```console\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    said = []
    for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks)):
        words = shlex.split(command, comments=True)
        assert words[0] == "cutcard"
        printed = cutcard(*words[1:], cwd=folder, status=int("exits with 1" in command)).stdout
        printed = "".join(f"{line.rstrip()}\n" for line in printed.splitlines())
        pattern = "".join(
            r"(?:.*\n)*?" if line.strip() == "..." else re.escape(line) + r"\n"
            for line in shown.splitlines()
        )
        assert not shown or re.fullmatch(pattern, printed), f"$ {command}\n{printed}"
        said.append(printed)
    assert said
    return said


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
