"""What the fronts of nvcc and hipcc share: each GPU source becomes a unit, and the real compiler does the rest."""

import os
import re
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import ClassVar

from hipport import programs
from hipport.errors import HipportError
from hipport.execution.project.site import Site, is_probe
from hipport.execution.project.units import Unit, load_unit
from hipport.nvcc.arguments import Argument
from hipport.programs import Environment
from hipport.toolchain.build_cache import cached
from hipport.toolchain.commands import header_names
from hipport.toolchain.gpus import nvidia_identity

AHEAD_VARIABLE = "HIPPORT_COMPILE_AHEAD"
"""With it, a front only fills the cache."""


def refuse_during_run(site: Site, what: object) -> None:
    """Its kernels would be unknown to the recorder. A script may hide the failure, so it is noted too."""
    if site.is_built:
        message = f"the command builds {what} as it runs; name that target with --build-arg, and only run it with --run"
        (site.escapes / "built").write_bytes(os.fsencode(message))
        raise HipportError(message)


class CompilerCall(ABC):
    """One call of a front. Options go by nvcc's names, most of which are clang's too."""

    compiling: ClassVar[tuple[str, ...]]
    """The options that stop at objects."""
    not_for_links: ClassVar[tuple[str, ...]]
    _DEPENDENCY_OPTIONS = ("-MD", "-MMD", "-MP", "-MF", "-MT", "-MQ")

    def __init__(self, site: Site, real: Path, words: Sequence[str]) -> None:
        self.site, self.real = site, real
        self.arguments = self.read(words)

    @abstractmethod
    def read(self, words: Sequence[str]) -> list[Argument]: ...

    @abstractmethod
    def gpu_sources(self) -> list[Argument]:
        """Empty unless the call makes objects or links."""

    @abstractmethod
    def make_unit(self, options: Sequence[Argument], source: Path, work: Path) -> Unit:
        """Fill the folder. `options` are the call's, without its files and outputs."""

    @property
    def environment(self) -> Environment:
        return {}

    def values(self, *names: str) -> list[str]:
        return [each.value for each in self.arguments if each.name in names]

    @property
    def output(self) -> Path | None:
        return next(map(Path, reversed(self.values("-o"))), None)

    def run(self) -> int:
        sources = [] if is_probe(self.output or Path("a.out")) else self.gpu_sources()
        if AHEAD_VARIABLE in os.environ:
            for source in sources:
                self._unit(Path(source.words[0]))
            return 0
        if not sources:
            return self.hand_over(self.arguments)
        refuse_during_run(self.site, sources[0].words[0])
        with tempfile.TemporaryDirectory(prefix="hipport-") as name:
            scratch = Path(name)
            if self.values(*self.compiling):
                for source in sources:
                    default = Path(*self.values("-odir")[-1:], f"{Path(source.words[0]).stem}.o")
                    self._compile(source, self.output or default, scratch)
                rest = [each for each in self.arguments if each not in sources]
                return self.hand_over(rest) if any(each.is_file for each in rest) else 0
            objects = {each: scratch / f"{index}-{Path(each.words[0]).stem}.o" for index, each in enumerate(sources)}
            for source, path in objects.items():
                self._compile(source, path, scratch)
            return self.hand_over(list(self.with_objects(objects)))

    def with_objects(self, objects: dict[Argument, Path]) -> Iterator[Argument]:
        """The call that is left once these sources are compiled."""
        for each in self.arguments:
            if each in objects:
                yield Argument((str(objects[each]),), "", "none")
            elif each.name not in (*self.not_for_links, *self._DEPENDENCY_OPTIONS):
                yield each

    def hand_over(self, arguments: Sequence[Argument]) -> int:
        return programs.run_attached([self.real, *words_of(arguments)], environment=self.environment).status

    def _compile(self, source: Argument, output: Path, scratch: Path) -> None:
        unit = self._unit(Path(source.words[0]))
        unit.write_object(output, scratch, is_emulated=self.site.place.is_emulated)
        if self.values("-MD", "-MMD"):
            self._write_rule(unit)

    def _unit(self, source: Path) -> Unit:
        left_out = ("-o", "-odir", "-c", "-lib", "-run", *self._DEPENDENCY_OPTIONS)
        options = [each for each in self.arguments if not each.is_file and each.name not in left_out]

        def make(work: Path) -> list[Path]:
            unit = self.make_unit(options, source, work)
            unit._replace(reads=[os.path.abspath(path) for path in unit.reads]).save(work)  # noqa: PTH100 - links stay
            return [*map(Path, unit.reads), *self.site.compilers.values(), *Path(__file__).parent.glob("*.py")]

        headers = header_names([source.parent, *map(Path, self.values("-I", "-isystem"))])
        site = self.site
        card = nvidia_identity() if site.place.engine == "nvidia" else site.settings.targets
        key = self.real, site.place, card, options, source, Path.cwd(), headers
        return load_unit(cached(key, make).name)

    def _write_rule(self, unit: Unit) -> None:
        """A cached compile writes none, and a repaired header has to make the build compile again."""

        def escaped(path: object) -> str:
            return re.sub(r"[ #]", r"\\\g<0>", str(path)).replace("$", "$$")

        output = self.output or Path(f"{Path(unit.reads[0]).stem}.o")
        own = (path for path in unit.reads if Path(path).is_relative_to(self.site.folder))
        target = " ".join([*self.values("-MT"), *map(escaped, self.values("-MQ"))]) or escaped(output)
        rule = next(map(Path, reversed(self.values("-MF"))), output.with_suffix(".d"))
        rule.write_bytes(os.fsencode(f"{target}: {' '.join(map(escaped, dict.fromkeys(own)))}\n"))


def words_of(arguments: Sequence[Argument]) -> list[str]:
    return [word for each in arguments for word in each.words]


def option(*words: str) -> Argument:
    return Argument(words, "", "")
