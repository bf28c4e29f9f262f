// Lets kernels call constexpr functions that may throw: they trap instead. Host code throws as before.
//
// This has to come before the standard headers, whose templates look for these functions where they are defined.
#ifndef HIPPORT_DEVICE_THROW_H
#define HIPPORT_DEVICE_THROW_H

#if defined(__HIP__) && defined(__HIP_DEVICE_COMPILE__)

#define HIPPORT_TRAPS(SIGNATURE) \
  __attribute__((device, noreturn)) inline void SIGNATURE { __builtin_trap(); }

// libstdc++ throws through these. clang picks the overload for the side that it compiles.
namespace std {
HIPPORT_TRAPS(__throw_bad_alloc())
HIPPORT_TRAPS(__throw_bad_array_new_length())
HIPPORT_TRAPS(__throw_bad_function_call())
HIPPORT_TRAPS(__throw_bad_optional_access())
HIPPORT_TRAPS(__throw_bad_variant_access(bool))
HIPPORT_TRAPS(__throw_bad_variant_access(unsigned))
HIPPORT_TRAPS(__throw_bad_variant_access(const char *))
HIPPORT_TRAPS(__throw_domain_error(const char *))
HIPPORT_TRAPS(__throw_invalid_argument(const char *))
HIPPORT_TRAPS(__throw_length_error(const char *))
HIPPORT_TRAPS(__throw_logic_error(const char *))
HIPPORT_TRAPS(__throw_out_of_range(const char *))
HIPPORT_TRAPS(__throw_overflow_error(const char *))
HIPPORT_TRAPS(__throw_runtime_error(const char *))
template <class... Values>
HIPPORT_TRAPS(__throw_out_of_range_fmt(const char *, Values...))
}  // namespace std

#undef HIPPORT_TRAPS

namespace hipport {

// Stands beside a value of any type in a conditional expression, as a throw does.
struct never {
  template <class T>
  __attribute__((host, device)) operator T() const {
    __builtin_trap();
  }
};

}  // namespace hipport

#define HIPPORT_THROW(...) __builtin_trap()
#define HIPPORT_THROW_AS_VALUE(...) hipport::never()
#else
#define HIPPORT_THROW(...) throw __VA_ARGS__
#define HIPPORT_THROW_AS_VALUE(...) throw __VA_ARGS__
#endif

#endif  // HIPPORT_DEVICE_THROW_H
