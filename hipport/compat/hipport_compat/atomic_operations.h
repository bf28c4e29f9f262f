// The read-modify-write operations behind the helpers' atomics, which choose between an instruction and a loop.
//
// Managed and pinned memory lie across PCIe, which carries only integer addition, exchange and compare-and-swap. Other
// instructions do nothing there, except on gfx942, gfx950 and gfx12, where they are atomic for the GPU alone.
#ifndef HIPPORT_ATOMIC_OPERATIONS_H
#define HIPPORT_ATOMIC_OPERATIONS_H
#include "base.h"

#ifdef __HIPCC__
#include <type_traits>

// As in ROCm 7's own atomics. A clang that has this attribute takes all memory for the device's unless it is given.
#if __has_extension(clang_atomic_attributes)
#define HIPPORT_ON_ANY_MEMORY [[clang::atomic(fine_grained_memory, remote_memory)]]
#else
#define HIPPORT_ON_ANY_MEMORY
#endif

namespace hipport {
namespace atomics {

// The unsigned integer that holds a T.
template <class T>
using bits_t =
    typename std::conditional<sizeof(T) <= 2, std::conditional<sizeof(T) == 1, unsigned char, unsigned short>,
                              std::conditional<sizeof(T) == 4, unsigned, unsigned long long>>::type::type;

#define HIPPORT_OPERATION(Name, builtin, expression)                                           \
  struct Name {                                                                                \
    template <class T>                                                                         \
    __device__ __forceinline__ static T result(T old, T value) {                               \
      return expression;                                                                       \
    }                                                                                          \
    template <int Scope, class T>                                                              \
    __host__ __device__ __forceinline__ static T instruction(T* address, T value, int order) { \
      if (!std::is_integral<T>::value || Scope == __HIP_MEMORY_SCOPE_SYSTEM) {                 \
        HIPPORT_ON_ANY_MEMORY { return builtin(address, value, order, Scope); }                \
      }                                                                                        \
      return builtin(address, value, order, Scope);                                            \
    }                                                                                          \
  };
HIPPORT_OPERATION(Add, __hip_atomic_fetch_add, old + value)
HIPPORT_OPERATION(Min, __hip_atomic_fetch_min, value < old || old != old ? value : old)
HIPPORT_OPERATION(Max, __hip_atomic_fetch_max, value > old || old != old ? value : old)
HIPPORT_OPERATION(And, __hip_atomic_fetch_and, old & value)
HIPPORT_OPERATION(Or, __hip_atomic_fetch_or, old | value)
HIPPORT_OPERATION(Xor, __hip_atomic_fetch_xor, old ^ value)
#undef HIPPORT_OPERATION
#undef HIPPORT_ON_ANY_MEMORY

// These two are always relaxed, and their builtins take the scope as a literal.
#define HIPPORT_COUNTER(Name, builtin, expression)                                                             \
  struct Name {                                                                                                \
    __device__ __forceinline__ static unsigned result(unsigned old, unsigned limit) { return expression; }     \
    template <int Scope>                                                                                       \
    __device__ __forceinline__ static unsigned instruction(unsigned* address, unsigned limit, int) {           \
      if (Scope == __HIP_MEMORY_SCOPE_SYSTEM) return builtin(address, limit, __ATOMIC_RELAXED, "");            \
      if (Scope == __HIP_MEMORY_SCOPE_AGENT) return builtin(address, limit, __ATOMIC_RELAXED, "agent");        \
      return builtin(address, limit, __ATOMIC_RELAXED, "workgroup");                                           \
    }                                                                                                          \
  };
HIPPORT_COUNTER(Inc, __builtin_amdgcn_atomic_inc32, old >= limit ? 0 : old + 1)
HIPPORT_COUNTER(Dec, __builtin_amdgcn_atomic_dec32, old == 0 || old > limit ? limit : old - 1)
#undef HIPPORT_COUNTER

// host_atomics.h adds a better overload. It is found through the first argument, so that header may come later.
template <class Operation>
__device__ constexpr bool may_reach_host(Operation, long) {
  return false;
}

template <class Operation, int Scope, class T>
__device__ __forceinline__ bool needs_loop(T value, int order) {
#if defined(__gfx942__) || defined(__gfx950__) || defined(__gfx9_4_generic__) || defined(__GFX12__)
  const bool is_at_risk = Scope == __HIP_MEMORY_SCOPE_SYSTEM;
#else
  const bool is_at_risk = Scope == __HIP_MEMORY_SCOPE_SYSTEM || may_reach_host(Operation(), 0);
#endif
  const bool is_integer_addition = std::is_same<Operation, Add>::value && std::is_integral<T>::value;
  // The compiler turns an ordered addition of 0 into an `or`.
  return is_at_risk && (!is_integer_addition || (order != __ATOMIC_RELAXED && value == 0));
}

template <class Operation, int Scope, class T>
__device__ __forceinline__ T fetch_by_loop(T* address, T value, int order) {
  typedef bits_t<T> Bits __attribute__((may_alias));
  Bits* const word = reinterpret_cast<Bits*>(address);
  Bits seen = __hip_atomic_load(word, __ATOMIC_RELAXED, Scope);
  for (;;) {
    const T old = __builtin_bit_cast(T, seen);
    const Bits wanted = __builtin_bit_cast(Bits, Operation::result(old, value));
    // Most contenders for a minimum, a maximum or a bit change nothing, and so need not write.
    if (wanted == seen && order == __ATOMIC_RELAXED) return old;
    if (__hip_atomic_compare_exchange_strong(word, &seen, wanted, order, __ATOMIC_RELAXED, Scope)) return old;
  }
}

// Applies the operation to *address, and returns what it held.
template <class Operation, int Scope, class T>
__host__ __device__ __forceinline__ T fetch(T* address, T value, int order = __ATOMIC_RELAXED) {
#ifdef __HIP_DEVICE_COMPILE__
  if (needs_loop<Operation, Scope>(value, order) && !__builtin_amdgcn_is_shared(address)) {
    return fetch_by_loop<Operation, Scope>(address, value, order);
  }
#endif
  return Operation::template instruction<Scope>(address, value, order);
}

}  // namespace atomics
}  // namespace hipport
#endif
#endif  // HIPPORT_ATOMIC_OPERATIONS_H
