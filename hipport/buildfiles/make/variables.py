"""Work out what a Makefile's variables are for, from how they are set and used in every branch."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import chain

from hipport.buildfiles.changes import Word
from hipport.buildfiles.make.compiler import NVCC_ITSELF, names_host_compiler, possible_compilers
from hipport.buildfiles.make.facts import TOOLKIT_ITSELF, Fact, has_comma_list, headers_owner
from hipport.buildfiles.make.inquiry import Inquiry, LeadsTo
from hipport.buildfiles.make.syntax import variable_of, variables_in
from hipport.nvcc.libraries import TOOLKIT_VARIABLE

_BUILT_IN_RULE_FLAGS = {"CC": "CFLAGS", "CXX": "CXXFLAGS"}


class Variables:
    """Each question reads only the facts that bear on it, since a large scope may be shared by many small files."""

    def __init__(self, inquiry: Inquiry) -> None:
        self._holds, self._about = inquiry.holds, inquiry.about
        self.compilers = LeadsTo(inquiry, "compiler", self._is_compiler, self._commands_started)
        """Those that start an nvcc command."""
        self.toolkits = LeadsTo(inquiry, "toolkit", self._is_toolkit, partial(self._about, Fact.EQUALS))
        """Those that hold the toolkit's folder."""
        goes_into, made_from = partial(self._about, Fact.GOES_INTO), partial(self._about, Fact.MADE_FROM)
        self.options = LeadsTo(inquiry, "option", self._is_option, goes_into)
        """Those whose words end up on nvcc's command line."""
        self.host_options = LeadsTo(inquiry, "host option", self._is_host_option, goes_into)
        """Those whose words end up on another program's."""
        self.library_names = LeadsTo(inquiry, "library", partial(self._holds, Fact.FOLLOWS_LIBRARY_OPTION), goes_into)
        """Those that hold what follows `-l`."""
        self._host_compilers = LeadsTo(inquiry, "host", self._is_host_compiler, partial(self._about, Fact.STARTS_WITH))
        self._programs = LeadsTo(inquiry, "program", self._is_run, goes_into)
        self._comma_lists = LeadsTo(inquiry, "comma list", partial(self._holds, Fact.HOLDS_COMMA_LIST), made_from)
        self._include_folders = LeadsTo(inquiry, "include folder", self._names_include_folder, made_from)
        self.advice = cache(partial(inquiry.nearest, Fact.NEEDS_ADVICE))
        """What to say about the program that a variable holds, if it is one of NVIDIA's."""

    def compiler_index(self, command: Sequence[Word]) -> int | None:
        """Where nvcc stands in a command, if the command runs it."""
        return next((index for index, name in possible_compilers(command) if name in self.compilers), None)

    def runs_host_compiler(self, word: Word) -> bool:
        return names_host_compiler(word.text) or (variable_of(word.text) or "") in self._host_compilers

    @property
    def mentions_cuda(self) -> bool:
        """Whether these Makefiles have anything to do with CUDA, before the port or after it."""
        return self._holds(Fact.MENTIONS_CUDA, "")

    @property
    def names_nvcc(self) -> bool:
        return self._holds(Fact.NAMES_NVCC, "")

    @cached_property
    def gives_nvcc_openmp(self) -> bool:
        """Whether some CUDA file may be compiled with OpenMP."""
        in_commands = (name in self.compilers for name in self._about(Fact.GIVEN_OPENMP, ""))
        return any(in_commands) or any(name in self.options for name in self._about(Fact.OPENMP_IN, ""))

    def is_set(self, name: str) -> bool:
        return self._holds(Fact.IS_SET, name)

    def is_always_set(self, name: str) -> bool:
        return self._holds(Fact.IS_ALWAYS_SET, name)

    def is_set_for_a_target(self, name: str) -> bool:
        return self._holds(Fact.IS_SET_FOR_A_TARGET, name)

    def may_be_comma_list(self, text: str) -> bool:
        return has_comma_list(text) or any(name in self._comma_lists for name in variables_in(text))

    def is_include_folder(self, text: str) -> bool:
        """Whether a path, perhaps held in a variable, is the toolkit's folder of headers."""
        owner = headers_owner(text)
        return bool(owner and owner in self.toolkits) or any(
            name in self._include_folders for name in variables_in(text)
        )

    def _is_run(self, name: str) -> bool:
        return name in _BUILT_IN_RULE_FLAGS or self._holds(Fact.IS_RUN, name)

    def _is_host_compiler(self, name: str) -> bool:
        return name in _BUILT_IN_RULE_FLAGS or self._holds(Fact.HOLDS_HOST_COMPILER, name)

    def _is_compiler(self, name: str) -> bool:
        return name in (NVCC_ITSELF, "HIPCC_COMMAND") or (name == "NVCC" and not self.is_set(name))

    def _commands_started(self, name: str) -> Iterator[str]:
        only_chooses_a_branch = self._holds(Fact.IS_COMPARED_WITH_NVCC, name) and name not in self._programs
        return iter(()) if only_chooses_a_branch else self._about(Fact.STARTS_WITH, name)

    def _is_toolkit(self, name: str) -> bool:
        if name == TOOLKIT_ITSELF or any(map(self._is_from_environment, self._about(Fact.EQUALS, name))):
            return True
        # CUDA_DIR could be a folder of the project's own; it is not when the environment has to supply it.
        is_outside = not self.is_set(name) or self._holds(Fact.IS_SET_FROM_OUTSIDE, name)
        is_usual = (
            is_outside and re.fullmatch(TOOLKIT_VARIABLE, name) and self._holds(Fact.IS_ABOVE_USUAL_FOLDERS, name)
        )
        return name != "ROCM_PATH" and (bool(is_usual) or self._holds(Fact.IS_ABOVE_NVCC, name))

    def _is_from_environment(self, name: str) -> bool:
        return re.fullmatch(TOOLKIT_VARIABLE, name) is not None and not self.is_set(name)

    def _is_option(self, name: str) -> bool:
        if re.search(r"(?i)^(?:nvcc|nvcu|cuda|cu)_?(?:flags|opts)$", name) and self.is_set(name):
            return True
        compilers = chain(_built_in_users(name), self._about(Fact.COMES_AFTER, name))
        return any(compiler in self.compilers for compiler in compilers)

    def _is_host_option(self, name: str) -> bool:
        commands = chain(_built_in_users(name), self._about(Fact.IN_RECIPE, name))
        return any(all(compiler not in self.compilers for compiler in command.split()) for command in commands)

    def _names_include_folder(self, name: str) -> bool:
        return any(owner in self.toolkits for owner in self._about(Fact.HEADERS_OF, name))


def _built_in_users(name: str) -> Iterator[str]:
    """The compilers to which make's own rules give a variable."""
    shared = ("CPPFLAGS", "LDFLAGS", "LDLIBS")
    return (compiler for compiler, flags in _BUILT_IN_RULE_FLAGS.items() if name in (flags, *shared))
