"""The rules of docs/architecture.md that can be read off the code."""

import ast
import re
from collections import Counter
from functools import cache
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from string import Formatter

import pytest

from plurio_async.model import Reason
from plurio_async.outputs import OUTPUT_TYPES
from plurio_async.sources import SOURCE_TYPES
from tests.support import ROOT

FILES = {
    ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): file
    for file in (ROOT / "plurio_async").rglob("*.py")
}
del FILES["plurio_async"], FILES["plurio_async.__main__"]


@cache
def nodes(module):
    return list(ast.walk(ast.parse(FILES[module].read_text(encoding="utf-8"))))


def imported_by(module):
    """Wherever the import stands, also inside a function."""
    package = module if FILES[module].stem == "__init__" else module.rpartition(".")[0]
    for node in nodes(module):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = resolve_name("." * node.level + (node.module or ""), package)
            for name in (f"{base}.{alias.name}" for alias in node.names):
                if (target := name if name in FILES else base) in FILES:
                    yield target


def test_no_module_imports_itself_in_a_circle():
    graph = {module: set(imported_by(module)) - {module} for module in FILES}
    assert len(list(TopologicalSorter(graph).static_order())) == len(FILES)


def test_a_package_imports_only_those_listed_before_it():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    layers = ["errors", *re.findall(r"^\| `(\w+)/` \|", page, re.M)]
    upwards = [
        (module, target)
        for module in FILES
        for target in imported_by(module)
        if layers.index(target.split(".")[1]) > layers.index(module.split(".")[1])
    ]
    assert upwards == []


@pytest.mark.parametrize(
    ("package", "types"), [("sources", SOURCE_TYPES), ("outputs", OUTPUT_TYPES)]
)
def test_only_the_registry_knows_a_type(package, types):
    # Two commands are the plurio output's own.
    allowed = {("cli.portal", "plurio")}
    for name in types.names:
        home = ".".join(types[name].__module__.split(".")[:3]) + "."
        assert home.startswith(f"plurio_async.{package}.")
        outsiders = {
            (module.removeprefix("plurio_async."), name)
            for module in FILES
            if not f"{module}.".startswith(home)
            and any(f"{target}.".startswith(home) for target in imported_by(module))
        }
        assert outsiders <= allowed


def test_no_two_classes_share_a_name():
    classes = (n for module in FILES for n in nodes(module) if isinstance(n, ast.ClassDef))
    names = Counter(node.name.lstrip("_") for node in classes)
    assert [name for name, count in names.items() if count > 1] == []


def is_a_reason(node):
    return isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == "Reason"


def test_every_reason_is_used_with_the_arguments_of_its_sentence():
    everything = [node for module in FILES for node in nodes(module)]
    assert {node.attr for node in everything if is_a_reason(node)} == set(Reason.__members__)
    for call in everything:
        if isinstance(call, ast.Call) and is_a_reason(call.func):
            template = Reason[call.func.attr].value.template
            wanted = {name for _, name, _, _ in Formatter().parse(template) if name}
            assert {keyword.arg for keyword in call.keywords} - {"cause"} == wanted, template
