"""Imports run one way, and only the edge knows QGIS."""

import ast
import importlib.util

import pytest

from support import ROOT

FORBIDDEN = {
    "products": ("qgis", "processing", "rockhead.ui", "rockhead.algorithms.toolbox"),
}
FORBIDDEN["models"] = (*FORBIDDEN["products"], "rockhead.algorithms.products", "rasterio")
FORBIDDEN["geodata"] = (*FORBIDDEN["products"], "rockhead.algorithms.products", "rockhead.algorithms.models")


def imports(path):
    package = ".".join(["rockhead", *path.parent.relative_to(ROOT).parts])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", FORBIDDEN)
def test_a_layer_imports_nothing_above_it(layer):
    paths = list((ROOT / "algorithms" / layer).rglob("*.py"))
    assert paths
    assert not [
        (path.name, name) for path in paths for name in imports(path) if name.startswith(FORBIDDEN[layer])
    ]


def test_models_take_only_the_table_of_boreholes_from_geodata():
    names = {name for path in (ROOT / "algorithms" / "models").rglob("*.py") for name in imports(path)}
    assert all(".geodata.boreholes." in name for name in names if ".geodata." in name)
