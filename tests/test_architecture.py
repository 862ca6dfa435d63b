import ast
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[1] / "src" / "neurochaos"
# Each part may import only from itself and from the levels above it.
LEVELS = [
    ["_utils"],
    ["neurons"],
    ["data"],
    ["networks", "readout"],
    ["encoders"],
    ["model"],
    ["search"],
    ["io"],
    ["persistence"],
    ["project", "estimators"],
    ["paper"],
    ["saving", "evaluation"],
    ["plots"],
    ["web"],
    ["cli"],
]
LEVEL = {part: level for level, parts in enumerate(LEVELS) for part in parts}
MODULES = [
    path for path in SOURCE.rglob("*.py") if not (path.parent == SOURCE and "__" in path.name)
]


def imported_parts(code, package):
    """The parts of neurochaos that the code imports, in any form of the statement."""
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            names = [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else []
            base += node.module.split(".") if node.module else []
            names = [[*base, alias.name] for alias in node.names]
        else:
            continue
        # The package's own public names reach every part, so only the version may come from it.
        yield from ("".join(name[1:2]) for name in names if name[0] == "neurochaos")


def upward_imports(code, package, part):
    others = set(imported_parts(code, package)) - {part, "__version__"}
    return {other for other in others if LEVEL.get(other, len(LEVELS)) >= LEVEL[part]}


def test_imports_run_one_way():
    for path in MODULES:
        *package, name = path.relative_to(SOURCE.parent).with_suffix("").parts
        part = [*package, name][1]
        assert not upward_imports(path.read_text("utf-8"), package, part), path


@pytest.mark.parametrize(
    "line",
    [
        "from neurochaos import cli",
        "from neurochaos import load",
        "import neurochaos",
        "import neurochaos.io.table as table",
        "from .. import cli",
        "def late():\n    from ..model.model import Model",
    ],
)
def test_every_form_of_an_upward_import_is_caught(line):
    assert upward_imports(line, ["neurochaos", "neurons"], "neurons")


def test_no_two_classes_share_a_name():
    trees = (ast.parse(path.read_text("utf-8")) for path in MODULES)
    nodes = (node for tree in trees for node in ast.walk(tree))
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_commands_on_a_table_need_neither_scikit_learn_nor_other_slow_imports(tmp_path):
    iris = shutil.copy(SOURCE.parents[1] / "examples" / "iris.csv", tmp_path)
    script = f"""
import sys
for name in "sklearn scipy matplotlib onnxruntime tokenizers av flask".split():
    sys.modules[name] = None
from neurochaos.cli import main
for command in ("label IRIS -o a.csv --save m", "suggest IRIS -o b.csv", "teach m IRIS", "info m",
                "predict m IRIS -o c.csv", "label IRIS -o d.csv --model paper"):
    assert main([{str(iris)!r} if word == "IRIS" else word for word in command.split()]) == 0
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
