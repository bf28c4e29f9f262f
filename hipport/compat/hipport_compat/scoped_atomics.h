// The atomic functions that HIP lacks: block scope, and a few types at the other scopes.
//
// They keep CUDA's names. As templates they lose to the project's overloads and to a later ROCm's.
#ifndef HIPPORT_SCOPED_ATOMICS_H
#define HIPPORT_SCOPED_ATOMICS_H
#include "atomic_operations.h"

#ifdef __HIPCC__
#include <type_traits>

namespace hipport {
namespace detail {

// An operand converts to the type in memory, and takes no part in deduction.
template <class T>
using operand_t = typename std::enable_if<std::is_arithmetic<T>::value, T>::type;

}  // namespace detail
}  // namespace hipport

#define HIPPORT_UPDATE(name, Operation, scope)                                                               \
  template <class T>                                                                                         \
  __device__ __forceinline__ T name(T* address, hipport::detail::operand_t<T> value) {                       \
    return hipport::atomics::fetch<hipport::atomics::Operation, __HIP_MEMORY_SCOPE_##scope>(address, value); \
  }
#define HIPPORT_UPDATE_AT_EACH_SCOPE(name, Operation) \
  HIPPORT_UPDATE(name##_block, Operation, WORKGROUP)  \
  HIPPORT_UPDATE(name, Operation, AGENT)              \
  HIPPORT_UPDATE(name##_system, Operation, SYSTEM)
HIPPORT_UPDATE(atomicAdd_block, Add, WORKGROUP)
HIPPORT_UPDATE(atomicMin_block, Min, WORKGROUP)
HIPPORT_UPDATE(atomicMax_block, Max, WORKGROUP)
HIPPORT_UPDATE(atomicInc_block, Inc, WORKGROUP)
HIPPORT_UPDATE(atomicDec_block, Dec, WORKGROUP)
HIPPORT_UPDATE(atomicInc_system, Inc, SYSTEM)
HIPPORT_UPDATE(atomicDec_system, Dec, SYSTEM)
HIPPORT_UPDATE_AT_EACH_SCOPE(atomicAnd, And)
HIPPORT_UPDATE_AT_EACH_SCOPE(atomicOr, Or)
HIPPORT_UPDATE_AT_EACH_SCOPE(atomicXor, Xor)
#undef HIPPORT_UPDATE_AT_EACH_SCOPE
#undef HIPPORT_UPDATE

template <class T>
__device__ __forceinline__ T atomicSub_block(T* address, hipport::detail::operand_t<T> value) {
  return atomicAdd_block(address, 0u - static_cast<typename std::make_unsigned<T>::type>(value));
}

template <class T>
__device__ __forceinline__ T atomicExch_block(T* address, hipport::detail::operand_t<T> value) {
  return __hip_atomic_exchange(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
}

#define HIPPORT_SWAP_IF_EQUAL(name, scope)                                                              \
  template <class T>                                                                                    \
  __device__ __forceinline__ T name(T* address, hipport::detail::operand_t<T> expected,                 \
                                    hipport::detail::operand_t<T> value) {                              \
    __hip_atomic_compare_exchange_strong(address, &expected, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED, \
                                         __HIP_MEMORY_SCOPE_##scope);                                   \
    return expected;                                                                                    \
  }
HIPPORT_SWAP_IF_EQUAL(atomicCAS_block, WORKGROUP)
HIPPORT_SWAP_IF_EQUAL(atomicCAS, AGENT)
#undef HIPPORT_SWAP_IF_EQUAL
#endif
#endif  // HIPPORT_SCOPED_ATOMICS_H
