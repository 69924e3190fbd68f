"""Print the oldest version that pyproject.toml allows of each package that cutcard needs."""

import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
for requirement in (*project["dependencies"], *project["optional-dependencies"]["cluster"]):
    print(requirement.replace(">=", "=="))
