"""Do what a page tells its reader to do, and compare what is printed with what the page shows."""

import re
import shlex
import shutil
import subprocess
import sys

from helpers import ROOT, cutcard, write


def as_in_a_clone(folder):
    for name in ("configs", "contestants"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("results"))


def follow(page, folder, deals=None):
    """Runs each `console` block, and saves each block whose first line is `# Save as NAME`.

    Gives each command's whole output, by the command. `deals` shortens a league that `init` wrote.
    """
    said = {}
    for language, block in re.findall(r"```(\w+)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL):
        if name := re.match(r"# Save as (\S+)\n", block):
            write(folder, {name[1]: block})
        if language != "console":
            continue
        for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block):
            if command.startswith("cd "):
                folder = folder / command.removeprefix("cd ")
                continue
            if deals and command.startswith("cutcard grade"):
                with open(folder / "league.yaml", "a") as league:
                    league.write(f"deals: {deals}\n")
            printed = said[command] = _run(command, folder)
            assert not shown or _matches(shown, printed), f"$ {command}\n{printed}"
    assert said
    return said


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def _run(command, folder):
    program, *arguments = shlex.split(command, comments=True)
    if program == "cutcard":
        status = int("exits with 1" in command)
        printed = cutcard(*arguments, cwd=folder, status=status, fresh=True).stdout
    else:
        start = [sys.executable, "-m", program] if program == "pytest" else [program]
        done = subprocess.run([*start, *arguments], cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        printed = done.stdout
    return "".join(f"{line.rstrip()}\n" for line in printed.splitlines())


def _matches(shown, printed):
    """A line of `...` on the page stands for any lines."""
    pattern = "".join(
        r"(?:.*\n)*?" if line.strip() == "..." else re.escape(line) + r"\n"
        for line in shown.splitlines()
    )
    return re.fullmatch(pattern, printed)
