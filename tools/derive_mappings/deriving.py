"""Make the derived rows of every library, around the curated ones."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from hipport.rules.enum_number import RENUMBERED
from tools.derive_mappings.comparing import became_pointer, renumbered, reordered, signature_difference
from tools.derive_mappings.declarations import Api, Declaration
from tools.derive_mappings.libraries import INTERNAL, LIBRARIES, OTHER_HEADERS, Library
from tools.derive_mappings.matching import Matcher, synonyms
from tools.derive_mappings.releases import for_every_release
from tools.derive_mappings.stubs.marking import Stubs
from tools.derive_mappings.table import Row, read_rows, write_rows

ADVICE = Path(__file__).with_name("advice.tsv")
POINTER = "is a number in CUDA and a pointer in HIP; the only number that it takes is 0"
REORDERED = "has its fields in another order in HIP; set them by name"


def owner(cuda: Declaration) -> Library | None:
    """The library among whose public names this one is."""
    if cuda.header.startswith(OTHER_HEADERS) or re.search(INTERNAL, cuda.name):
        return None
    return next((library for library in LIBRARIES if re.match(library.public, cuda.name)), None)


class Deriver:
    """`generations` maps each CUDA major version to its API; `curated` holds every row that must stay as it is."""

    def __init__(self, generations: Mapping[int, Api], hip: Api, curated: Sequence[Row]) -> None:
        self.generations = dict(sorted(generations.items()))
        self.cuda: Api = {name: each for api in self.generations.values() for name, each in api.items()}
        self.hip = hip
        self.curated = {row.cuda: row for row in curated}
        self.advice = [line.split("\t") for line in ADVICE.read_text().splitlines()[1:]]
        self.owners = {name: library for name, each in self.cuda.items() if (library := owner(each))}
        self.variants = {name: row for name in self.owners if (row := self._curated_variant(name))}
        self.targets = self._targets()

    def rows(self, library: Library) -> list[Row]:
        names = (name for name, owned_by in self.owners.items() if owned_by is library and name not in self.curated)
        return [self._row(self.cuda[name], library) for name in names]

    def _curated_variant(self, name: str) -> Row | None:
        """The curated row of the same thing without a suffix: that of cuMemAlloc for cuMemAlloc_v2."""
        stem = re.sub(r"(_v\d|_st|_enum)+$", "", name)
        pairs = [(api[name], api[stem]) for api in self.generations.values() if name in api and stem in api]
        same = any(plain.alias == name or (plain.kind == "type" and plain.shape == own.shape) for own, plain in pairs)
        return self.curated.get(stem) if same else None

    def _targets(self) -> dict[str, str]:
        matcher = Matcher(self.hip)
        targets = {name: matcher.by_spelling(self.cuda[name], library) for name, library in self.owners.items()}
        targets |= {name: row.hip for name, row in (self.variants | self.curated).items()}
        self._add_synonyms(targets)
        for constant, among in self._enumerations(targets).items():
            if constant in self.owners and constant not in self.curated:
                targets[constant] = matcher.by_spelling(self.cuda[constant], self.owners[constant], among)
        self._add_synonyms(targets)
        return targets

    def _enumerations(self, targets: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
        """For each constant whose enumeration has a HIP counterpart, the constants of that."""
        return {
            member: self.hip[targets[name]].members
            for api in self.generations.values()
            for name, cuda in api.items()
            if targets.get(name) in self.hip
            for member in cuda.members
            if member in api and api[member].kind == "constant"
        }

    def _add_synonyms(self, targets: dict[str, str]) -> None:
        for api in self.generations.values():
            for name, target in synonyms(api, self.hip, targets).items():
                if name not in self.curated and not targets.get(name):
                    targets[name] = target

    def _row(self, cuda: Declaration, library: Library) -> Row:
        target = self.targets[cuda.name]
        if cuda.name in self.variants:
            return self.variants[cuda.name]._replace(cuda=cuda.name, origin="derived")
        if not target and library.keeps_names:
            return Row(cuda.name, cuda.name, cuda.kind, "warning", note=self._advice(cuda.name, library))
        if target not in self.hip:
            return Row(cuda.name, "", cuda.kind, "blocked", note=self._advice(cuda.name, library))
        hip = self.hip[target]
        if difference := self._signature_difference(cuda.name, hip):
            return Row(cuda.name, target, cuda.kind, "warning", note=f"{difference}; adjust the call")
        return Row(cuda.name, target, cuda.kind, "ok", note=self._remark(cuda, hip))

    def _signature_difference(self, name: str, hip: Declaration) -> str:
        differences = {
            generation: signature_difference(api[name], hip, self.hip, self.targets)
            for generation, api in self.generations.items()
            if name in api
        }
        differing = [generation for generation, difference in differences.items() if difference]
        if not differing:
            return ""
        scope = "" if len(differing) == len(differences) else f"in CUDA {' and '.join(map(str, differing))} "
        return scope + differences[differing[-1]]

    def _remark(self, cuda: Declaration, hip: Declaration) -> str:
        if renumbered(cuda, self.cuda, self.hip, self.targets):
            return RENUMBERED
        if became_pointer(cuda, hip):
            return POINTER
        return REORDERED if reordered(cuda, hip) else ""

    def _advice(self, name: str, library: Library) -> str:
        return next(
            advice
            for stems, pattern, advice in self.advice
            if library.name in stems.split(",") and re.search(pattern, name)
        )


def derive_tables(folder: Path, generations: Mapping[int, Api], releases: Mapping[int, Api], stubs: Stubs) -> None:
    """Rewrite each derived library's file. A name that any file has a curated row for gets no derived one.

    `releases` maps each major release of ROCm to its API.
    """
    tables = {path.stem: read_rows(path) for path in folder.glob("*.tsv")}
    derived = {library.name for library in LIBRARIES}
    kept = {
        stem: [row for row in rows if row.origin == "curated" or stem not in derived] for stem, rows in tables.items()
    }
    curated = [row for stem in sorted(kept) for row in kept[stem]]
    derivers = {release: Deriver(generations, hip, curated) for release, hip in sorted(releases.items())}
    for library in LIBRARIES:
        by_name = zip(*(deriver.rows(library) for deriver in derivers.values()), strict=True)
        rows = [for_every_release(dict(zip(derivers, each, strict=True)), releases) for each in by_name]
        write_rows(folder / f"{library.name}.tsv", map(stubs.mark, kept.get(library.name, []) + rows))
