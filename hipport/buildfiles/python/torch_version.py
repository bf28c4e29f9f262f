"""Tell the uses of `torch.version.cuda` that go wrong when it is None from those that allow for it."""

import ast
import re
from collections.abc import Iterator

from hipport.buildfiles.python.syntax import Module, label

_PRINTS = r"print\w*|log|debug|info|warn(?:ing)?"
_USES_THE_GPU = r"(?i)\w*extension|load\w*|\w*dll|import_module|setup|cuda|ext_modules"


def unguarded_uses(module: Module) -> Iterator[ast.Attribute]:
    uses = [node for node in module.nodes if isinstance(node, ast.Attribute) and _is_version(node, "cuda")]
    if not uses:
        return
    allowed: set[ast.AST] = set()
    for node in module.nodes:  # Outer ones come first.
        if node in allowed:
            continue
        if isinstance(node, ast.If | ast.IfExp | ast.Assert) and _asks_for_hip(node.test):
            allowed.update(ast.walk(node), *map(ast.walk, _rest(module, node) if _leaves(node) else ()))
        elif isinstance(node, ast.BoolOp) and _asks_for_hip(node):
            allowed.update(ast.walk(node))
        elif isinstance(node, ast.If):
            allowed.update(inner for part in _harmlessly_skipped(module, node) for inner in ast.walk(part))
    yield from (use for use in uses if use not in allowed and not _is_only_printed(module, use))


def _is_version(node: ast.AST, platform: str) -> bool:
    match node:
        case ast.Attribute(attr=name, value=ast.Attribute(attr="version", value=ast.Name(id="torch"))):
            return name == platform
    return False


def _asks_for_hip(test: ast.expr) -> bool:
    return any(_is_version(node, "hip") for node in ast.walk(test))


def _leaves(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and isinstance(node.body[-1], ast.Return | ast.Continue)


def _rest(module: Module, statement: ast.AST) -> list[ast.stmt]:
    """What follows a statement in its block."""
    blocks = (getattr(module.parents[statement], name, []) for name in ("body", "orelse", "finalbody"))
    return next((block[block.index(statement) + 1 :] for block in blocks if statement in block), [])


def _holds_on_rocm(test: ast.expr) -> bool | None:
    """The value of a test that asks whether there is a CUDA version, if that decides it."""
    match test:
        case ast.UnaryOp(op=ast.Not(), operand=inner):
            return None if (value := _holds_on_rocm(inner)) is None else not value
        case ast.Compare(left=left, ops=[operator], comparators=[ast.Constant(value=None)]):
            return isinstance(operator, ast.Is | ast.Eq) if _is_version(left, "cuda") else None
        case ast.BoolOp(op=operator, values=values):
            deciding = isinstance(operator, ast.Or)
            return deciding if deciding in map(_holds_on_rocm, values) else None
    return False if _is_version(test, "cuda") else None


def _harmlessly_skipped(module: Module, branch: ast.If) -> list[ast.AST]:
    """The test and what it keeps from ROCm, if ROCm does nothing instead and loses no GPU code by that."""
    holds = _holds_on_rocm(branch.test)
    if holds is None:
        return []
    instead, skipped = (branch.body, branch.orelse) if holds else (branch.orelse, branch.body)
    if not all(map(_does_nothing, instead)):
        return []
    if instead and not isinstance(instead[-1], ast.Pass):
        skipped = [*skipped, *_rest(module, branch)]
    nodes = (node for statement in skipped for node in ast.walk(statement))
    return [] if any(map(_matters, nodes)) else [branch.test, *skipped]


def _does_nothing(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Continue() | ast.Return(value=None | ast.Constant(value=None)):
            return True
    return False


def _matters(node: ast.AST) -> bool:
    """Whether a piece of code builds, loads or chooses GPU code, or hands a result to other code."""
    match node:
        case ast.Call(func=function):
            return re.fullmatch(_USES_THE_GPU, label(function)) is not None
        case ast.Constant(value=value):
            return value == "cuda" or (isinstance(value, str) and value.endswith(".cu"))
        case ast.Assign(value=ast.Constant(value=bool())) | ast.Import() | ast.ImportFrom():
            return True
        case ast.Return():
            return not _does_nothing(node)
    return isinstance(node, ast.Name) and node.id == "ext_modules"


def _is_only_printed(module: Module, use: ast.AST) -> bool:
    parent = module.parents[use]
    while isinstance(parent, ast.FormattedValue | ast.JoinedStr):
        parent = module.parents[parent]
    return isinstance(parent, ast.Call) and re.fullmatch(_PRINTS, label(parent.func)) is not None
