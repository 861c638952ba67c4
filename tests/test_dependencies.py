"""Each package that we import is one that we declare, and not merely one that another brings."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.commands import PROJECT

DECLARED = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
EXTRAS = DECLARED["optional-dependencies"]
OURS = ("applier", "bench", "training", "tests")


def imported(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def available(file):
    folders = file.relative_to(PROJECT).parts
    extras = EXTRAS if folders[0] != "applier" else ["serve"] if folders[1] == "serve" else []
    lines = [*DECLARED["dependencies"], *(line for extra in extras for line in EXTRAS[extra])]
    return {canonicalize_name(Requirement(line).name) for line in lines}


@pytest.mark.parametrize("folder", OURS)
def test_every_imported_package_is_declared(folder):
    makers = packages_distributions()
    files = [file for file in (PROJECT / folder).rglob("*.py") if "cases" not in file.relative_to(PROJECT).parts]
    foreign = [(file, name) for file in files for name in set(imported(file)).difference(sys.stdlib_module_names, OURS)]
    assert foreign
    assert [
        (file, name)
        for file, name in foreign
        if available(file).isdisjoint(map(canonicalize_name, makers.get(name, [name])))
    ] == []
