"""Reads recipes/*.toml, and fills in a recipe's choices. recipes/choices.toml describes the format."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from tools.generate.kinds import KINDS, Kind
from tools.sweep.bounds import ULPS

OPERAND = r"\$([a-z]+)(\d)"
_FOLDER = Path(__file__).with_name("recipes")


class Recipe(NamedTuple):
    name: str
    result: str
    value: str
    choices: Mapping[str, str | Sequence[str]]
    setup: str = ""
    declarations: str = ""
    header: str = ""
    weight: float = 1
    ulps: int | str = 0
    final: bool = False
    needs: str = "thread"


class Formula(NamedTuple):
    """A recipe with its choices made. Operands are still written as `$float1`."""

    recipe: Recipe
    result: Kind
    value: str
    setup: str
    declarations: str
    ulps: int
    headers: frozenset[str]

    @property
    def operands(self) -> dict[str, Kind]:
        return {found[0]: KINDS[found[1]] for found in re.finditer(OPERAND, self.setup + self.value)}


@cache
def all_recipes() -> list[Recipe]:
    tables = {path.stem: tomllib.loads(path.read_text()) for path in sorted(_FOLDER.glob("*.toml"))}
    common = tables.pop("choices")

    def recipe(name: str, fields: dict[str, Any]) -> Recipe:
        own = {key: fields.pop(key) for key in list(fields) if key not in Recipe._fields}
        return Recipe(name, choices={**common, **own}, **fields)

    return [recipe(f"{family}.{name}", fields) for family, table in tables.items() for name, fields in table.items()]


def fill_in(recipe: Recipe, random: Random, given: Mapping[str, str]) -> Formula:
    """`given` holds the choices that the kernel has made."""
    chosen = dict(given)
    headers = {recipe.header}

    def choice(name: str) -> str:
        if name not in chosen:
            options = recipe.choices.get(name, name)
            option = random.choice(options.split() if isinstance(options, str) else options)
            chosen[name] = choice(option[1:]) if re.fullmatch(r"\$[A-Za-z]+", option) else expand(option)
        if chosen[name] in KINDS:
            headers.add(KINDS[chosen[name]].header)
        return chosen[name]

    def replacement(found: re.Match[str]) -> str:
        if found[1]:
            return choice(found[1])
        text = choice(found[2])
        return f"${text}{found[3]}" if found[3] else KINDS[text].spelling if text in KINDS else text

    def expand(text: str) -> str:
        return re.sub(r"\$(?:\{(\w+)\}|([A-Za-z]+)(\d)?)", replacement, text).strip()

    result = KINDS[choice(recipe.result)]
    texts = expand(recipe.value), expand(recipe.setup), expand(recipe.declarations)
    ulps = recipe.ulps if isinstance(recipe.ulps, int) else _distance_allowed(choice(recipe.ulps), result)
    return Formula(recipe, result, *texts, ulps, frozenset(headers - {""}))


def _distance_allowed(function: str, result: Kind) -> int:
    """Two libraries that each keep CUDA's documented bound can be twice as far apart."""
    return 2 * next(pair[result.name == "double"] for pair, names in ULPS.items() if function in names.split())
