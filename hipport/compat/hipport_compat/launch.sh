#!/bin/sh
# Usage: launch.sh HIPCC ARGUMENT...
#
# Runs hipcc with nvcc's habits. The options are hipcc's already; what is settled here depends on the whole command
# line, which a build file often knows only when it runs:
#
# - Each source is compiled in its own language. hipcc alone would compile a .cpp file for the GPU too, and would read
#   an object that follows a source as one more source.
# - Optimisation and fast-math options reach host code only. Kernels are optimised, and keep NaN and infinity.
# - Objects with relocatable device code are device-linked unasked.
# - Warnings stay warnings. -Werror was meant for the host compiler, and clang warns about other things.
# - OpenMP is LLVM's throughout. `launch.sh HIPCC --print-libomp` names that library for another linker.
# - With --cuda-headers the sources have CUDA's spelling, and get the headers in cuda/ as they would get nvcc's.

hipcc=$1
shift
if ! command -v "$hipcc" >/dev/null; then
  echo "$hipcc: not found. Install ROCm, or set ROCM_PATH to its folder." >&2
  exit 127
fi

# clang cannot link relocatable device code in a folder with a $.
case $TMPDIR in *\$*) unset TMPDIR ;; esac

takes_value() {
  case $1 in
    -o | -x | -D | -U | -I | -L | -l | -MF | -MT | -include | -isystem | -Xlinker) return 0 ;;
    @OPTIONS_WITH_VALUE@) return 0 ;;
  esac
  return 1
}

language_of() {
  case $1 in
    -* | @OBJECTS@ | @ARCHIVES@ | *.so | *.so.*) language= ;;
    @HIP_FILES@) language=${forced:-hip} ;;
    @CXX_FILES@) language=${cxx_as:-${forced:-c++}} ;;
    @C_FILES@) language=${forced:-c} ;;
    *) language=$forced ;;
  esac
}

find_libomp() {
  root=$(dirname "$(dirname "$(readlink -f "$(command -v "$hipcc")")")")
  set -f
  for folder in @LIBOMP_FOLDERS@; do
    set +f
    for file in "$root"/$folder/libomp.so; do
      [ -e "$file" ] && printf '%s\n' "$file" && return
    done
  done
  "$hipcc" -fopenmp -shared -x c /dev/null -o /dev/null >/dev/null 2>&1 && echo -lomp
}

if [ "$1" = --print-libomp ]; then
  find_libomp
  exit 0
fi

forced='' cxx_as='' output=a.out archive='' partial='' debug='' openmp='' helpers='' previous=''
for argument do
  case $previous in
    -x) forced=$argument ;;
    -o) output=$argument ;;
    -Xarch_device) [ "$argument" = -O0 ] && debug=yes ;;
  esac
  case $argument in
    --emit-static-lib) archive=yes ;;
    -r) partial=yes ;;
    --cxx-as-hip) cxx_as=hip ;;  # from host.sh
    --cuda-headers) helpers=$(dirname "$0") ;;
    @OPENMP_OPTIONS@ | @GNU_OPENMP_LIBRARIES@ | -Wl,*-lgomp* | */libgomp.*) openmp=yes ;;
  esac
  previous=$argument
done

languages='' relocatable='' previous=''
for argument do
  if ! takes_value "$previous"; then
    language_of "$argument"
    languages="$languages${language:+ $language }"
    case $argument in
      @OBJECTS@ | @ARCHIVES@) grep -qs __CLANG_OFFLOAD_BUNDLE__hip- -- "$argument" && relocatable=yes ;;
    esac
  fi
  previous=$argument
done

# hipcc would link the device code of an archive, after which no other object could call it.
if [ -n "$archive" ] && [ -z "$languages" ]; then
  for argument do
    shift
    case $argument in @OBJECTS@) set -- "$@" "$argument" ;; esac
  done
  rm -f -- "$output"
  exec ar rcs "$output" "$@"
fi

# clang needs LLVM's OpenMP library, which not every ROCm has. Without it the pragmas are ignored, and GCC's
# library serves the omp_ functions.
libomp=${openmp:+$(find_libomp)}

previous=''
for argument do
  shift
  if takes_value "$previous"; then
    case $previous in
      -x) ;;
      # hipcc hands its arguments to a shell. It escapes them all but the one after -o, and does not know this spelling.
      -o) set -- "$@" "--output=$argument" ;;
      *) set -- "$@" "$argument" ;;
    esac
  else
    case $argument in
      -x | -o | --cxx-as-hip | --cuda-headers) ;;
      @HOST_ONLY_OPTIONS@)
        set -- "$@" -Xarch_host "$argument" ;;
      @GCC_ONLY_OPTIONS@) ;;  # GCC's alone
      @OPENMP_OPTIONS@)
        if [ -n "$libomp" ]; then
          set -- "$@" -fopenmp @OPENMP_MACRO@
        else
          echo "warning: $hipcc cannot link libomp, so OpenMP loops will run on one thread. Install libomp." >&2
          set -- "$@" -lgomp
        fi ;;
      @GNU_OPENMP_LIBRARIES@) [ -n "$libomp" ] || set -- "$@" "$argument" ;;
      -Werror) ;;
      -Werror[=-]*) set -- "$@" "-W${argument#-Werror?}" ;;
      -pedantic-errors) set -- "$@" -pedantic ;;
      -shared | -lamdhip64 | -lhip* | -lroctx64 | -lrccl) [ -n "$partial" ] || set -- "$@" "$argument" ;;
      -std=*++*)
        # ROCm's libraries and the helper headers need C++17.
        case $argument in *++98 | *++0[3x] | *++1[1y4]) argument=${argument%??}17 ;; esac
        case $languages in *' c '*) ;; *) set -- "$@" "$argument" ;; esac ;;
      *)
        language_of "$argument"
        set -- "$@" ${language:+-x "$language"} "$argument" ${language:+-x none} ;;
    esac
  fi
  previous=$argument
done

[ -n "$helpers" ] && set -- -include "$helpers/preinclude.inc" -I "$helpers/cuda" "$@"
# hipcc forgets the GPU targets unless the last language named is HIP.
case $languages in *' hip '*) set -- "$@" -x hip ;; esac
# First on the line, libomp serves GCC's objects too. With two runtimes, each would see the other's threads as thread 0.
if [ -n "$libomp" ] && [ -z "$archive$partial" ]; then
  case $libomp in /*) set -- -Xlinker "-rpath=${libomp%/*}" "$@" ;; esac
  set -- -Wl,--push-state,--no-as-needed -Xlinker "$libomp" -Wl,--pop-state "$@"
fi
[ -n "$relocatable" ] && set -- -fgpu-rdc "$@"
[ -n "$debug" ] || set -- @OPTIMISED_KERNELS@ "$@"

# These let clang accept what nvcc does, and make position-independent code as most host compilers do.
exec "$hipcc" @COMMON_OPTIONS@ "$@"
