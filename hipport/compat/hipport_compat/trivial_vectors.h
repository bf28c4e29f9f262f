// HIP's vector types are as trivial as CUDA's, but a compiler takes their variadic constructor for a default
// constructor that does work, although no declaration can ever call it as one.
#ifndef HIPPORT_TRIVIAL_VECTORS_H
#define HIPPORT_TRIVIAL_VECTORS_H

#include "base.h"

#if defined(__cplusplus) && __has_include(<hip/hip_vector_types.h>)
#include <hip/hip_vector_types.h>

#include <type_traits>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#define HIPPORT_LIST(...) __VA_ARGS__
#if __cplusplus >= 201703L
#define HIPPORT_TRUE_VALUE(trait, parameters, type) \
  template <HIPPORT_LIST parameters>                \
  inline constexpr bool trait##_v<HIPPORT_LIST type> = true;
#else
#define HIPPORT_TRUE_VALUE(trait, parameters, type)
#endif
#define HIPPORT_TRUE_FOR(trait, parameters, type) \
  template <HIPPORT_LIST parameters>              \
  struct trait<HIPPORT_LIST type> : true_type {}; \
  HIPPORT_TRUE_VALUE(trait, parameters, type)
#define HIPPORT_TRUE_WITH(trait, qualifiers)                                         \
  HIPPORT_TRUE_FOR(trait, (class T, unsigned N), (qualifiers HIP_vector_type<T, N>)) \
  HIPPORT_TRUE_FOR(trait, (class T, unsigned N, size_t Count), (qualifiers HIP_vector_type<T, N>[Count]))
#define HIPPORT_TRUE(trait)          \
  HIPPORT_TRUE_WITH(trait, )         \
  HIPPORT_TRUE_WITH(trait, const)    \
  HIPPORT_TRUE_WITH(trait, volatile) \
  HIPPORT_TRUE_WITH(trait, const volatile)

namespace std {
HIPPORT_TRUE(is_trivial)
HIPPORT_TRUE(is_pod)
}  // namespace std

#undef HIPPORT_TRUE
#undef HIPPORT_TRUE_WITH
#undef HIPPORT_TRUE_FOR
#undef HIPPORT_TRUE_VALUE
#undef HIPPORT_LIST
#pragma GCC diagnostic pop
#endif
#endif  // HIPPORT_TRIVIAL_VECTORS_H
