// Makes a source's atomics work on managed and pinned memory: the helpers', and by overloads those of HIP's that CUDA
// has too. Shared memory, and the targets that lose no atomics, keep their instructions.
#ifndef HIPPORT_HOST_ATOMICS_H
#define HIPPORT_HOST_ATOMICS_H
#include "atomic_operations.h"
#include "dialect.h"

#ifdef __HIPCC__
namespace hipport {
namespace atomics {

template <class Operation>
__device__ constexpr bool may_reach_host(Operation, int) {
  return true;
}

}  // namespace atomics
}  // namespace hipport

#define HIPPORT_AT_SCOPE(name, Operation, T, scope)                                                          \
  HIPPORT_BEFORE_HIP __device__ __forceinline__ T name(T* address, T value) {                                \
    return hipport::atomics::fetch<hipport::atomics::Operation, __HIP_MEMORY_SCOPE_##scope>(address, value); \
  }
#define HIPPORT_FOR_TYPE(Operation, T)                     \
  HIPPORT_AT_SCOPE(atomic##Operation, Operation, T, AGENT) \
  HIPPORT_AT_SCOPE(atomic##Operation##_system, Operation, T, SYSTEM)
#define HIPPORT_FOR_INTEGERS(Operation)  \
  HIPPORT_FOR_TYPE(Operation, int)       \
  HIPPORT_FOR_TYPE(Operation, unsigned)  \
  HIPPORT_FOR_TYPE(Operation, long long) \
  HIPPORT_FOR_TYPE(Operation, unsigned long long)
HIPPORT_FOR_INTEGERS(Min)
HIPPORT_FOR_INTEGERS(Max)
HIPPORT_FOR_INTEGERS(And)
HIPPORT_FOR_INTEGERS(Or)
HIPPORT_FOR_INTEGERS(Xor)
HIPPORT_FOR_TYPE(Inc, unsigned)
HIPPORT_FOR_TYPE(Dec, unsigned)
// HIP's are instructions under -munsafe-fp-atomics, and where ROCm 6's headers meet a later clang.
HIPPORT_FOR_TYPE(Add, float)
HIPPORT_FOR_TYPE(Add, double)
#undef HIPPORT_FOR_INTEGERS
#undef HIPPORT_FOR_TYPE
#undef HIPPORT_AT_SCOPE
#endif
#endif  // HIPPORT_HOST_ATOMICS_H
