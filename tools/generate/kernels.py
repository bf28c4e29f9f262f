"""Draws a kernel: a few steps, each of which computes one variable from inputs and earlier variables."""

import re
from collections.abc import Iterator, Sequence
from random import Random
from textwrap import indent
from typing import NamedTuple

from tools.generate.formulas import Recipe, fill_in
from tools.generate.kinds import KINDS, Kind
from tools.generate.spellings import spell

BLOCKS = 2
BLOCK_SIZES = (32, 64, 64, 96, 128)
MAX_OFFSET = 256
"""How far into an array of inputs a kernel's first thread may read."""
_STEPS = range(2, 6)
_REUSED, _INLINE, _GUARDED = 0.5, 0.3, 0.3


class Step(NamedTuple):
    variable: str
    kind: Kind
    statements: str
    recipe: str = ""
    """Empty if the step only loads an input."""
    uses: tuple[str, ...] = ()
    declarations: str = ""
    headers: frozenset[str] = frozenset()
    ulps: int = 0
    is_reusable: bool = True


class Kernel(NamedTuple):
    name: str
    threads: int
    """In a block."""
    active: int
    """The threads of the grid that do not return at once."""
    steps: tuple[Step, ...]

    @property
    def headers(self) -> frozenset[str]:
        return frozenset().union(*(step.headers for step in self.steps))

    @property
    def inputs(self) -> list[Kind]:
        words = set(re.findall(r"\w+", " ".join(step.statements for step in self.steps)))
        return [kind for kind in KINDS.values() if kind.array in words]

    @property
    def text(self) -> str:
        """With all that it calls, in a namespace of its own."""
        return "\n".join(text for _, text in self._pieces())

    @property
    def line_owners(self) -> list[str]:
        """For each line of the text, the variable of the step that it is part of. Empty for the lines around them."""
        return [variable for variable, text in self._pieces() for _ in text.split("\n")]

    def _pieces(self) -> Iterator[tuple[str, str]]:
        parameters = [*(f"const {kind.spelling}* {kind.array}" for kind in self.inputs), "int n", "Row* out"]
        yield "", f"namespace {self.name} {{"
        yield from ((step.variable, step.declarations) for step in self.steps if step.declarations)
        yield "", f"__global__ void kernel({', '.join(parameters)}) {{"
        yield "", "  int i = blockIdx.x * blockDim.x + threadIdx.x;"
        if self.active < BLOCKS * self.threads:
            yield "", "  if (i >= n) return;"
        yield from ((step.variable, indent(step.statements, "  ")) for step in self.steps)
        yield "", "  " + " ".join(f"keep(out[{row}], i, {step.variable});" for row, step in enumerate(self.steps))
        yield "", "}"
        for step in self.steps:
            yield from (("", f"#undef {name}") for name in re.findall(r"#define (\w+)", step.declarations))
        yield "", "}"


def load(variable: str, kind: Kind, random: Random) -> Step:
    statement = (
        f"{random.choice((kind.spelling, f'const {kind.spelling}', 'auto'))} {variable} = {_input(kind, random)};"
    )
    return Step(variable, kind, statement, headers=frozenset({kind.header} - {""}))


def _input(kind: Kind, random: Random) -> str:
    return f"{kind.array}[i + {random.randrange(MAX_OFFSET)}]"


def draw_kernel(recipes: Sequence[Recipe], seed: int, number: int) -> Kernel:
    """Each kernel has its own stream of random numbers, so it can be drawn again without the others."""
    random = Random(f"{seed} {number}")
    threads = random.choice(BLOCK_SIZES)
    chosen = random.choices(recipes, [recipe.weight for recipe in recipes], k=random.choice(_STEPS))
    steps: list[Step] = []
    for index, recipe in enumerate(chosen):
        formula = fill_in(recipe, random, {"threads": str(threads), "id": str(index)})
        arguments: dict[str, str] = {}
        for operand, kind in formula.operands.items():
            arguments[operand] = _argument(kind, steps, list(arguments.values()), random)
        variable = f"v{len(steps)}"
        declarations, statements = spell(formula, arguments, variable, random)
        uses = tuple(argument for argument in arguments.values() if argument.isidentifier())
        is_reusable = not (recipe.final or formula.ulps)
        step = Step(variable, formula.result, statements, recipe.name, uses, declarations, formula.headers)
        steps.append(step._replace(ulps=formula.ulps, is_reusable=is_reusable))
    needs = {recipe.needs for recipe in chosen}
    may_return = "block" not in needs and random.random() < _GUARDED
    absent = random.randrange(0, threads, 32 if "warp" in needs else 1) if may_return else 0
    return Kernel(f"k{number}", threads, BLOCKS * threads - absent, tuple(steps))


def _argument(kind: Kind, steps: list[Step], taken: Sequence[str], random: Random) -> str:
    """An earlier variable, an element of an input, or a new variable whose load is added to `steps`."""
    earlier = [step.variable for step in steps if step.kind == kind and step.is_reusable and step.variable not in taken]
    if earlier and random.random() < _REUSED:
        return random.choice(earlier)
    if random.random() < _INLINE:
        return _input(kind, random)
    steps.append(load(f"v{len(steps)}", kind, random))
    return steps[-1].variable
