"""Port setup.py, and other code that builds PyTorch extensions."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from hipport.buildfiles import pages
from hipport.buildfiles.changes import caveat, moved, renamed, replaced, span_of
from hipport.buildfiles.python import lists
from hipport.buildfiles.python.flow import Flow
from hipport.buildfiles.python.lists import Element, Replacement
from hipport.buildfiles.python.syntax import Module, label
from hipport.database.hipcc_options import LENIENT_OPTIONS
from hipport.nvcc.libraries import TOOLKIT_FOLDER, TOOLKIT_VARIABLE, rocm_subfolder
from hipport.settings import Settings
from hipport.syntax.spans import Spans
from hipport.text.findings import Finding


def port_packaging(module: Module, settings: Settings) -> Iterator[Finding]:
    flow = Flow(module)
    for node in module.nodes:
        if isinstance(node, ast.List | ast.Tuple) and node.elts and not _is_command(node):
            elements = [module.element(item) for item in node.elts]
            for result in _port_elements(elements, flow.destinations[node], flow):
                yield from lists.in_list(result, module.text) if isinstance(result, Replacement) else [result]
            yield from _lenient_options(node, module, flow)
        for body in (getattr(node, field, None) for field in ("body", "orelse", "finalbody")):
            if isinstance(body, list):
                yield from _port_appends(body, module, flow)
    yield from _toolkit_folder(module)
    answers = list(_version_probes(module, settings))
    yield from answers
    answered = Spans(map(span_of, answers))
    yield from (change for change in _strings(module) if change.offset not in answered)


def _port_elements(elements: Sequence[Element], names: Collection[str], flow: Flow) -> Iterator[Replacement | Finding]:
    if not flow.libraries.isdisjoint(names):
        yield from lists.port_library_names(elements)
    yield from lists.port_options(elements, for_nvcc=not flow.nvcc_options.isdisjoint(names))


def _is_command(node: ast.List | ast.Tuple) -> bool:
    """A command that runs nvcc keeps its options, so that it works with hipport's stand-in for nvcc."""
    return label(node.elts[0]).lower().endswith("nvcc")


def _appended(statement: ast.AST) -> tuple[str, ast.Attribute, ast.expr] | None:
    match statement:
        case ast.Expr(value=ast.Call(func=ast.Attribute(attr="append") as method, args=[argument])):
            return label(method.value), method, argument
    return None


def _port_appends(body: list[ast.stmt], module: Module, flow: Flow) -> Iterator[Finding]:
    """Options that are added one at a time, so that an option and its value may be in two statements."""
    removed: list[tuple[ast.stmt, Finding]] = []
    calls = [(statement, _appended(statement)) for statement in body]
    for name, run in groupby(calls, lambda call: call[1] and call[1][0]):
        owners = {module.element(call[2]): (statement, call[1]) for statement, call in run if call}
        for result in _port_elements(list(owners), {name}, flow) if name else ():
            if isinstance(result, Finding):
                yield result
                continue
            for index, element in enumerate(result.elements):
                statement, method = owners[element]
                if index or not result.items:
                    removed.append((statement, result.change._replace(routine=result.change.routine or index > 0)))
                elif len(result.items) == 1:
                    yield moved(result.change, element.word.start, element.word.end, result.items[0])
                else:
                    start, text = module.word(method).end - len("append"), f"extend([{', '.join(result.items)}])"
                    yield moved(result.change, start, module.word(statement).end, text)
    yield from _removals(removed, body, module)


def _removals(removed: list[tuple[ast.stmt, Finding]], body: list[ast.stmt], module: Module) -> Iterator[Finding]:
    for index, (statement, change) in enumerate(removed):
        word = module.word(statement)
        start, end = lists.whole_lines(module.text, word.start, word.end)
        needed = (start, end) == word[:2] or (len(removed) == len(body) and not index)
        start, end, text = (word.start, word.end, "pass") if needed else (start, end, "")
        yield moved(change, start, end, text)


def _lenient_options(node: ast.List | ast.Tuple, module: Module, flow: Flow) -> Iterator[Finding]:
    is_direct = isinstance(module.parents[node], ast.Dict | ast.keyword)
    is_for_hipcc = is_direct and flow.destinations[node] & {"nvcc", "extra_cuda_cflags"}
    if is_for_hipcc and isinstance(node, ast.List) and LENIENT_OPTIONS[0] not in module.word(node).text:
        start = module.word(node).start + 1
        text = "".join(f'"{option}", ' for option in LENIENT_OPTIONS)
        text = text.rstrip() if module.text[start] in "\r\n" else text
        yield replaced(start, start, text, pages.OPTION, "these options let clang accept what nvcc does", routine=True)


def _version_probes(module: Module, settings: Settings) -> Iterator[Finding]:
    release = "{}.{}".format(*settings.cuda_version)
    for node in module.nodes:
        match node:
            case ast.List(elts=[program, ast.Constant(value="-V" | "--version")]) if (
                "nvcc" in module.word(program).text
            ):
                text = f'["echo", "Cuda compilation tools, release {release}, V{release}.0"]'
                message = f"this probe is answered with CUDA release {release}, as the #if tests in the sources are"
                yield replaced(*module.word(node)[:2], text, pages.PROBE, message)


def _toolkit_folder(module: Module) -> Iterator[Finding]:
    """PyTorch's CUDA_HOME is None on ROCm, which many packages take as the sign to leave their kernels out."""
    for node in module.nodes:
        match node:
            case ast.ImportFrom(module="torch.utils.cpp_extension", names=names):
                for alias in (alias for alias in names if alias.name == "CUDA_HOME"):
                    yield renamed(module.word(alias), f"ROCM_HOME as {alias.asname or alias.name}", pages.PATH)
            case ast.Attribute(attr="CUDA_HOME", value=owner) if label(owner) == "cpp_extension":
                word = module.word(node)
                yield renamed(word, word.text.removesuffix("CUDA_HOME") + "ROCM_HOME", pages.PATH)


def _strings(module: Module) -> Iterator[Finding]:
    keys = {key for node in module.nodes if isinstance(node, ast.Dict | ast.MatchMapping) for key in node.keys}
    for node, value in module.strings():
        word, parent = module.word(node), module.parents[node]
        is_key = isinstance(parent, ast.Subscript | ast.Compare) or node in keys
        if re.fullmatch(r"(?:\S*/)?nvcc(?: -.*)?", value) and not is_key:
            message = "this runs or looks for nvcc; use hipcc, whose --version prints HIP's release and not CUDA's"
            yield caveat(word, pages.UNPORTED, message)
        elif re.fullmatch(TOOLKIT_VARIABLE, value) and value.isupper():
            yield renamed(word, word.text.replace(value, "ROCM_PATH"), pages.PATH)
        elif path := re.fullmatch(rf"(?:-[IL])?({TOOLKIT_FOLDER})([\w./-]*)", value):
            if (inside := rocm_subfolder(path[2])) is not None:
                yield renamed(word, word.text.replace(path[1] + path[2], f"/opt/rocm{inside}"), pages.PATH)
        elif value == "TORCH_CUDA_ARCH_LIST":
            yield caveat(word, pages.PROBE, "on ROCm, PyTorch takes its targets from PYTORCH_ROCM_ARCH instead")
