"""Imports run down one list, and edgecheck stands apart."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = (
    "cli studio jobs formats design arrange cut figures solid solver verify inputs options trace puzzle geometry errors"
)


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield node.module


@pytest.mark.parametrize("layer", LAYERS.split())
def test_a_layer_imports_only_from_below(layer):
    allowed = LAYERS[LAYERS.index(layer) :].split() + ([""] if layer in ("cli", "studio") else [])
    paths = [*(ROOT / "jigsaw").glob(f"{layer}.py"), *(ROOT / "jigsaw" / layer).rglob("*.py")]
    assert paths
    for path in paths:
        for name in imports(path):
            package, _, rest = name.partition(".")
            assert package != "jigsaw" or rest.partition(".")[0] in allowed, f"{path} imports {name}"


def test_every_part_of_jigsaw_is_a_layer():
    parts = {path.relative_to(ROOT / "jigsaw").parts[0].removesuffix(".py") for path in (ROOT / "jigsaw").rglob("*.py")}
    assert parts - {"__init__", "__main__"} == set(LAYERS.split())


def test_the_writers_have_no_import_circle():
    """Imports inside functions count too, since that is where a circle hides."""
    paths = [path for layer in ("formats", "arrange", "solid") for path in (ROOT / "jigsaw" / layer).rglob("*.py")]
    graph = {".".join(path.relative_to(ROOT).with_suffix("").parts): set(imports(path)) for path in paths}
    assert "jigsaw.formats.strokes" in TopologicalSorter(graph).static_order()


def test_edgecheck_imports_nothing_from_jigsaw():
    names = {name.partition(".")[0] for path in (ROOT / "edgecheck").rglob("*.py") for name in imports(path)}
    assert "edgecheck" in names
    assert "jigsaw" not in names
