"""What `lint-imports` does not check about the shape of the source."""

import ast
import graphlib
import importlib.util

from helpers import ROOT

SOURCE = ROOT / "runner"


def imports():
    """What each module imports, even for types alone or inside a function."""
    paths = {}
    for path in SOURCE.rglob("*.py"):
        paths[
            ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__")
        ] = path
    graph = {}
    for module, path in paths.items():
        package, found = ".".join(path.relative_to(SOURCE).parent.parts), set()
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                found |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                home = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                names = [f"{home}.{alias.name}" for alias in node.names]
                found |= {name if name in paths else home for name in names}
        graph[module] = found & paths.keys()
    return graph


def test_no_modules_import_each_other_in_a_circle():
    graph = imports()
    del graph["cutcard"]  # it imports the Python API only on first use
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) > 150


def test_each_package_of_tests_is_named_after_one_of_the_source():
    folders = {path.parent.name for path in (ROOT / "tests").glob("*/test_*.py")}
    assert folders and folders <= {path.name for path in (SOURCE / "cutcard").iterdir()}
