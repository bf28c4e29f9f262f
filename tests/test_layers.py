"""The shape of the package: who may import whom, and what start-up may load."""

import ast
import subprocess
import sys

from support import REPO

LAYERS = [
    *(
        "errors",
        "programs",
        "settings",
        "text",
        "database",
        "syntax",
        "compat",
        "rules",
        "repairs",
        "nvcc",
        "buildfiles",
        "porter",
        "project",
    ),
    *(
        "toolchain",
        "driver",
        "execution",
        "verify",
        "conformance",
        "report",
        "api",
        "pytest_plugin",
        "cli",
        "__init__",
        "__main__",
    ),
]


def imported_layers(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (name.split(".")[1] for name in names if name.startswith("hipport."))


def test_each_layer_imports_only_from_those_before_it():
    upward = [
        f"{path.relative_to(REPO)} imports {layer}"
        for path in (REPO / "hipport").rglob("*.py")
        for layer in imported_layers(path)
        if LAYERS.index(layer) > LAYERS.index(path.relative_to(REPO / "hipport").parts[0].removesuffix(".py"))
    ]
    assert not upward


def test_the_filter_loads_no_heavy_package():
    command = [sys.executable, "-X", "importtime", "-m", "hipport"]
    done = subprocess.run(command, input="__global__ void f() {}", capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "hipport.porter.sources" in loaded
    assert loaded.isdisjoint(["click", "numpy", "jinja2", "subprocess", "clang", "pathspec", "multiprocessing"])
