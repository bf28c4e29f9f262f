#!/bin/sh
# Usage: host.sh HIPCC OPTION... -- COMPILER ARGUMENT...
#
# Runs a host compiler, unless its C++ sources include Thrust. Any compiler can read NVIDIA's Thrust, but only a HIP
# compiler can read ROCm's, so hipcc then gets the OPTIONs and the ARGUMENTs, and compiles those sources as HIP.

# The preprocessor knows which includes count. It must not write any of the build's files.
includes_thrust() {
  skip='' has_source=''
  for argument do
    shift
    case $skip$argument in
      -o | -MF | -MT | -MQ) skip=value: ;;
      value:*) skip='' ;;
      -o?* | -M* | -Wp,-M*) ;;
      @CXX_FILES@)
        has_source=yes
        set -- "$@" "$argument" ;;
      *) set -- "$@" "$argument" ;;
    esac
  done
  [ -n "$has_source" ] && "$@" -M -MG 2>/dev/null | grep -qF @THRUST_MARK@
}

host_command() {
  action=$1
  while [ "$1" != -- ]; do shift; done
  shift
  "$action" "$@"
}

if ! host_command includes_thrust "$@"; then
  host_command exec "$@"
fi

# The compiler may be several words, as with ccache. It ends at the first option or input.
part=hipcc
for argument do
  shift
  case $part:$argument in
    hipcc:--) part=compiler; continue ;;
    compiler:*)
      case $argument in
        -* | @CXX_FILES@ | @HIP_FILES@ | @C_FILES@ | @OBJECTS@ | @ARCHIVES@ | *.so) part=arguments ;;
        *) continue ;;
      esac ;;
  esac
  set -- "$@" "$argument"
done
exec sh "$(dirname "$0")/launch.sh" "$@" --cxx-as-hip
