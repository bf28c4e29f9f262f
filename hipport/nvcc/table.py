"""nvcc's options, and what hipcc needs in place of each."""

from enum import Enum, StrEnum, auto
from functools import cache
from typing import NamedTuple

from hipport.text.findings import Severity


class Mode(StrEnum):
    """What a compiler call is asked to make."""

    LINK = "link"
    RUN = "run"
    COMPILE = "compile"
    PREPROCESS = "preprocess"
    DEPENDENCIES = "dependencies"
    DEVICE_LINK = "device-link"
    LIBRARY = "library"
    DEVICE_ASSEMBLY = "device-assembly"
    CODE_OBJECT = "code-object"
    VERSION = "version"
    HELP = "help"


class Value(Enum):
    """How an option takes its value."""

    NONE = auto()
    REQUIRED = auto()
    """After `=` or in the next argument."""
    GLUED = auto()
    """As REQUIRED, or straight after the letter, as in `-Ifolder`."""


class Option(NamedTuple):
    names: str
    """nvcc's spellings, the short one first. It also identifies the option."""
    value: Value = Value.NONE
    becomes: str | dict[str, str] = ""
    """hipcc's arguments, with `{}` for the value; or one such text for each value that nvcc accepts."""
    remark: str = ""
    """What to tell the user, as a sentence that follows the option."""
    severity: Severity = Severity.NOTE
    mode: Mode | None = None
    shared: bool = False
    """Other programs use the spelling too, so it means this only on a command line of nvcc's."""

    @property
    def name(self) -> str:
        return self.names.split()[0]


_FLUSH = "-fgpu-flush-denormals-to-zero"
_ROUGH_DIVISION = "-fno-hip-fp32-correctly-rounded-divide-sqrt"
_CODE_OBJECT = "--cuda-device-only -c"
_NOT_PTX = "makes AMD GPU code, which hipModuleLoad accepts and CUDA's tools do not"
_ARCHITECTURE = "is dropped: no NVIDIA architecture implies an AMD one, so the AMD targets are named separately"
_DEFAULT = "is dropped: hipcc behaves this way already"
_SPEED = "is dropped: it only tunes NVIDIA's code generator"
_HOUSEKEEPING = "is dropped: it steers nvcc's own steps and does not change the program"
_DIAGNOSTICS = "is dropped: it selects among nvcc's own messages"
_NO_COUNTERPART = "has no counterpart in hipcc; remove the step that needs it"

NEEDS, GLUED = Value.REQUIRED, Value.GLUED

OPTIONS = (
    # What to make
    Option("-c --compile", becomes="-c", mode=Mode.COMPILE, shared=True),
    Option("-dc --device-c", becomes="-fgpu-rdc -c", mode=Mode.COMPILE, shared=True),
    Option("-dw --device-w", becomes="-c", mode=Mode.COMPILE, shared=True),
    Option("-E --preprocess", becomes="-E", mode=Mode.PREPROCESS, shared=True),
    Option("-M --generate-dependencies", becomes="-M", mode=Mode.DEPENDENCIES, shared=True),
    Option("-MM --generate-nonsystem-dependencies", becomes="-MM", mode=Mode.DEPENDENCIES, shared=True),
    Option("-dlink --device-link", becomes="-fgpu-rdc --hip-link -r -Wl,--build-id=none", mode=Mode.DEVICE_LINK),
    Option("-lib --lib", becomes="--emit-static-lib", mode=Mode.LIBRARY, shared=True),
    Option("-link --link", remark=_DEFAULT, mode=Mode.LINK, shared=True),
    Option("-run --run", mode=Mode.RUN, shared=True),
    Option(
        "-ptx --ptx",
        becomes="--cuda-device-only -S",
        remark="makes AMD assembly, which cannot be loaded at run time; load a code object made with --genco instead",
        severity=Severity.WARNING,
        mode=Mode.DEVICE_ASSEMBLY,
        shared=True,
    ),
    Option("-cubin --cubin", becomes=_CODE_OBJECT, remark=_NOT_PTX, mode=Mode.CODE_OBJECT, shared=True),
    Option("-fatbin --fatbin", becomes=_CODE_OBJECT, remark=_NOT_PTX, mode=Mode.CODE_OBJECT, shared=True),
    Option("-V --version", becomes="--version", mode=Mode.VERSION, shared=True),
    Option("-h --help", becomes="--help", mode=Mode.HELP, shared=True),
    *(
        Option(names, remark=_NO_COUNTERPART, severity=Severity.ERROR, shared=True)
        for names in (
            "-cuda --cuda",
            "-optix-ir --optix-ir",
            "-ltoir --ltoir",
            "-clean --clean-targets",
            "-code-ls --list-gpu-code",
            "-arch-ls --list-gpu-arch",
            "-astoolspatch --compile-as-tools-patch",
        )
    ),
    # Files, macros and paths. `options` handles those that have no `becomes`.
    Option("-o --output-file", GLUED, "-o {}", shared=True),
    Option("-odir --output-directory", NEEDS, shared=True),
    Option("-optf --options-file", NEEDS),
    Option("-run-args --run-args", NEEDS),
    Option("-x --x", GLUED, shared=True),
    Option("-D --define-macro", GLUED, "-D{}", shared=True),
    Option("-U --undefine-macro", GLUED, "-U{}", shared=True),
    Option("-I --include-path", GLUED, "-I{}", shared=True),
    Option("-isystem --system-include", GLUED, "-isystem {}", shared=True),
    Option("-include --pre-include", NEEDS, "-include {}", shared=True),
    Option("-L --library-path", GLUED, "-L{}", shared=True),
    Option("-l --library", GLUED, "-l{}", shared=True),
    Option("-MD --generate-dependencies-with-compile", becomes="-MD", shared=True),
    Option("-MMD --generate-nonsystem-dependencies-with-compile", becomes="-MMD", shared=True),
    Option("-MF --dependency-output", NEEDS, "-MF {}", shared=True),
    Option("-MT --dependency-target-name", NEEDS, "-MT {}", shared=True),
    Option("-MP --generate-dependency-targets", becomes="-MP", shared=True),
    # Options for nvcc's tools
    Option("-Xcompiler --compiler-options", NEEDS),
    Option("-Xlinker --linker-options", NEEDS, shared=True),
    Option("-Xptxas --ptxas-options", NEEDS, remark="is dropped: there is no PTX assembler in a HIP build"),
    Option("-ccbin --compiler-bindir", NEEDS, remark="is dropped: hipcc compiles the host code itself"),
    Option("-Xcudafe --cudafe-options", NEEDS, remark=_DIAGNOSTICS),
    # Language
    Option("-std --std", NEEDS, "-std={}", shared=True),
    Option("-noeh --no-exceptions", becomes="-fno-exceptions", shared=True),
    Option("-ftemplate-depth --ftemplate-depth", NEEDS, "-ftemplate-depth={}", shared=True),
    Option("-ftemplate-backtrace-limit --ftemplate-backtrace-limit", NEEDS, "-ftemplate-backtrace-limit={}"),
    Option("-frandom-seed --frandom-seed", NEEDS, "-frandom-seed={}", shared=True),
    Option("-m --machine", NEEDS, "-m{}", shared=True),
    Option("-m64 --m64", becomes="-m64", shared=True),
    Option("-shared --shared", becomes="-shared", shared=True),
    Option("-r --relocatable-link", becomes="-r", shared=True),
    Option("-rdc --relocatable-device-code", NEEDS, {"true": "-fgpu-rdc", "false": ""}),
    Option(
        "-default-stream --default-stream",
        NEEDS,
        {"per-thread": "-fgpu-default-stream=per-thread", "legacy": "", "null": ""},
    ),
    # Arithmetic
    Option(
        "-use_fast_math --use_fast_math",
        becomes=f"{_FLUSH} {_ROUGH_DIVISION}",
        remark="becomes flushed denormals and approximate division and square root. Other functions stay precise, "
        "because -ffast-math would also remove tests for NaN and infinity",
    ),
    Option("-ftz --ftz", NEEDS, {"true": _FLUSH, "false": "-fno-gpu-flush-denormals-to-zero"}),
    Option("-fmad --fmad", NEEDS, {"true": "", "false": "-ffp-contract=off"}),
    # One clang option covers both operations, so asking for one approximation must not bring the other.
    *(
        Option(
            names,
            NEEDS,
            {"true": "-fhip-fp32-correctly-rounded-divide-sqrt", "false": ""},
            "is dropped: the result stays correctly rounded",
        )
        for names in ("-prec-div --prec-div", "-prec-sqrt --prec-sqrt")
    ),
    # Optimisation and debugging
    Option("-O --optimize", GLUED, "-O{}", shared=True),
    Option("-g --debug", becomes="-g", shared=True),
    Option("-G --device-debug", becomes="-g -Xarch_device -O0", shared=True),
    Option("-lineinfo --generate-line-info", becomes="-Xarch_device -gline-tables-only"),
    Option("-pg --profile", becomes="-pg", shared=True),
    Option("-v --verbose", becomes="-v", shared=True),
    Option("-dryrun --dryrun", becomes="-###", shared=True),
    Option("-keep --keep -save-temps --save-temps", becomes="-save-temps", shared=True),
    Option("-res-usage --resource-usage", becomes="-Rpass-analysis=kernel-resource-usage"),
    Option("-maxrregcount --maxrregcount", NEEDS, remark="is dropped: limit registers with __launch_bounds__ instead"),
    Option(
        "-sanitize --sanitize",
        NEEDS,
        remark="is dropped, so memory accesses go unchecked; see ROCm's -fsanitize=address",
        severity=Severity.WARNING,
        shared=True,
    ),
    # Warnings
    Option("-w --disable-warnings", becomes="-w", shared=True),
    Option("-Wreorder --Wreorder", becomes="-Wreorder", shared=True),
    Option("-Wno-deprecated-declarations --Wno-deprecated-declarations", becomes="-Wno-deprecated-declarations"),
    Option("-Werror --Werror", NEEDS, remark="is dropped: clang warns about other things than nvcc does"),
    # Architectures
    Option("-arch --gpu-architecture", NEEDS, remark=_ARCHITECTURE, shared=True),
    Option("-code --gpu-code", NEEDS, remark=_ARCHITECTURE, shared=True),
    Option("-gencode --generate-code", NEEDS, remark=_ARCHITECTURE),
    # Nothing to do
    *(
        Option(f"-{name} --{name}", remark=_DEFAULT)
        for name in (
            "expt-relaxed-constexpr",
            "extended-lambda",
            "expt-extended-lambda",
            "forward-unknown-to-host-compiler",
            "forward-unknown-to-host-linker",
            "forward-unknown-opts",
            "allow-unsupported-compiler",
        )
    ),
    Option("-nodlink --no-device-link", remark=_DEFAULT),
    Option("-nohdinitlist --no-host-device-initializer-list", remark=_HOUSEKEEPING),
    Option("-nohdmoveforward --no-host-device-move-forward", remark=_HOUSEKEEPING),
    Option("-cudart --cudart", NEEDS, remark="is dropped: the HIP runtime is always a shared library"),
    Option("-t --threads", GLUED, remark=_HOUSEKEEPING, shared=True),
    *(
        Option(names, remark=_SPEED, shared=names.startswith(("-lto", "-restrict")))
        for names in (
            "-dlto --dlink-time-opt",
            "-lto --lto",
            "-gen-opt-lto --gen-opt-lto",
            "-extra-device-vectorization --extra-device-vectorization",
            "-restrict --restrict",
            "-ewp --extensible-whole-program",
            "-keep-device-functions --keep-device-functions",
            "-src-in-ptx --source-in-ptx",
            "-reloc-ptx --relocatable-ptx",
            "-no-compress --no-compress",
        )
    ),
    *(
        Option(names, NEEDS, remark=_SPEED)
        for names in (
            "-dopt --dopt",
            "-Ofc --Ofast-compile",
            "-jtd --jump-table-density",
            "-compress-mode --compress-mode",
            "-device-stack-protector --device-stack-protector",
            "-Xcicc --cicc-options",
            "-Xfatbin --fatbin-options",
            "-Xnvlink --nvlink-options",
            "-Xopencc --opencc-options",
        )
    ),
    *(
        Option(names, remark=_HOUSEKEEPING)
        for names in (
            "-objtemp --objdir-as-tempdir",
            "-use-local-env --use-local-env",
            "-force-cl-env-setup --force-cl-env-setup",
            "-noprof --dont-use-profile",
            "-jobserver --jobserver",
            "-aug-hls --augment-host-linker-script",
            "--no-align-double",
        )
    ),
    *(
        Option(names, NEEDS, remark=_HOUSEKEEPING, shared=names.startswith(("-time", "-dp", "-ldir", "--entries")))
        for names in (
            "-split-compile --split-compile",
            "-split-compile-extended --split-compile-extended",
            "-keep-dir --keep-dir",
            "-time --time",
            "-fdevice-time-trace --fdevice-time-trace",
            "-arbin --archiver-binary",
            "-Xarchive --archive-options",
            "-cudadevrt --cudadevrt",
            "-ldir --libdevice-directory",
            "-target-dir --target-directory",
            "-idp --input-drive-prefix",
            "-ddp --dependency-drive-prefix",
            "-dp --drive-prefix",
            "-hls --host-linker-script",
            "-qpp-config --qpp-config",
            "--entries",
            "-static-global-template-stub --static-global-template-stub",
            "-device-entity-has-hidden-visibility --device-entity-has-hidden-visibility",
        )
    ),
    *(
        Option(names, remark=_DIAGNOSTICS)
        for names in (
            "-Wno-deprecated-gpu-targets --Wno-deprecated-gpu-targets",
            "-Wdefault-stream-launch --Wdefault-stream-launch",
            "-Wmissing-launch-bounds --Wmissing-launch-bounds",
            "-Wext-lambda-captures-this --Wext-lambda-captures-this",
            "-err-no --display-error-number",
            "-no-err-no --no-display-error-number",
        )
    ),
    *(
        Option(names, NEEDS, remark=_DIAGNOSTICS)
        for names in (
            "-diag-error --diag-error",
            "-diag-suppress --diag-suppress",
            "-diag-warn --diag-warn",
            "-brief-diag --brief-diagnostics",
            "-opt-info --optimization-info",
        )
    ),
    Option("-fdevice-syntax-only --fdevice-syntax-only", becomes="-fsyntax-only"),
)


@cache
def by_spelling() -> dict[str, Option]:
    return {name: option for option in OPTIONS for name in option.names.split()}
