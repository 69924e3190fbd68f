"""Take a student through the kit with Windows's Python, under Wine. It needs wine and micromamba."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from courses import GOOD, course
from helpers import BURN, ROOT, betting, cutcard, cutcard_json, player, write, zipped

CACHE = ROOT / ".venv" / "wine"
# Later versions of these two call a function that Wine 8 lacks.
PINS = "pydantic==2.6.*\norjson==3.9.*\n"
# Asked for another process's CPU time, Wine 8 gives the asker's own, so far.
ROOMY = {"start": 1000}
WINDOWS_ONLY = ["colorama"]  # pip reads markers as for the machine that it runs on


def fetch(wheel):
    if not (CACHE / "python/python.exe").exists():
        create = ["micromamba", "create", "-qy", "--platform", "win-64", "-c", "conda-forge"]
        subprocess.run([*create, "-p", CACHE / "python", "python=3.12"], check=True)
    (CACHE / "python/DLLs/_wmi.pyd").unlink(missing_ok=True)  # it crashes Wine 8, and is optional
    write(CACHE, {"pins.txt": PINS})
    platform = ["--platform", "win_amd64", "--python-version", "3.12", "--only-binary", ":all:"]
    download = [sys.executable, "-m", "pip", "download", "-q", "-d", CACHE / "wheels", *platform]
    subprocess.run([*download, "-c", CACHE / "pins.txt", wheel, *WINDOWS_ONLY], check=True)


def command_prompt(folder, *lines, typed=""):
    checked = "".join(f"call {line}\r\nif errorlevel 1 exit /b 1\r\n" for line in lines)
    files = {
        "steps.bat": f"@echo off\r\n{checked}",
        # Python cannot use the streams that Wine inherits, so they are made on its side.
        "run.bat": "@cmd /c ..\\steps.bat <..\\in.txt >..\\out.txt 2>..\\err.txt\r\n",
        "in.txt": typed,
    }
    write(folder.parent, files)
    env = {key: value for key, value in os.environ.items() if not key.startswith(("PIP", "PYTHON"))}
    env |= {
        "WINEPREFIX": str(CACHE / "prefix"),
        "WINEDEBUG": "-all",
        "WINEPATH": f"Z:{CACHE}/python;Z:{CACHE}/python/Library/bin".replace("/", "\\"),
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": f"Z:{CACHE}/wheels",
    }
    done = subprocess.run(["wine", "cmd", "/c", r"..\run.bat"], cwd=folder, env=env, timeout=900)
    said, warned = ((folder.parent / x).read_text(errors="replace") for x in ("out.txt", "err.txt"))
    assert done.returncode == 0, said + warned
    return said


def main(folder):
    kit = folder / "my kit"
    cutcard("kit", course(folder / "course", {}, seats=1, rounds=50, limits=ROOMY), kit)
    fetch(*kit.glob("*.whl"))
    write(kit, {"my_player.py": GOOD})
    readme = (kit / "README.md").read_text()
    install = re.search(r"```bat\n(.*?)```", readme, re.DOTALL)[1].splitlines()
    commands = [x for x in readme.splitlines() if x.startswith("cutcard ") and ".java" not in x]
    said = command_prompt(kit, *install, *commands)
    assert "no faults" in said and float(re.search(r"Practice mark: ([\d.]+)", said)[1]) > 80, said
    print("The README's commands work.", flush=True)

    def there(command, **options):
        return command_prompt(kit, install[1], command, **options)

    assert "Seat 1" in there("cutcard play practice.yaml human --rounds 1", typed="1\n" + "n\n" * 9)
    work = {
        "good.py": GOOD,
        "odd.zip": zipped({"p.py": player(), "why?.txt": ""}),
        "crash.py": betting("1 / 0"),
        "slow.py": betting("burn(60)", before=BURN),
    }
    file = course(kit / "class", work, seats=1, deals=2, rounds=10, limits=ROOMY | {"move": 0.3})
    ours = cutcard_json("run", file, "--out", folder / "linux")["standings"]
    theirs = json.loads(there(r"cutcard run class\league.yaml --format json"))["standings"]

    def essentials(rows):
        return [(row["id"], row["score"], [x["kind"] for x in row["faults"]]) for row in rows]

    assert essentials(theirs) == essentials(ours), (essentials(theirs), essentials(ours))
    print("A league has the same scores and faults as on Linux.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
